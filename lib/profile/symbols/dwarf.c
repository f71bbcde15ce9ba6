/* Finds the lines and inlined functions of many addresses at once.
 *
 * Each compilation unit that holds any of them is walked once, and others are never parsed. Units
 * are shared out among threads, each with a Dwarf handle of its own, as libdw requires. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "profile/symbols/names.h"
#include "profile/symbols/scopes.h"
#include "profile/symbols/symbols.h"
#include "profile/threads.h"

enum {
    SCOPE_DEPTH_LIMIT = 1024
};

struct unit {
    Dwarf_Off offset;
    ARRAY(size_t) symbols;
};

struct work {
    Elf *elf;
    struct symbol *symbols;
    const char *const *linked_names;
    size_t symbol_count;
    uint32_t *unit_of; /* for each symbol, its unit's index plus one */
    ARRAY(struct unit) units;
    atomic_size_t next_unit;
    pthread_mutex_t lock; /* guards `texts`, and the Elf while a handle is made */
    struct text_pool *texts;
};

struct walker {
    struct work *work;
    uint32_t unit;
    const char *directory;
    Dwarf_Files *files;
    bool is_cpp;
    struct scope_index scopes;
    bool thorough;       /* also look inside classes, and functions that hold no address */
    struct key_map seen; /* the address of a name or path, and whether it is a path */
    ARRAY(uint64_t) texts;
};

/* Returns where the number of the text that is made from this is kept; 0 until it is made. */
static uint64_t *remembered(struct walker *walker, const void *raw, bool is_path)
{
    size_t index = key_map_add(&walker->seen, KEY((uintptr_t)raw, is_path));
    return index < walker->texts.count ? &walker->texts.items[index] : ARRAY_APPEND(&walker->texts);
}

/* Takes over the text. */
static uint64_t add_text(struct work *work, char *text)
{
    pthread_mutex_lock(&work->lock);
    uint64_t number = text_pool_add(work->texts, text);
    pthread_mutex_unlock(&work->lock);
    free(text);
    return number;
}

static uint64_t text_for(struct walker *walker, const char *raw, bool is_path)
{
    uint64_t *number = remembered(walker, raw, is_path);
    if (raw && !*number)
        *number = add_text(walker->work,
                           is_path ? clean_path(walker->directory, raw) : readable_name(raw));
    return *number;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name, Dwarf_Word otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : otherwise;
}

/* A mangled name is the cheapest way to a function's class, namespace or module. */
static uint64_t function_of(struct walker *walker, Dwarf_Die *die, const char *linked_name)
{
    const char *name = text_attribute(die, DW_AT_linkage_name);
    if (!name)
        name = text_attribute(die, DW_AT_MIPS_linkage_name);
    if (!name)
        name = linked_name;
    if (name && is_mangled(name))
        return text_for(walker, name, false);
    name = text_attribute(die, DW_AT_name);
    if (!name || !walker->is_cpp || strstr(name, "._omp_fn."))
        return text_for(walker, name, false);
    return add_text(walker->work, qualified_name(&walker->scopes, die, name));
}

static void enter_function(struct walker *walker, Dwarf_Die *die, size_t index)
{
    struct symbol *symbol = &walker->work->symbols[index];
    symbol->places.count = 0;
    uint64_t function = function_of(walker, die, walker->work->linked_names[index]);
    ARRAY_APPEND(&symbol->places)->function = function;
}

static void enter_inlined(struct walker *walker, Dwarf_Die *die, struct symbol *symbol)
{
    uint64_t function = function_of(walker, die, NULL);
    if (!function || !symbol->places.count || symbol->places.count >= INLINING_LIMIT)
        return;
    struct place *caller = &symbol->places.items[symbol->places.count - 1];
    Dwarf_Word file = number_attribute(die, DW_AT_call_file, UINT64_MAX);
    caller->line = number_attribute(die, DW_AT_call_line, 0);
    if (caller->line)
        caller->file = text_for(walker, dwarf_filesrc(walker->files, file, NULL, NULL), true);
    ARRAY_APPEND(&symbol->places)->function = function;
}

/* Returns whether the scope's children may hold an address. */
static bool visit_scope(struct walker *walker, Dwarf_Die *die, int tag)
{
    struct work *work = walker->work;
    bool has_code = false;
    bool holds_address = false;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        has_code = true;
        /* Code that the linker discarded is left at address 0. */
        for (size_t i = first_symbol_from(work->symbols, work->symbol_count, start);
             start > 1 && i < work->symbol_count && work->symbols[i].offset < end; i++) {
            if (work->unit_of[i] != walker->unit)
                continue;
            holds_address = true;
            if (tag == DW_TAG_subprogram)
                enter_function(walker, die, i);
            else if (tag == DW_TAG_inlined_subroutine)
                enter_inlined(walker, die, &work->symbols[i]);
        }
    }
    return holds_address || (!has_code && tag == DW_TAG_lexical_block);
}

/* `inside` says that the parent holds an address; inlined code counts only there. */
static void walk(struct walker *walker, Dwarf_Die *parent, bool inside, unsigned depth)
{
    Dwarf_Die die;
    if (depth > SCOPE_DEPTH_LIMIT || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        bool is_block = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
        if ((tag == DW_TAG_subprogram || (is_block && inside)) && visit_scope(walker, &die, tag))
            walk(walker, &die, true, depth + 1);
        else if (tag == DW_TAG_namespace || tag == DW_TAG_module || walker->thorough)
            walk(walker, &die, false, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static bool all_have_functions(const struct work *work, const struct unit *unit)
{
    for (size_t i = 0; i < unit->symbols.count; i++)
        if (!work->symbols[unit->symbols.items[i]].places.count)
            return false;
    return true;
}

static bool is_cpp(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
           language == DW_LANG_C_plus_plus_14;
}

static void resolve_unit(struct walker *walker, Dwarf *dwarf, const struct unit *unit)
{
    Dwarf_Die top;
    Dwarf_Die split;
    uint8_t type;
    if (!dwarf_offdie(dwarf, unit->offset, &top) ||
        dwarf_cu_info(top.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0)
        return;
    Dwarf_Die *scopes = type == DW_UT_skeleton && split.cu ? &split : &top;
    walker->directory = text_attribute(&top, DW_AT_comp_dir);
    if (dwarf_getsrcfiles(scopes, &walker->files, NULL) != 0)
        walker->files = NULL;
    walker->is_cpp = is_cpp(dwarf_srclang(scopes));
    walker->thorough = false;
    walk(walker, scopes, false, 0);
    /* Lambdas, contained procedures and OpenMP regions are described inside other functions. */
    walker->thorough = !all_have_functions(walker->work, unit);
    if (walker->thorough)
        walk(walker, scopes, false, 0);

    for (size_t i = 0; i < unit->symbols.count; i++) {
        struct symbol *symbol = &walker->work->symbols[unit->symbols.items[i]];
        Dwarf_Line *row = dwarf_getsrc_die(&top, symbol->offset);
        int line;
        if (dwarf_lineno(row, &line) != 0 || line <= 0)
            continue;
        if (!symbol->places.count)
            ARRAY_APPEND(&symbol->places);
        struct place *innermost = &symbol->places.items[symbol->places.count - 1];
        innermost->file = text_for(walker, dwarf_linesrc(row, NULL, NULL), true);
        innermost->line = (uint64_t)line;
    }
}

static void *resolve_units(void *context)
{
    struct work *work = context;
    struct walker walker = {.work = work, .seen.width = 2, .scopes.parents.width = 1};
    pthread_mutex_lock(&work->lock);
    Dwarf *dwarf = dwarf_begin_elf(work->elf, DWARF_C_READ, NULL);
    pthread_mutex_unlock(&work->lock);
    for (size_t unit; dwarf && (unit = work->next_unit++) < work->units.count;) {
        walker.unit = (uint32_t)unit + 1;
        resolve_unit(&walker, dwarf, &work->units.items[unit]);
        key_map_free(&walker.seen);
        scope_index_free(&walker.scopes);
        walker.texts.count = 0;
    }
    free(walker.texts.items);
    dwarf_end(dwarf);
    return NULL;
}

/* Asks the units themselves, since Clang writes no .debug_aranges. */
static void find_units(struct work *work, Dwarf *dwarf)
{
    Dwarf_Die top;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &top, NULL) == 0;) {
        struct unit unit = {.offset = dwarf_dieoffset(&top)};
        Dwarf_Addr base;
        Dwarf_Addr start;
        Dwarf_Addr end;
        for (ptrdiff_t next = 0;
             top.cu && (next = dwarf_ranges(&top, next, &base, &start, &end)) > 0;) {
            for (size_t i = first_symbol_from(work->symbols, work->symbol_count, start);
                 start > 1 && i < work->symbol_count && work->symbols[i].offset < end; i++) {
                if (work->unit_of[i])
                    continue;
                work->unit_of[i] = (uint32_t)work->units.count + 1;
                *ARRAY_APPEND(&unit.symbols) = i;
            }
        }
        if (unit.symbols.count)
            *ARRAY_APPEND(&work->units) = unit;
    }
}

void resolve_from_dwarf(Elf *elf, struct symbol *symbols, const char *const *linked_names,
                        size_t count, struct text_pool *texts, unsigned threads)
{
    inflate_debug_sections(elf, threads);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return;
    struct work work = {
        .elf = elf,
        .symbols = symbols,
        .linked_names = linked_names,
        .symbol_count = count,
        .unit_of = allocate(count, sizeof *work.unit_of),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .texts = texts,
    };
    find_units(&work, dwarf);
    run_threads(thread_count(threads, work.units.count), resolve_units, &work);
    dwarf_end(dwarf);
    for (size_t i = 0; i < work.units.count; i++)
        free(work.units.items[i].symbols.items);
    free(work.units.items);
    free(work.unit_of);
}
