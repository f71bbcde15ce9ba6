/* The call tree as a view: from main downwards, or from each function upwards. */
#include <math.h>

#include "analysis/costs.h"

/* A cost with the nodes of its call path, innermost first. */
struct trail {
    uint64_t leaf;
    size_t first_node;
    size_t node_count;
    double weight;
    size_t followed; /* how many of its steps get rows */
    size_t end;      /* while pruning: the number of its last step's key, plus one */
};

struct tree {
    struct profile *profile;
    bool upwards;
    ARRAY(uint32_t) nodes;
    ARRAY(struct trail) trails; /* empty unless the tree was pruned */
    size_t placed;
};

/* The key of a row is its parent's number plus one, its function, and for a leaf a mark with the
 * line that calls it. */
struct step {
    uint64_t key[4];
    uint64_t node;
    bool innermost;
};

static size_t step_count(const struct trail *trail)
{
    return trail->node_count + (trail->leaf || trail->node_count == 0);
}

static struct trail add_trail(struct tree *tree, const struct cost *cost, double weight)
{
    struct trail trail = {.leaf = cost->leaf, .first_node = tree->nodes.count, .weight = weight};
    for (uint64_t n = cost->node; n; n = profile_node(tree->profile, n)->parent)
        *ARRAY_APPEND(&tree->nodes) = (uint32_t)n;
    trail.node_count = tree->nodes.count - trail.first_node;
    trail.followed = step_count(&trail);
    return trail;
}

static struct step step_at(const struct tree *tree, const struct trail *trail, size_t depth,
                           size_t parent)
{
    size_t outwards = tree->upwards ? depth : step_count(trail) - 1 - depth;
    size_t extra = step_count(trail) - trail->node_count;
    size_t index = outwards < extra ? 0 : outwards - extra;
    uint64_t n = trail->node_count ? tree->nodes.items[trail->first_node + index] : 0;
    const struct node *node = profile_node(tree->profile, n);
    if (outwards >= extra)
        return (struct step){{parent, node->function, 0, 0}, n, outwards == 0};
    if (tree->upwards)
        return (struct step){{parent, trail->leaf, 1, 0}, n, true};
    return (struct step){{parent, trail->leaf, node->file + 1, node->line}, n, true};
}

static void survey(struct costs *costs, const struct cost *cost)
{
    struct tree *tree = costs->layout->context;
    struct trail trail = add_trail(tree, cost, costs->weight);
    *ARRAY_APPEND(&tree->trails) = trail;
}

static void place(struct costs *costs, const struct cost *cost)
{
    struct tree *tree = costs->layout->context;
    bool surveyed = tree->placed < tree->trails.count;
    struct trail trail = surveyed ? tree->trails.items[tree->placed++] : add_trail(tree, cost, 0);
    size_t parent = 0;
    for (size_t depth = 0; depth < trail.followed; depth++) {
        struct step step = step_at(tree, &trail, depth, parent);
        size_t row = costs_row(costs, step.key);
        (step.innermost ? costs_own : costs_within)(costs, row, step.node);
        parent = row + 1;
    }
    if (!surveyed)
        tree->nodes.count = trail.first_node;
}

static int heavier_first(const void *first, const void *second)
{
    double difference = *(const double *)second - *(const double *)first;
    return (difference > 0) - (difference < 0);
}

/* Follows all trails one level at a time, and stops each where it can no longer reach one of the
 * `top` heaviest rows: a row is never heavier than its parent. Reversed paths share so little that
 * the whole tree can have millions of rows. Returns whether any trail was stopped. */
static bool prune(struct tree *tree, size_t top)
{
    struct key_map keys = {.width = 4};
    ARRAY(double) weights = {0}; /* by key */
    ARRAY(double) heaviest = {0};
    struct trail *end = tree->trails.items + tree->trails.count;
    bool pruned = false;
    for (size_t depth = 0, level = 0;; depth++, level = weights.count) {
        for (struct trail *trail = tree->trails.items; trail < end; trail++) {
            if (depth >= trail->followed)
                continue;
            size_t key = key_map_add(&keys, step_at(tree, trail, depth, trail->end).key);
            *(key < weights.count ? &weights.items[key] : ARRAY_APPEND(&weights)) += trail->weight;
            trail->end = key + 1;
        }
        if (weights.count == level)
            break;
        for (size_t key = level; key < weights.count; key++)
            *ARRAY_APPEND(&heaviest) = weights.items[key];
        if (heaviest.count <= top)
            continue;
        qsort(heaviest.items, heaviest.count, sizeof(double), heavier_first);
        heaviest.count = top;
        /* A profile without times is ordered by a counter, of which the weights know nothing. */
        double lightest = heaviest.items[0] > 0 ? heaviest.items[top - 1] : -1;
        for (struct trail *trail = tree->trails.items; trail < end; trail++)
            if (depth + 1 < trail->followed && weights.items[trail->end - 1] <= lightest) {
                trail->followed = depth + 1;
                pruned = true;
            }
    }
    free(heaviest.items);
    free(weights.items);
    key_map_free(&keys);
    return pruned;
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

static void arrange(struct costs *costs, size_t top, bool pruned)
{
    struct table *table = costs->table;
    double whole = 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (!costs_key(costs, row)[0])
            whole += fmax(cell_as_number(table_cell(table, row, costs->total)), 0);
    table_sort_down(table, costs->total);
    if (top && (pruned || table->row_count > top)) {
        table_keep_first(table, top);
        table->rows_left_out = ROWS_UNCOUNTED;
    }
    order_depth_first(costs);
    describe_tree(costs);
    table_set_shares(table, costs->total, whole);
    costs_add_notes(costs);
}

static bool fill_any_tree(struct table *table, struct profile *profile,
                          const struct view_request *request, bool upwards)
{
    struct tree tree = {.profile = profile, .upwards = upwards};
    size_t top = request->sort ? 0 : request->top;
    struct costs costs;
    bool filled = true;
    if (top) {
        struct cost_layout layout = {.place = survey, .context = &tree};
        struct table *unused = table_new(NULL, 0);
        filled = costs_fill(&costs, unused, profile, request, &layout);
        costs_free(&costs);
        table_free(unused);
    }
    if (filled) {
        bool pruned = top && prune(&tree, top);
        struct cost_layout layout = {.place = place, .context = &tree, .counts_calls = true};
        filled = costs_fill(&costs, table, profile, request, &layout);
        if (filled)
            arrange(&costs, top, pruned);
        costs_free(&costs);
    }
    free(tree.trails.items);
    free(tree.nodes.items);
    return filled;
}

static bool fill_tree(struct table *table, struct profile *profile,
                      const struct view_request *request)
{
    return fill_any_tree(table, profile, request, false);
}

static bool fill_bottom_up(struct table *table, struct profile *profile,
                           const struct view_request *request)
{
    return fill_any_tree(table, profile, request, true);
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
