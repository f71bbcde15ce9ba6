/* The views of MPI calls: by function, call path, message size and communicator. */
#include <math.h>

#include "analysis/costs.h"
#include "analysis/functions.h"
#include "analysis/text.h"

enum {
    HEEDS_CALLS = HEEDS_RANKS | HEEDS_FUNCTION | HEEDS_GROUP
};

/* Shares are of elapsed time, to which the calls that start and end MPI do not belong. They get
 * none, and so come last. The first number of each row's key is its function. */
static void finish_calls(struct costs *costs, const struct view_request *request)
{
    struct table *table = costs->table;
    struct process_times times = process_times_new(costs->selection, request->region);
    double elapsed = process_times_sum(costs->selection, times.elapsed);
    process_times_free(&times);
    /* Calls that overlap on several threads can add up to more. */
    double in_calls = 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (!call_starts_or_ends_mpi(function_name(costs->profile, costs_key(costs, row)[0])))
            in_calls += fmax(cell_as_number(table_cell(table, row, "time")), 0);
    table_set_shares(table, "time", elapsed > 0 ? fmax(elapsed, in_calls) : NAN);

    bool has_groups = table_find_column(table, "group") >= 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *function = function_name(costs->profile, costs_key(costs, row)[0]);
        table_set(table, row, "function", cell_lasting(function));
        if (has_groups)
            table_set(table, row, "group", cell_lasting(mpi_function_group(function)));
        if (call_starts_or_ends_mpi(function))
            table_set(table, row, "share", (struct cell){0});
    }
    table_sort_down(table, "time");
    if (profile_rows(costs->profile, TABLE_calls)->count == 0)
        table_absent(table, "This profile holds no MPI calls.");
}

static void place_by_function(struct costs *costs, const struct cost *cost)
{
    costs_own(costs, costs_row(costs, KEY(cost->leaf, 0, 0, 0)), cost->node);
}

static bool fill_mpi(struct table *table, struct profile *profile,
                     const struct view_request *request)
{
    static const struct cost_layout layout = {
        .place = place_by_function, .mpi_only = true, .counts_calls = true};
    struct costs costs;
    bool filled = costs_fill(&costs, table, profile, request, &layout);
    if (filled)
        finish_calls(&costs, request);
    costs_free(&costs);
    return filled;
}

static const struct column mpi_columns[] = {
    {"function", UNIT_TEXT, "function"},
    {"calls", UNIT_COUNT, "calls"},
    {"time", UNIT_SECONDS, "time (sum)"},
    {"share", UNIT_FRACTION, "of run"},
    SPREAD_COLUMNS,
    {"bytes_sent", UNIT_BYTES, "sent"},
    {"bytes_received", UNIT_BYTES, "received"},
    {"group", UNIT_TEXT, NULL},
};

const struct view view_mpi = {
    .name = "mpi",
    .description = "calls, time and bytes of each MPI function",
    VIEW_COLUMNS(mpi_columns),
    .heeds = HEEDS_CALLS,
    .sort = "share",
    .spread = "time",
    .text_rows = 40,
    .fill = fill_mpi,
};

static void place_by_site(struct costs *costs, const struct cost *cost)
{
    costs_own(costs, costs_row(costs, KEY(cost->leaf, cost->node, 0, 0)), cost->node);
}

static bool fill_sites(struct table *table, struct profile *profile,
                       const struct view_request *request)
{
    static const struct cost_layout layout = {
        .place = place_by_site, .mpi_only = true, .counts_calls = true};
    struct costs costs;
    bool filled = costs_fill(&costs, table, profile, request, &layout);
    for (size_t row = 0; filled && row < table->row_count; row++) {
        uint64_t node = costs_key(&costs, row)[1];
        const char *caller = profile_text(profile, profile_node(profile, node)->function);
        table_set(table, row, "caller", cell_lasting(caller));
        table_set(table, row, "path", node_path(table, profile, node));
        costs_set_place(&costs, row, node);
    }
    if (filled)
        finish_calls(&costs, request);
    costs_free(&costs);
    return filled;
}

static const struct column site_columns[] = {
    {"function", UNIT_TEXT, "function"},
    {"calls", UNIT_COUNT, "calls"},
    {"time", UNIT_SECONDS, NULL},
    {"share", UNIT_FRACTION, "of run"},
    SPREAD_COLUMNS,
    {"bytes_sent", UNIT_BYTES, NULL},
    {"bytes_received", UNIT_BYTES, NULL},
    {"caller", UNIT_TEXT, NULL},
    {"file", UNIT_TEXT, "where"},
    {"line", UNIT_INDEX, NULL},
    {"path", UNIT_PATH, "called from"},
};

const struct view view_sites = {
    .name = "sites",
    .description = "each call path that leads to an MPI call, with its spread over ranks",
    VIEW_COLUMNS(site_columns),
    .heeds = HEEDS_CALLS,
    .sort = "share",
    .spread = "time",
    .text_rows = 20,
    .fill = fill_sites,
};

enum {
    SIZE_FUNCTION,
    SIZE_MIN_BYTES,
    SIZE_MAX_BYTES,
    SIZE_CALLS,
    SIZE_TIME,
    SIZE_TIME_PER_CALL,
    SIZE_SHARE,
};

static const struct column size_columns[] = {
    [SIZE_FUNCTION] = {"function", UNIT_TEXT, "function"},
    [SIZE_MIN_BYTES] = {"min_bytes", UNIT_BYTES, "from"},
    [SIZE_MAX_BYTES] = {"max_bytes", UNIT_BYTES, NULL},
    [SIZE_CALLS] = {"calls", UNIT_COUNT, "calls"},
    [SIZE_TIME] = {"time", UNIT_SECONDS, "time (sum)"},
    [SIZE_TIME_PER_CALL] = {"time_per_call", UNIT_SECONDS, "per call"},
    [SIZE_SHARE] = {"share", UNIT_FRACTION, ""},
};

static void add_size_row(struct table *table, const char *function, uint64_t bin)
{
    struct cell *row = table_add_row(table);
    row[SIZE_FUNCTION] = cell_lasting(function);
    row[SIZE_MIN_BYTES] = cell_integer(bin ? INT64_C(1) << (bin - 1) : 0);
    row[SIZE_MAX_BYTES] = cell_integer((int64_t)((UINT64_C(1) << bin) - 1));
}

static void sum_sizes(struct table *table, struct selection *selection, const bool *wanted)
{
    const struct rows *calls = profile_rows(selection->profile, TABLE_calls);
    const struct rows *sizes = selection_rows(selection, TABLE_sizes);
    struct parts *parts = breakdown_parts(table, TABLE_sizes);
    struct key_map keys = {.width = 2};
    for (size_t n = 1; n <= sizes->count; n++) {
        const struct sizes_row *size = ROW(sizes, sizes, n);
        if (!sizes->holders[n - 1] || !size->call || !wanted[size->call] || size->bin > 63)
            continue;
        uint64_t function = ROW(calls, calls, size->call)->function;
        size_t row = key_map_add(&keys, KEY(function, size->bin));
        if (row == table->row_count)
            add_size_row(table, function_name(selection->profile, function), size->bin);
        parts_add(parts, n, row);
    }
    key_map_free(&keys);
    breakdown_sum(table, SIZE_CALLS, parts, COLUMN_OF(sizes, calls));
    breakdown_sum(table, SIZE_TIME, parts, COLUMN_OF(sizes, time));
}

static bool fill_sizes(struct table *table, struct profile *profile,
                       const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    breakdown_begin(table, selection);
    bool *wanted = calls_requested(profile, request);
    if (!wanted)
        return false;
    sum_sizes(table, selection, wanted);
    free(wanted);

    table_set_shares(table, "time", 0);
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        cells[SIZE_TIME_PER_CALL] = cell_quotient(cells[SIZE_TIME], cells[SIZE_CALLS]);
    }
    if (request->top && request->top < table->row_count && !request->sort) {
        table_sort(table, SIZE_TIME, true);
        table_keep_first(table, request->top);
    }
    table_sort(table, SIZE_MIN_BYTES, false);
    if (profile_rows(profile, TABLE_sizes)->count == 0)
        table_absent(table, "This profile holds no message sizes.");
    else if (request->for_text)
        table_note(table, "A row holds the sizes from its own up to just under twice that.");
    return true;
}

const struct view view_sizes = {
    .name = "sizes",
    .description = "calls and time of each MPI function by message size",
    VIEW_COLUMNS(size_columns),
    .heeds = HEEDS_CALLS,
    .sort = "function",
    .text_rows = 40,
    .fill = fill_sizes,
};

static void place_by_communicator(struct costs *costs, const struct cost *cost)
{
    if (cost->communicator)
        costs_own(costs, costs_row(costs, KEY(cost->communicator, 0, 0, 0)), cost->node);
}

static void describe_communicator(struct costs *costs, size_t row,
                                  const struct communicators_row *communicator)
{
    struct table *table = costs->table;
    struct profile *profile = costs->profile;
    const struct node *node = profile_node(profile, communicator->frame);
    const char *caller = profile_text(profile, node->function);
    struct short_text place = text_place(profile_text(profile, node->file), (int64_t)node->line);
    table_set(table, row, "name", cell_lasting(profile_text(profile, communicator->name)));
    table_set(table, row, "size", cell_known(communicator->size));
    table_set(table, row, "constructor",
              cell_lasting(profile_text(profile, communicator->constructor)));
    table_set(table, row, "created_at", cell_text(table, node->file ? place.text : caller));
    table_set(table, row, "caller", cell_lasting(caller));
    costs_set_place(costs, row, communicator->frame);
    if (table_cell(table, row, "calls").kind == CELL_ABSENT) {
        table_set(table, row, "calls", cell_integer(0));
        table_set(table, row, "time", cell_number(0));
        table_set(table, row, "bytes_sent", cell_integer(0));
        table_set(table, row, "bytes_received", cell_integer(0));
    }
}

static bool fill_communicators(struct table *table, struct profile *profile,
                               const struct view_request *request)
{
    static const struct cost_layout layout = {
        .place = place_by_communicator, .mpi_only = true, .counts_calls = true};
    struct costs costs;
    bool filled = costs_fill(&costs, table, profile, request, &layout);
    if (filled) {
        const struct rows *rows = selection_rows(costs.selection, TABLE_communicators);
        bool narrowed = request->region || request->function || request->group;
        for (size_t n = 1; !narrowed && n <= rows->count; n++)
            if (rows->holders[n - 1])
                costs_row(&costs, KEY(n, 0, 0, 0));
        for (size_t row = 0; row < table->row_count; row++)
            describe_communicator(&costs, row, ROW(rows, communicators, costs_key(&costs, row)[0]));
        if (rows->count == 0)
            table_absent(table, "This profile holds no communicators.");
    }
    costs_free(&costs);
    return filled;
}

static const struct column communicator_columns[] = {
    {"name", UNIT_TEXT, "name"},
    {"size", UNIT_COUNT, "size"},
    {"calls", UNIT_COUNT, "calls"},
    {"time", UNIT_SECONDS, "time (sum)"},
    {"bytes_sent", UNIT_BYTES, "sent"},
    {"bytes_received", UNIT_BYTES, NULL},
    {"constructor", UNIT_TEXT, "made by"},
    {"created_at", UNIT_TEXT, "at"},
    {"caller", UNIT_TEXT, NULL},
    {"file", UNIT_TEXT, NULL},
    {"line", UNIT_INDEX, NULL},
};

const struct view view_communicators = {
    .name = "communicators",
    .description = "calls and time on each communicator, and where it was made",
    VIEW_COLUMNS(communicator_columns),
    .heeds = HEEDS_CALLS,
    .sort = "time",
    .text_rows = 30,
    .fill = fill_communicators,
};
