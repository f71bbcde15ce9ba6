/* Takes each address of a module from the binary or from an earlier merge, whichever knows more. */
#include <string.h>

#include "profile/reader.h"
#include "profile/symbols/tree.h"

static uint64_t copy_earlier_text(struct tree *tree, struct profile *earlier, uint64_t cell)
{
    return text_pool_add(&tree->symbol_texts, profile_text(earlier, cell));
}

static void recall_symbols(struct tree *tree, struct module_symbols *known,
                           const struct module *module, struct profile *earlier)
{
    uint64_t path = profile_find_text(earlier, module->path);
    uint64_t build_id = profile_find_text(earlier, module->build_id);
    if (module->build_id ? !build_id : !path)
        return;
    sqlite3_stmt *query = reader_query(
        earlier,
        "SELECT offset, quality, function, file, line FROM symbols WHERE module = (SELECT row_id "
        "FROM stored_modules WHERE ifnull(build_id, 0) = ?2 AND (?2 OR path = ?1) "
        "ORDER BY path != ?1) ORDER BY offset, depth");
    sqlite3_bind_int64(query, 1, (int64_t)path);
    sqlite3_bind_int64(query, 2, (int64_t)build_id);
    while (reader_step(earlier, query)) {
        uint64_t offset = column_cell(query, 0);
        size_t index = first_symbol_from(known->symbols.items, known->symbols.count, offset);
        struct symbol *symbol = &known->symbols.items[index];
        if (index == known->symbols.count || symbol->offset != offset ||
            symbol->places.count >= INLINING_LIMIT || column_cell(query, 1) > QUALITY_LINE ||
            !profile_text(earlier, column_cell(query, 2)))
            continue;
        symbol->quality = (enum symbol_quality)column_cell(query, 1);
        *ARRAY_APPEND(&symbol->places) = (struct place){
            copy_earlier_text(tree, earlier, column_cell(query, 2)),
            copy_earlier_text(tree, earlier, column_cell(query, 3)),
            (uint64_t)sqlite3_column_int64(query, 4),
        };
    }
    sqlite3_finalize(query);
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
