/* Expands raw frames into nodes, and leaves out the frames that are not the program's. */
#include "profile/symbols/tree.h"

#include <inttypes.h>
#include <string.h>

enum module_role {
    MODULE_PROGRAM,
    MODULE_C_LIBRARY,
    MODULE_PROFILER,
};

struct frame_state {
    uint32_t node;
    uint32_t inner_parent; /* the node under which its callees go */
    bool referred;         /* by a row other than a frame */
    bool in_startup;       /* it and all outside it only start the process or thread */
};

struct builder {
    struct tree tree;
    struct united *united;
    const struct frames_row *frames; /* frame n is at [n - 1] */
    size_t frame_count;
    struct frame_state *states; /* by frame number */
    enum module_role *roles;    /* by module number */
    struct key_map keys;
};

static const struct modules_row *module_row(const struct builder *builder, uint64_t number)
{
    return (const struct modules_row *)builder->united->tables[TABLE_modules].cells.items + number -
           1;
}

static enum module_role role_of(const char *path)
{
    static const struct {
        const char *prefix;
        enum module_role role;
    } names[] = {
        {"libc.so", MODULE_C_LIBRARY},       {"libc-2.", MODULE_C_LIBRARY},
        {"libpthread.so", MODULE_C_LIBRARY}, {"libpthread-2.", MODULE_C_LIBRARY},
        {"librankprof.so", MODULE_PROFILER}, {"librankprof-", MODULE_PROFILER},
        {"librankprof_", MODULE_PROFILER},
    };
    const char *name = path ? basename(path) : "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncmp(name, names[i].prefix, strlen(names[i].prefix)) == 0)
            return names[i].role;
    return MODULE_PROGRAM;
}

static void for_each_frame_cell(struct builder *builder,
                                void (*visit)(struct frame_state *state, uint64_t *cell))
{
    struct united *united = builder->united;
    for (enum table_id table = 1; table < TABLE_LIMIT; table++) {
        const struct layout *layout = layout_of(table);
        bool is_process = table == TABLE_process;
        uint64_t *cells =
            is_process ? (uint64_t *)united->processes.items : united->tables[table].cells.items;
        size_t count = is_process ? united->processes.count * layout->width
                                  : united->tables[table].cells.count;
        for (size_t column = 0; table != TABLE_frames && column < layout->width; column++)
            if (layout->columns[column].type == TYPE_FRAME)
                for (size_t cell = column; cell < count; cell += layout->width)
                    visit(&builder->states[cells[cell]], &cells[cell]);
    }
}

static void mark_referred(struct frame_state *state, uint64_t *cell)
{
    (void)cell;
    state->referred = true;
}

static void replace_with_node(struct frame_state *state, uint64_t *cell)
{
    *cell = state->node;
}

/* The C library calls main and the start routines, after a _start that lies in the program. Its
 * frames there need no symbols, which spares most merges the library's large debug file. */
static bool may_be_startup(const struct builder *builder, size_t number)
{
    const struct frames_row *frame = &builder->frames[number - 1];
    if (frame->kind != FRAME_ADDRESS || builder->roles[frame->module] != MODULE_C_LIBRARY)
        return false;
    return !frame->parent || builder->states[frame->parent].in_startup;
}

static int compare_symbols(const void *first, const void *second)
{
    uint64_t left = ((const struct symbol *)first)->offset;
    uint64_t right = ((const struct symbol *)second)->offset;
    return (left > right) - (left < right);
}

static const struct symbol *symbol_of(const struct builder *builder, const struct frames_row *frame)
{
    const struct module_symbols *module = &builder->tree.modules[frame->module];
    size_t index = first_symbol_from(module->symbols.items, module->symbols.count, frame->offset);
    bool found =
        index < module->symbols.count && module->symbols.items[index].offset == frame->offset;
    return found ? &module->symbols.items[index] : NULL;
}

static bool is_named(const struct builder *builder, const struct frames_row *frame,
                     const char *name)
{
    const struct symbol *symbol = frame->kind == FRAME_ADDRESS ? symbol_of(builder, frame) : NULL;
    return symbol &&
           strcmp(text_pool_get(&builder->tree.symbol_texts, symbol->places.items[0].function),
                  name) == 0;
}

static bool is_left_out(const struct builder *builder, size_t number)
{
    const struct frames_row *frame = &builder->frames[number - 1];
    return builder->states[number].in_startup ||
           (frame->kind == FRAME_ADDRESS && builder->roles[frame->module] == MODULE_PROFILER);
}

static time_t run_start(const struct united *united)
{
    uint64_t latest = 0;
    for (size_t i = 0; i < united->processes.count; i++)
        latest = unite_values(ROLE_MAX, latest, united->processes.items[i].started_at);
    return (time_t)(latest / 1000000000);
}

static void resolve_modules(struct builder *builder, enum module_role role, struct profile *earlier,
                            const struct profile_options *options)
{
    struct tree *tree = &builder->tree;
    struct key_map addresses = {.width = 2};
    for (size_t number = 1; number <= builder->frame_count; number++) {
        const struct frames_row *frame = &builder->frames[number - 1];
        size_t before = addresses.count;
        if (frame->kind == FRAME_ADDRESS && frame->module &&
            builder->roles[frame->module] == role &&
            (builder->states[number].referred || !is_left_out(builder, number)) &&
            key_map_add(&addresses, KEY(frame->module, frame->offset)) == before)
            ARRAY_APPEND(&tree->modules[frame->module].symbols)->offset = frame->offset;
    }
    key_map_free(&addresses);
    struct module module = {.run_started = run_start(builder->united)};
    for (size_t number = 1; number < tree->module_count; number++) {
        struct module_symbols *known = &tree->modules[number];
        if (builder->roles[number] != role || !known->symbols.count)
            continue;
        qsort(known->symbols.items, known->symbols.count, sizeof(struct symbol), compare_symbols);
        const struct modules_row *row = module_row(builder, number);
        module.path = row->path ? text_pool_get(&builder->united->texts, row->path) : "";
        module.build_id = text_pool_get(&builder->united->texts, row->build_id);
        if (module.build_id && !*module.build_id)
            module.build_id = NULL;
        resolve_module(tree, number, &module, earlier, options);
    }
}

static uint32_t add_node(struct builder *builder, struct node node, bool lone)
{
    node.depth = node.parent ? builder->tree.nodes.items[node.parent - 1].depth + 1 : 1;
    if (node.depth > NESTING_LIMIT)
        return (uint32_t)node.parent;
    /* Without a line, only the address tells two places in a function apart. */
    size_t index = key_map_add(&builder->keys, KEY(node.parent, node.kind * 2 + node.inlined,
                                                   node.function, node.file, node.line, node.module,
                                                   node.line && !lone ? 0 : node.offset));
    if (index == builder->tree.nodes.count)
        *ARRAY_APPEND(&builder->tree.nodes) = node;
    return (uint32_t)index + 1;
}

static void unite_text(struct builder *builder, uint64_t text)
{
    struct tree *tree = &builder->tree;
    if (text && !tree->united_texts[text])
        tree->united_texts[text] = (uint32_t)text_pool_add(
            &builder->united->texts, text_pool_get(&tree->symbol_texts, text));
}

/* Numbers texts in the order of their addresses, which does not depend on the threads' timing. */
static void unite_symbol_texts(struct builder *builder)
{
    struct tree *tree = &builder->tree;
    tree->united_texts = allocate(tree->symbol_texts.texts.count + 1, sizeof *tree->united_texts);
    for (size_t module = 1; module < tree->module_count; module++) {
        for (size_t i = 0; i < tree->modules[module].symbols.count; i++) {
            const struct symbol *symbol = &tree->modules[module].symbols.items[i];
            for (size_t depth = 0; depth < symbol->places.count; depth++) {
                unite_text(builder, symbol->places.items[depth].function);
                unite_text(builder, symbol->places.items[depth].file);
            }
        }
    }
}

static uint32_t add_nodes(struct builder *builder, const struct frames_row *frame, uint32_t parent,
                          bool lone)
{
    static const char *const marks[] = {
        [FRAME_ADDRESS] = "(code in no file)",
        [FRAME_CUT] = "(outer frames cut)",
        [FRAME_INCOMPLETE] = "(outer frames unknown)",
        [FRAME_FOLDED] = "(paths past the memory cap)",
        [FRAME_NAMED] = "(unnamed)",
    };
    struct node node = {.parent = parent, .kind = (enum frame_kind)frame->kind};
    const struct symbol *symbol = frame->kind == FRAME_ADDRESS ? symbol_of(builder, frame) : NULL;
    if (!symbol) {
        bool is_imported = frame->kind == FRAME_NAMED;
        node.function = is_imported && frame->name
                            ? frame->name
                            : text_pool_add(&builder->united->texts, marks[frame->kind]);
        node.file = is_imported && frame->module ? module_row(builder, frame->module)->path : 0;
        node.line = is_imported && frame->offset != FORMAT_UNKNOWN ? frame->offset : 0;
        return add_node(builder, node, false);
    }
    node.module = frame->module;
    node.offset = frame->offset;
    for (size_t i = 0; i < symbol->places.count; i++) {
        node.inlined = i > 0;
        node.function = builder->tree.united_texts[symbol->places.items[i].function];
        node.file = builder->tree.united_texts[symbol->places.items[i].file];
        node.line = symbol->places.items[i].line;
        node.parent = add_node(builder, node, lone);
    }
    return (uint32_t)node.parent;
}

static void add_all_nodes(struct builder *builder)
{
    for (size_t number = 1; number <= builder->frame_count; number++) {
        const struct frames_row *frame = &builder->frames[number - 1];
        struct frame_state *state = &builder->states[number];
        uint32_t parent = builder->states[frame->parent].inner_parent;
        bool left_out = is_left_out(builder, number);
        state->node = parent;
        if (!left_out || (state->referred && state->in_startup))
            state->node = add_nodes(builder, frame, parent, state->referred && !frame->parent);
        state->inner_parent = left_out ? parent : state->node;
    }
}

struct tree tree_build(struct united *united, struct profile *earlier,
                       const struct profile_options *options)
{
    size_t module_count = united->tables[TABLE_modules].holders.count + 1;
    struct builder builder = {
        .tree = {.modules = allocate(module_count, sizeof *builder.tree.modules),
                 .module_count = module_count},
        .united = united,
        .frames = (const struct frames_row *)united->tables[TABLE_frames].cells.items,
        .frame_count = united->tables[TABLE_frames].holders.count,
        .roles = allocate(module_count, sizeof *builder.roles),
        .keys.width = 7,
    };
    builder.states = allocate(builder.frame_count + 1, sizeof *builder.states);
    for (size_t number = 1; number < module_count; number++)
        builder.roles[number] =
            role_of(text_pool_get(&united->texts, module_row(&builder, number)->path));
    for_each_frame_cell(&builder, mark_referred);

    resolve_modules(&builder, MODULE_PROGRAM, earlier, options);
    for (size_t number = 1; number <= builder.frame_count; number++) {
        const struct frames_row *frame = &builder.frames[number - 1];
        builder.states[number].in_startup = may_be_startup(&builder, number) ||
                                            (!frame->parent && is_named(&builder, frame, "_start"));
    }
    resolve_modules(&builder, MODULE_C_LIBRARY, earlier, options);
    unite_symbol_texts(&builder);
    add_all_nodes(&builder);
    for_each_frame_cell(&builder, replace_with_node);

    free(builder.states);
    free(builder.roles);
    key_map_free(&builder.keys);
    return builder.tree;
}

void tree_free(struct tree *tree)
{
    for (size_t number = 0; number < tree->module_count; number++) {
        struct module_symbols *module = &tree->modules[number];
        for (size_t i = 0; i < module->symbols.count; i++)
            free(module->symbols.items[i].places.items);
        free(module->symbols.items);
    }
    free(tree->modules);
    free(tree->united_texts);
    free(tree->nodes.items);
    text_pool_free(&tree->symbol_texts);
}
