/* Takes each address of a module from the binary or from an earlier merge, whichever knows more. */
#include <string.h>

#include "profile/reader.h"
#include "profile/symbols/tree.h"

static uint64_t copy_earlier_text(struct tree *tree, struct profile *earlier, uint64_t cell)
{
    return text_pool_add(&tree->symbol_texts, profile_text(earlier, cell));
}

/* Returns its row, or 0. A binary with a build id may have been known under another path. */
static size_t find_earlier_module(struct profile *earlier, const struct module *module)
{
    uint64_t path = profile_find_text(earlier, module->path);
    uint64_t build_id = profile_find_text(earlier, module->build_id);
    const struct rows *modules = profile_rows(earlier, TABLE_modules);
    size_t found = 0;
    for (size_t number = 1; (build_id || !module->build_id) && number <= modules->count; number++) {
        const struct modules_row *row = ROW(modules, modules, number);
        if (row->build_id == build_id && (row->path == path || (build_id && !found)))
            found = number;
    }
    return found;
}

static void recall_symbols(struct tree *tree, struct module_symbols *known,
                           const struct module *module, struct profile *earlier)
{
    size_t count = 0;
    struct stored_place *rows = (struct stored_place *)reader_matrix(
        earlier, "SELECT data FROM symbols WHERE id = ?", find_earlier_module(earlier, module),
        STORED_PLACE_CELLS, &count);
    for (size_t i = 0; rows && i < count; i++) {
        size_t index =
            first_symbol_from(known->symbols.items, known->symbols.count, rows[i].offset);
        struct symbol *symbol = &known->symbols.items[index];
        struct place place = rows[i].place;
        if (index == known->symbols.count || symbol->offset != rows[i].offset ||
            symbol->places.count >= INLINING_LIMIT || rows[i].quality > QUALITY_LINE ||
            !profile_text(earlier, place.function))
            continue;
        symbol->quality = (enum symbol_quality)rows[i].quality;
        place.function = copy_earlier_text(tree, earlier, place.function);
        place.file = copy_earlier_text(tree, earlier, place.file);
        *ARRAY_APPEND(&symbol->places) = place;
    }
    free(rows);
}

static void explain_absence(const struct binary *binary, const struct module *module)
{
    if (binary->code.elf || binary->debug.elf || !strchr(module->path, '/'))
        return;
    report_note("%s %s, so its code shows as offsets; 'rankprof merge --search-path' names the "
                "directory of a copy",
                module->path, binary->changed ? "was rebuilt after the run" : "cannot be read");
}

void resolve_module(struct tree *tree, size_t number, const struct module *module,
                    struct profile *earlier, const struct profile_options *options)
{
    struct module_symbols *known = &tree->modules[number];
    if (earlier)
        recall_symbols(tree, known, module, earlier);
    ARRAY(struct symbol) fresh = {0};
    bool all_named = true;
    for (size_t i = 0; i < known->symbols.count; i++) {
        all_named &= known->symbols.items[i].quality > QUALITY_NONE;
        if (known->symbols.items[i].quality < QUALITY_LINE)
            ARRAY_APPEND(&fresh)->offset = known->symbols.items[i].offset;
    }
    struct binary binary = {0};
    if (!options->without_symbols) {
        binary = binary_open(module, options->search_path);
        known->built = binary.code.modified;
        if (!all_named)
            explain_absence(&binary, module);
    }
    if (fresh.count)
        symbols_resolve(&binary, module->path, fresh.items, fresh.count, &tree->symbol_texts,
                        options->threads);
    binary_close(&binary);

    for (size_t i = 0, next = 0; i < known->symbols.count && next < fresh.count; i++) {
        struct symbol *symbol = &known->symbols.items[i];
        if (symbol->offset != fresh.items[next].offset)
            continue;
        struct symbol *found = &fresh.items[next++];
        bool is_better = found->quality > symbol->quality || !symbol->places.count;
        free(is_better ? symbol->places.items : found->places.items);
        if (is_better)
            *symbol = *found;
    }
    free(fresh.items);
}
