/* The views of where time goes in the code: by function, line and caller. */
#include <math.h>
#include <string.h>

#include "analysis/costs.h"

/* For views whose rows view_compute filters by name, after shares of the whole were taken. */
static bool fill_unfiltered(struct costs *costs, struct table *table, struct profile *profile,
                            const struct view_request *request, const struct cost_layout *layout)
{
    struct view_request whole = *request;
    whole.function = NULL;
    return costs_fill(costs, table, profile, &whole, layout);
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
    table_sort_down(table, costs.total);
    table_sort_down(table, costs.self);
    if (filled && !costs.sampled) {
        table->row_count = 0;
        table_absent(table, NO_SAMPLES);
    } else if (filled) {
        costs_add_notes(&costs);
    }
    costs_free(&costs);
    return filled;
}

/* A layout with a context tells lines apart. */
static size_t flat_row(struct costs *costs, uint64_t leaf, uint64_t n)
{
    bool by_line = costs->layout->context;
    const struct node *node = profile_node(costs->profile, n);
    return costs_row(costs, KEY(leaf ? leaf : node->function, leaf != 0, by_line ? node->file : 0,
                                by_line ? node->line : 0));
}

static size_t flat_row_of_node(struct costs *costs, uint64_t *node)
{
    return flat_row(costs, 0, *node);
}

static void place_flat(struct costs *costs, const struct cost *cost)
{
    costs_own(costs, flat_row(costs, cost->leaf, cost->node), cost->node);
    costs_within_path(costs, cost->node);
}

static size_t place_timer(struct costs *costs, const struct timers_row *timer)
{
    return key_map_find(&costs->keys, KEY(timer->function, 0, 0, 0));
}

static bool fill_hotspots(struct table *table, struct profile *profile,
                          const struct view_request *request)
{
    static const struct cost_layout layout = {.place = place_flat,
                                              .row_of_node = flat_row_of_node,
                                              .place_timer = place_timer,
                                              .counts_calls = true,
                                              .needs_whole_paths = true};
    return fill_flat(table, profile, request, &layout);
}

static bool fill_lines(struct table *table, struct profile *profile,
                       const struct view_request *request)
{
    struct cost_layout layout = {.place = place_flat,
                                 .row_of_node = flat_row_of_node,
                                 .context = &(bool){true},
                                 .counts_calls = true,
                                 .needs_whole_paths = true};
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
    CODE_COLUMNS,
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

/* The key is the function, and its caller's function, file and line. */
static size_t caller_row(struct costs *costs, uint64_t function, uint64_t n)
{
    const struct node *caller = profile_node(costs->profile, n);
    return costs_row(costs, KEY(function, caller->function, caller->file, caller->line));
}

static size_t caller_row_of_node(struct costs *costs, uint64_t *node)
{
    const struct node *callee = profile_node(costs->profile, *node);
    *node = callee->parent;
    return caller_row(costs, callee->function, callee->parent);
}

static void place_by_caller(struct costs *costs, const struct cost *cost)
{
    uint64_t n = cost->leaf ? cost->node : profile_node(costs->profile, cost->node)->parent;
    costs_own(costs, caller_row(costs, cost_function(costs->profile, cost), n), n);
    costs_within_path(costs, n);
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
    table_sort_down(table, costs->self);
    table_sort_down(table, costs->total);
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
    static const struct cost_layout layout = {.place = place_by_caller,
                                              .row_of_node = caller_row_of_node,
                                              .counts_calls = true,
                                              .needs_whole_paths = true};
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
    {"uncertainty", UNIT_FRACTION, "(+-)"},
    {"total_time", UNIT_SECONDS, "total (sum)"},
    SPREAD_COLUMNS,
    {"caller", UNIT_TEXT, "called by"},
    {"file", UNIT_TEXT, "at"},
    {"line", UNIT_INDEX, NULL},
    CODE_COLUMNS,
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
