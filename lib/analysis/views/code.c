/* The views of where time goes in the code: by function, line, call path and caller. */
#include <math.h>
#include <string.h>

#include "analysis/costs.h"

enum {
    HEEDS_CODE = HEEDS_RANKS | HEEDS_REGION | HEEDS_GROUP
};

/* clang-format off */
#define DETAIL_COLUMNS                      \
    {"calls", UNIT_COUNT, NULL},            \
    {"mpi_time", UNIT_SECONDS, NULL},       \
    {"samples", UNIT_COUNT, NULL},          \
    {"total_samples", UNIT_COUNT, NULL}
/* clang-format on */

/* For views whose rows view_compute filters by name, after shares of the whole were taken. */
static bool fill_unfiltered(struct costs *costs, struct table *table, struct profile *profile,
                            const struct view_request *request, const struct cost_layout *layout)
{
    struct view_request whole = *request;
    whole.function = NULL;
    return costs_fill(costs, table, profile, &whole, layout);
}

static void sort_by(struct table *table, const char *column)
{
    table_sort(table, (size_t)table_find_column(table, column), true);
}

static struct cell group_cell(uint64_t function, bool is_leaf)
{
    const char *group = function == OPENMP_LEAF ? "openmp" : "mpi";
    return cell_lasting(is_leaf ? group : "user");
}

/* The key of a flat row is its function, whether that is a leaf, and a file and line. */
static void describe_flat_row(struct costs *costs, size_t row)
{
    struct table *table = costs->table;
    const uint64_t *key = costs_key(costs, row);
    uint64_t node = costs_hottest_node(costs, row);
    table_set(table, row, "function", cell_lasting(function_name(costs->profile, key[0])));
    table_set(table, row, "group", group_cell(key[0], key[1]));
    costs_set_place(costs, row, node);
    uint64_t module = key[1] ? 0 : profile_node(costs->profile, node)->module;
    table_set(table, row, "module", cell_lasting(module_name(costs->profile, module)));
}

static bool fill_flat(struct table *table, struct profile *profile,
                      const struct view_request *request, const struct cost_layout *layout)
{
    struct costs costs;
    bool filled = fill_unfiltered(&costs, table, profile, request, layout);
    for (size_t row = 0; filled && costs.sampled && row < table->row_count; row++)
        describe_flat_row(&costs, row);
    table_set_shares(table, costs.self, 0);
    sort_by(table, costs.total);
    sort_by(table, costs.self);
    if (filled && !costs.sampled) {
        table->row_count = 0;
        table_absent(table, NO_SAMPLES);
    } else if (filled) {
        costs_add_notes(&costs);
    }
    costs_free(&costs);
    return filled;
}

static void place_flat(struct costs *costs, const struct cost *cost, bool by_line)
{
    bool own = true;
    uint64_t leaf = cost->leaf;
    for (uint64_t n = cost->node; own || n; own = false) {
        const struct node *node = profile_node(costs->profile, n);
        size_t row = costs_row(costs, KEY(leaf ? leaf : node->function, leaf != 0,
                                          by_line ? node->file : 0, by_line ? node->line : 0));
        (own ? costs_own : costs_within)(costs, row, n);
        if (!leaf)
            n = node->parent;
        leaf = 0;
    }
}

static void place_by_function(struct costs *costs, const struct cost *cost)
{
    place_flat(costs, cost, false);
}

static void place_by_line(struct costs *costs, const struct cost *cost)
{
    place_flat(costs, cost, true);
}

static size_t place_timer(struct costs *costs, const struct timers_row *timer)
{
    return key_map_find(&costs->keys, KEY(timer->function, 0, 0, 0));
}

static bool fill_hotspots(struct table *table, struct profile *profile,
                          const struct view_request *request)
{
    static const struct cost_layout layout = {.place = place_by_function,
                                              .place_timer = place_timer,
                                              .counts_calls = true,
                                              .needs_whole_paths = true};
    return fill_flat(table, profile, request, &layout);
}

static bool fill_lines(struct table *table, struct profile *profile,
                       const struct view_request *request)
{
    static const struct cost_layout layout = {
        .place = place_by_line, .counts_calls = true, .needs_whole_paths = true};
    return fill_flat(table, profile, request, &layout);
}

static const struct column flat_columns[] = {
    {"function", UNIT_TEXT, "function"},
    {"share", UNIT_FRACTION, "share"},
    {"self_time", UNIT_SECONDS, "self (sum)"},
    {"uncertainty", UNIT_FRACTION, "(+-)"},
    SPREAD_COLUMNS,
    {"total_time", UNIT_SECONDS, "total (sum)"},
    {"file", UNIT_TEXT, "where"},
    {"line", UNIT_INDEX, NULL},
    {"group", UNIT_TEXT, NULL},
    {"module", UNIT_TEXT, NULL},
    DETAIL_COLUMNS,
};

const struct view view_hotspots = {
    .name = "hotspots",
    .description = "time and counters of each function, with its hottest line",
    VIEW_COLUMNS(flat_columns),
    .heeds = HEEDS_CODE,
    .spread = "self_time",
    .text_rows = 20,
    .fill = fill_hotspots,
};

const struct view view_lines = {
    .name = "lines",
    .description = "time and counters of each source line",
    VIEW_COLUMNS(flat_columns),
    .heeds = HEEDS_CODE,
    .spread = "self_time",
    .text_rows = 20,
    .fill = fill_lines,
};

/* The key is the parent's row plus one, the function, and for a leaf the line that called it. */
static void place_top_down(struct costs *costs, const struct cost *cost)
{
    ARRAY(uint64_t) nodes = {0};
    for (uint64_t n = cost->node; n; n = profile_node(costs->profile, n)->parent)
        *ARRAY_APPEND(&nodes) = n;
    uint64_t parent = 0;
    for (size_t i = nodes.count; i-- > 0;) {
        uint64_t function = profile_node(costs->profile, nodes.items[i])->function;
        size_t row = costs_row(costs, KEY(parent, function, 0, 0));
        (i == 0 && !cost->leaf ? costs_own : costs_within)(costs, row, nodes.items[i]);
        parent = row + 1;
    }
    if (cost->leaf || !cost->node) {
        const struct node *site = profile_node(costs->profile, cost->node);
        costs_own(costs, costs_row(costs, KEY(parent, cost->leaf, site->file + 1, site->line)),
                  cost->node);
    }
    free(nodes.items);
}

/* The same keys, with the innermost function at the root. */
static void place_bottom_up(struct costs *costs, const struct cost *cost)
{
    size_t row = costs_row(costs, KEY(0, cost_function(costs->profile, cost), cost->leaf != 0, 0));
    costs_own(costs, row, cost->node);
    uint64_t n = cost->leaf ? cost->node : profile_node(costs->profile, cost->node)->parent;
    for (; n; n = profile_node(costs->profile, n)->parent) {
        row = costs_row(costs, KEY(row + 1, profile_node(costs->profile, n)->function, 0, 0));
        costs_within(costs, row, n);
    }
}

/* The rows are in depth-first order, so the row before ends with a path that this one extends. */
static void describe_tree(struct costs *costs)
{
    struct table *table = costs->table;
    uint32_t *lengths = allocate(costs->keys.count + 1, sizeof *lengths); /* by origin plus one */
    const char **before = NULL;
    for (size_t row = 0; row < table->row_count; row++) {
        size_t origin = table->origins[row];
        const uint64_t *key = costs_key(costs, origin);
        uint32_t depth = lengths[key[0]];
        lengths[origin + 1] = depth + 1;
        const char **path = table_allocate(table, (depth + 1) * sizeof *path);
        for (size_t i = 0; before && i < depth; i++)
            path[i] = before[i];
        path[depth] = function_name(costs->profile, key[1]);
        before = path;
        table_set(table, row, "function", cell_lasting(path[depth]));
        table_set(table, row, "group", group_cell(key[1], key[2] && key[1]));
        table_set(table, row, "path", (struct cell){CELL_PATH, depth + 1, .path = path});
        table_set(table, row, "depth", cell_integer(depth));
        costs_set_place(costs, row, costs_hottest_node(costs, origin));
    }
    free(lengths);
}

/* Puts rows that are sorted by total time in depth-first order. A parent has at least its child's
 * time and was added before it, so the sorted rows, even if cut, are a whole tree. */
static void order_depth_first(struct costs *costs)
{
    struct table *table = costs->table;
    size_t count = table->row_count;
    /* Positions count from 1; 0 is the root above all rows, and ends a list. */
    size_t *positions = allocate(costs->keys.count + 1, sizeof *positions);
    size_t *first_child = allocate(count + 1, sizeof *first_child);
    size_t *sibling = allocate(count + 1, sizeof *sibling);
    for (size_t row = 0; row < count; row++)
        positions[table->origins[row] + 1] = row + 1;
    for (size_t row = count; row-- > 0;) {
        size_t parent = positions[costs_key(costs, table->origins[row])[0]];
        sibling[row + 1] = first_child[parent];
        first_child[parent] = row + 1;
    }
    size_t *order = allocate(count, sizeof *order);
    size_t *waiting = allocate(count + 1, sizeof *waiting);
    size_t ordered = 0;
    size_t depth = 0;
    for (size_t at = first_child[0]; at; at = depth ? waiting[--depth] : 0) {
        order[ordered++] = at - 1;
        if (sibling[at])
            waiting[depth++] = sibling[at];
        if (first_child[at])
            waiting[depth++] = first_child[at];
    }
    table_pick_rows(table, order, ordered);
    free(waiting);
    free(order);
    free(sibling);
    free(first_child);
    free(positions);
}

static bool fill_any_tree(struct table *table, struct profile *profile,
                          const struct view_request *request,
                          void (*place)(struct costs *, const struct cost *))
{
    struct cost_layout layout = {.place = place, .counts_calls = true};
    struct costs costs;
    bool filled = costs_fill(&costs, table, profile, request, &layout);
    if (filled) {
        double whole = 0;
        for (size_t row = 0; row < table->row_count; row++)
            if (!costs_key(&costs, row)[0])
                whole += fmax(cell_as_number(table_cell(table, row, costs.total)), 0);
        sort_by(table, costs.total);
        if (request->top && !request->sort)
            table_keep_first(table, request->top);
        order_depth_first(&costs);
        describe_tree(&costs);
        table_set_shares(table, costs.total, whole);
        costs_add_notes(&costs);
    }
    costs_free(&costs);
    return filled;
}

static bool fill_tree(struct table *table, struct profile *profile,
                      const struct view_request *request)
{
    return fill_any_tree(table, profile, request, place_top_down);
}

static bool fill_bottom_up(struct table *table, struct profile *profile,
                           const struct view_request *request)
{
    return fill_any_tree(table, profile, request, place_bottom_up);
}

static const struct column tree_columns[] = {
    {"function", UNIT_TEXT, "function"},
    {"share", UNIT_FRACTION, "share"},
    {"total_time", UNIT_SECONDS, "total (sum)"},
    {"uncertainty", UNIT_FRACTION, "(+-)"},
    SPREAD_COLUMNS,
    {"self_time", UNIT_SECONDS, "self (sum)"},
    {"file", UNIT_TEXT, "where"},
    {"line", UNIT_INDEX, NULL},
    {"depth", UNIT_INDEX, NULL},
    {"path", UNIT_PATH, NULL},
    {"group", UNIT_TEXT, NULL},
    DETAIL_COLUMNS,
};

const struct view view_tree = {
    .name = "tree",
    .description = "the call tree from main downwards, with MPI calls as leaves",
    VIEW_COLUMNS(tree_columns),
    .heeds = HEEDS_CODE | HEEDS_FUNCTION,
    .spread = "total_time",
    .text_rows = 40,
    .fill = fill_tree,
};

const struct view view_bottom_up = {
    .name = "bottom-up",
    .description = "the call tree from each function upwards: by which callers its own time came",
    VIEW_COLUMNS(tree_columns),
    .heeds = HEEDS_CODE | HEEDS_FUNCTION,
    .spread = "total_time",
    .text_rows = 40,
    .fill = fill_bottom_up,
};

/* The key is the function, and its caller's function, file and line. */
static void place_by_caller(struct costs *costs, const struct cost *cost)
{
    uint64_t function = cost_function(costs->profile, cost);
    uint64_t n = cost->leaf ? cost->node : profile_node(costs->profile, cost->node)->parent;
    for (bool own = true; own || function; own = false) {
        const struct node *caller = profile_node(costs->profile, n);
        size_t row = costs_row(costs, KEY(function, caller->function, caller->file, caller->line));
        (own ? costs_own : costs_within)(costs, row, n);
        function = caller->function;
        n = caller->parent;
    }
}

struct function_rank {
    double self_time;
    size_t first_row; /* keeps functions of equal time apart */
    size_t row;
};

static int compare_function_ranks(const void *first, const void *second)
{
    const struct function_rank *a = first;
    const struct function_rank *b = second;
    if (a->self_time != b->self_time)
        return a->self_time > b->self_time ? -1 : 1;
    if (a->first_row != b->first_row)
        return a->first_row < b->first_row ? -1 : 1;
    return a->row < b->row ? -1 : 1;
}

/* The hottest function comes first, and under each function its heaviest caller. */
static void order_by_function(struct costs *costs)
{
    struct table *table = costs->table;
    sort_by(table, costs->self);
    sort_by(table, costs->total);
    struct key_map functions = {.width = 1};
    double *self_times = allocate(table->row_count, sizeof *self_times);
    struct function_rank *ranks = allocate(table->row_count, sizeof *ranks);
    for (size_t row = 0; row < table->row_count; row++) {
        size_t function = key_map_add(&functions, costs_key(costs, table->origins[row]));
        self_times[function] += fmax(cell_as_number(table_cell(table, row, costs->self)), 0);
        ranks[row] = (struct function_rank){.first_row = function, .row = row};
    }
    for (size_t row = 0; row < table->row_count; row++)
        ranks[row].self_time = self_times[ranks[row].first_row];
    qsort(ranks, table->row_count, sizeof *ranks, compare_function_ranks);
    size_t *order = allocate(table->row_count, sizeof *order);
    for (size_t i = 0; i < table->row_count; i++)
        order[i] = ranks[i].row;
    table_pick_rows(table, order, table->row_count);
    free(order);
    free(ranks);
    free(self_times);
    key_map_free(&functions);
}

static bool fill_callers(struct table *table, struct profile *profile,
                         const struct view_request *request)
{
    static const struct cost_layout layout = {
        .place = place_by_caller, .counts_calls = true, .needs_whole_paths = true};
    struct costs costs;
    bool filled = fill_unfiltered(&costs, table, profile, request, &layout);
    for (size_t row = 0; filled && row < table->row_count; row++) {
        const uint64_t *key = costs_key(&costs, row);
        table_set(table, row, "function", cell_lasting(function_name(profile, key[0])));
        table_set(table, row, "caller", cell_lasting(profile_text(profile, key[1])));
        costs_set_place(&costs, row, costs_hottest_node(&costs, row));
    }
    if (filled) {
        table_set_shares(table, costs.self, 0);
        order_by_function(&costs);
        costs_add_notes(&costs);
    }
    costs_free(&costs);
    return filled;
}

static const struct column caller_columns[] = {
    {"function", UNIT_TEXT, "function"},
    {"share", UNIT_FRACTION, NULL},
    {"self_time", UNIT_SECONDS, "self (sum)"},
    {"uncertainty", UNIT_FRACTION, NULL},
    {"total_time", UNIT_SECONDS, "total (sum)"},
    SPREAD_COLUMNS,
    {"caller", UNIT_TEXT, "called by"},
    {"file", UNIT_TEXT, "at"},
    {"line", UNIT_INDEX, NULL},
    DETAIL_COLUMNS,
};

const struct view view_callers = {
    .name = "callers",
    .description = "each function's time, split by the lines that call it",
    VIEW_COLUMNS(caller_columns),
    .heeds = HEEDS_CODE,
    .spread = "total_time",
    .text_rows = 30,
    .fill = fill_callers,
};
