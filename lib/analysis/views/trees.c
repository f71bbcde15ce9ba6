/* The call tree as a view: from main downwards, or from each function upwards. */
#include <math.h>

#include "analysis/views/tree_rows.h"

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

/* Keeps the listed rows, which are sorted by total time, in depth-first order. A parent has at
 * least its child's time and was added before it, so the list, even if cut, is a whole tree. */
static void order_depth_first(struct costs *costs, const size_t *rows, size_t count)
{
    /* Positions in the list count from 1; 0 is the root above all rows, and ends a chain. */
    size_t *positions = allocate(costs->keys.count + 1, sizeof *positions);
    size_t *first_child = allocate(count + 1, sizeof *first_child);
    size_t *sibling = allocate(count + 1, sizeof *sibling);
    for (size_t at = 1; at <= count; at++)
        positions[rows[at - 1] + 1] = at;
    for (size_t at = count; at > 0; at--) {
        size_t parent = positions[costs_key(costs, rows[at - 1])[0]];
        sibling[at] = first_child[parent];
        first_child[parent] = at;
    }
    size_t *order = allocate(count, sizeof *order);
    size_t *waiting = allocate(count + 1, sizeof *waiting);
    size_t ordered = 0;
    size_t depth = 0;
    for (size_t at = first_child[0]; at; at = depth ? waiting[--depth] : 0) {
        order[ordered++] = rows[at - 1];
        if (sibling[at])
            waiting[depth++] = sibling[at];
        if (first_child[at])
            waiting[depth++] = first_child[at];
    }
    table_pick_rows(costs->table, order, ordered);
    free(waiting);
    free(order);
    free(sibling);
    free(first_child);
    free(positions);
}

static void arrange(struct costs *costs, size_t top, bool pruned)
{
    struct table *table = costs->table;
    size_t total = (size_t)table_find_column(table, costs->total);
    size_t count = table->row_count;
    double whole = 0;
    for (size_t row = 0; row < count; row++)
        if (!costs_key(costs, row)[0])
            whole += fmax(cell_as_number(table_row(table, row)[total]), 0);
    if (top && (pruned || count > top))
        table->rows_left_out = ROWS_UNCOUNTED;
    size_t *rows = table_order(table, total, true);
    order_depth_first(costs, rows, top && top < count ? top : count);
    free(rows);
    describe_tree(costs);
    table_set_shares(table, costs->total, whole);
    costs_add_notes(costs);
}

static bool fill_any_tree(struct table *table, struct profile *profile,
                          const struct view_request *request, tree_filler *fill_rows)
{
    size_t top = request->sort ? 0 : request->top;
    struct costs costs = {0};
    bool pruned;
    bool filled = fill_rows(&costs, table, profile, request, top, &pruned);
    if (filled)
        arrange(&costs, top, pruned);
    costs_free(&costs);
    return filled;
}

static bool fill_tree(struct table *table, struct profile *profile,
                      const struct view_request *request)
{
    return fill_any_tree(table, profile, request, tree_fill_downwards);
}

static bool fill_bottom_up(struct table *table, struct profile *profile,
                           const struct view_request *request)
{
    return fill_any_tree(table, profile, request, tree_fill_upwards);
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
    CODE_COLUMNS,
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
