/* Both trees first weigh the costs, to learn which rows are worth making, and then place them. */
#include "analysis/views/tree_rows.h"

/* Calls the layout's `place` for each cost, without a table. */
static bool survey(struct profile *profile, const struct view_request *request,
                   const struct cost_layout *layout)
{
    struct costs costs;
    struct table *unused = table_new(NULL, 0);
    bool filled = costs_fill(&costs, unused, profile, request, layout);
    costs_free(&costs);
    table_free(unused);
    return filled;
}

static int heavier_first(const void *first, const void *second)
{
    double difference = *(const double *)second - *(const double *)first;
    return (difference > 0) - (difference < 0);
}

/* The heaviest weights so far, of which `bar` is the least. */
struct contest {
    size_t top;
    double bar;
    ARRAY(double) weights;
};

static void enter_contest(struct contest *contest, const double *weights, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (weights[i] > contest->bar)
            *ARRAY_APPEND(&contest->weights) = weights[i];
        if (contest->weights.count <= (i + 1 < count ? 2 * contest->top : contest->top))
            continue;
        qsort(contest->weights.items, contest->weights.count, sizeof(double), heavier_first);
        contest->weights.count = contest->top;
        /* A profile without times is ordered by a counter, of which the weights know nothing. */
        if (contest->weights.items[0] > 0)
            contest->bar = contest->weights.items[contest->top - 1];
    }
}

/* ---- Downwards: each node has one row ---- */

struct descent {
    double *weights; /* by node: first its own, then that of its row with all below it */
    double bar;
    uint32_t *rows; /* by node, plus one; 0 until it is made */
    bool pruned;
};

static void weigh_node(struct costs *costs, const struct cost *cost)
{
    ((struct descent *)costs->layout->context)->weights[cost->node] += costs->weight;
}

static void weigh_rows(struct descent *descent, struct profile *profile, size_t top)
{
    size_t count = profile_node_count(profile);
    struct key_map keys = {.width = 2};
    uint32_t *branches = allocate(count + 1, sizeof *branches); /* by node: its key, plus one */
    double *weights = allocate(count + 1, sizeof *weights);
    for (size_t n = 1; n <= count; n++) {
        const struct node *node = profile_node(profile, n);
        branches[n] = (uint32_t)key_map_add(&keys, KEY(branches[node->parent], node->function)) + 1;
        weights[branches[n]] += descent->weights[n];
    }
    for (size_t branch = keys.count; branch > 0; branch--)
        weights[keys.keys[(branch - 1) * keys.width]] += weights[branch];
    for (size_t n = 1; n <= count; n++)
        descent->weights[n] = weights[branches[n]];
    struct contest contest = {.top = top, .bar = -1};
    enter_contest(&contest, weights + 1, keys.count);
    descent->bar = contest.bar;
    free(contest.weights.items);
    free(weights);
    free(branches);
    key_map_free(&keys);
}

static bool has_children(struct descent *descent, uint64_t node)
{
    bool kept = !node || descent->weights[node] >= descent->bar;
    descent->pruned |= !kept;
    return kept;
}

static size_t row_downwards(struct costs *costs, uint64_t *n)
{
    struct descent *descent = costs->layout->context;
    if (*n && !descent->rows[*n]) {
        const struct node *node = profile_node(costs->profile, *n);
        if (!has_children(descent, node->parent))
            return NOT_FOUND;
        size_t parent = row_downwards(costs, &(uint64_t){node->parent}) + 1;
        descent->rows[*n] = (uint32_t)costs_row(costs, KEY(parent, node->function, 0, 0)) + 1;
    }
    return (size_t)descent->rows[*n] - 1;
}

static void place_downwards(struct costs *costs, const struct cost *cost)
{
    size_t row = row_downwards(costs, &(uint64_t){cost->node});
    const struct node *node = profile_node(costs->profile, cost->node);
    if (cost->leaf || !cost->node)
        row = has_children(costs->layout->context, cost->node)
                  ? costs_row(costs, KEY(row + 1, cost->leaf, node->file + 1, node->line))
                  : NOT_FOUND;
    if (row != NOT_FOUND)
        costs_own(costs, row, cost->node);
    costs_within_path(costs, cost->node);
}

bool tree_fill_downwards(struct costs *costs, struct table *table, struct profile *profile,
                         const struct view_request *request, size_t top, bool *pruned)
{
    size_t count = profile_node_count(profile) + 1;
    struct descent descent = {.weights = allocate(count, sizeof *descent.weights),
                              .bar = -1,
                              .rows = allocate(count, sizeof *descent.rows)};
    bool filled = !top || survey(profile, request,
                                 &(struct cost_layout){.place = weigh_node, .context = &descent});
    if (top)
        weigh_rows(&descent, profile, top);
    struct cost_layout layout = {.place = place_downwards,
                                 .row_of_node = row_downwards,
                                 .context = &descent,
                                 .counts_calls = true};
    filled = filled && costs_fill(costs, table, profile, request, &layout);
    *pruned = descent.pruned;
    free(descent.weights);
    free(descent.rows);
    return filled;
}

/* ---- Upwards: reversed paths share so little that the whole tree can have millions of rows ----
 */

/* A cost on its way out to main. */
struct trail {
    uint64_t leaf; /* until it is passed */
    double weight;
    uint32_t node;
    uint32_t parent; /* the number of the last step's key, plus one */
    uint32_t steps;  /* so far */
    bool stopped;
};

struct ascent {
    ARRAY(struct trail) trails; /* empty unless the tree is pruned */
    size_t placed;
};

static struct trail trail_of(const struct cost *cost, double weight)
{
    return (struct trail){.leaf = cost->leaf, .weight = weight, .node = (uint32_t)cost->node};
}

static bool goes_on(const struct trail *trail)
{
    return !trail->stopped && (trail->node || !trail->steps);
}

static void take_step(struct profile *profile, struct trail *trail, uint64_t key[4])
{
    const struct node *node = profile_node(profile, trail->node);
    bool is_leaf = trail->leaf || !trail->node;
    memcpy(key, KEY(trail->parent, is_leaf ? trail->leaf : node->function, is_leaf, 0),
           4 * sizeof *key);
    trail->node = is_leaf ? trail->node : (uint32_t)node->parent;
    trail->leaf = 0;
    trail->steps++;
}

static void add_trail(struct costs *costs, const struct cost *cost)
{
    *ARRAY_APPEND(&((struct ascent *)costs->layout->context)->trails) =
        trail_of(cost, costs->weight);
}

/* Follows all trails one level at a time, and stops each that is no heavier than the bar: the rows
 * that set it are nearer the root, and so win a tie. */
static bool prune(struct ascent *ascent, struct profile *profile, size_t top)
{
    struct key_map keys = {.width = 3};
    ARRAY(double) weights = {0}; /* by key */
    ARRAY_EXTEND(&weights, 0);
    struct contest contest = {.top = top, .bar = -1};
    struct trail *end = ascent->trails.items + ascent->trails.count;
    bool pruned = false;
    for (size_t level = 0;; level = weights.count) {
        for (struct trail *trail = ascent->trails.items; trail < end; trail++) {
            if (trail->steps && goes_on(trail) && weights.items[trail->parent - 1] <= contest.bar)
                pruned = trail->stopped = true;
            if (!goes_on(trail))
                continue;
            uint64_t key[4];
            take_step(profile, trail, key);
            size_t number = key_map_add(&keys, key);
            *(number < weights.count ? &weights.items[number] : ARRAY_APPEND(&weights)) +=
                trail->weight;
            trail->parent = (uint32_t)number + 1;
        }
        if (weights.count == level)
            break;
        enter_contest(&contest, weights.items + level, weights.count - level);
    }
    free(contest.weights.items);
    free(weights.items);
    key_map_free(&keys);
    return pruned;
}

static void place_upwards(struct costs *costs, const struct cost *cost)
{
    struct ascent *ascent = costs->layout->context;
    uint32_t steps =
        ascent->trails.count ? ascent->trails.items[ascent->placed++].steps : UINT32_MAX;
    for (struct trail trail = trail_of(cost, 0); goes_on(&trail) && trail.steps < steps;) {
        uint64_t node = trail.node, key[4];
        take_step(costs->profile, &trail, key);
        size_t row = costs_row(costs, key);
        (trail.steps == 1 ? costs_own : costs_within)(costs, row, node);
        trail.parent = (uint32_t)row + 1;
    }
}

bool tree_fill_upwards(struct costs *costs, struct table *table, struct profile *profile,
                       const struct view_request *request, size_t top, bool *pruned)
{
    struct ascent ascent = {0};
    bool filled = !top || survey(profile, request,
                                 &(struct cost_layout){.place = add_trail, .context = &ascent});
    *pruned = top && prune(&ascent, profile, top);
    struct cost_layout layout = {.place = place_upwards, .context = &ascent, .counts_calls = true};
    filled = filled && costs_fill(costs, table, profile, request, &layout);
    free(ascent.trails.items);
    return filled;
}
