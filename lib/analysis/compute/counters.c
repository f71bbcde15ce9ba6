/* The views `counters`, with a row for each event, and `rates`, with what follows from them. */
#include "analysis/compute/common.h"
#include "analysis/compute/metrics.h"
#include "analysis/view.h"
#include "format/counter_sets.h"

enum {
    EVENT,
    TOTAL,
    ESTIMATED,
    BY_ACTIVITY, /* one column for each enum activity */
    ACTIVITY_COUNT = ACTIVITY_OPENMP_WAIT + 1,
};

static const struct column counter_columns[] = {
    {"event", UNIT_TEXT, "event"},
    {"total", UNIT_COUNT, "total (sum)"},
    {"estimated", UNIT_FLAG, NULL},
    {"in_work", UNIT_COUNT, "in work"},
    {"in_mpi", UNIT_COUNT, "in MPI"},
    {"in_openmp_wait", UNIT_COUNT, "in OpenMP wait"},
    SPREAD_COLUMNS,
};

static void add_totals(struct table *table, struct selection *selection, struct key_map *events,
                       bool of_region)
{
    const struct rows *counters = selection_rows(selection, TABLE_counters);
    struct parts *parts = breakdown_parts(table, TABLE_counters);
    for (size_t n = 1; n <= counters->count; n++) {
        const struct counters_row *counter = ROW(counters, counters, n);
        if (!counters->holders[n - 1])
            continue;
        size_t row = table_row_for(table, events, KEY(counter->event));
        struct cell *cells = table_row(table, row);
        if (!cells[EVENT].kind)
            cells[EVENT] = cell_text(table, profile_text(selection->profile, counter->event));
        cells[ESTIMATED] =
            cell_integer(cells[ESTIMATED].integer || counter->estimated == 1 || of_region);
        parts_add(parts, n, row);
    }
    if (!of_region)
        breakdown_sum(table, TOTAL, parts, COLUMN_OF(counters, total));
}

static void add_sampled_counts(struct table *table, struct selection *selection,
                               const struct key_map *events, const char *region)
{
    const struct rows *counts = selection_rows(selection, TABLE_sample_counts);
    bool *within = regions_within(selection->profile, region);
    bool *sampled = allocate(table->row_count, sizeof *sampled);
    struct parts *parts[ACTIVITY_COUNT];
    for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
        parts[activity] = breakdown_parts(table, TABLE_sample_counts);
    for (size_t n = 1; n <= counts->count; n++) {
        const struct sample_counts_row *count = ROW(counts, sample_counts, n);
        size_t row = key_map_find(events, KEY(count->event));
        if (!counts->holders[n - 1] || row == NOT_FOUND || count->activity >= ACTIVITY_COUNT)
            continue;
        sampled[row] = true;
        if (within[count->region])
            parts_add(parts[count->activity], n, row);
    }
    size_t possible = selection_uses_openmp(selection) ? ACTIVITY_COUNT : ACTIVITY_OPENMP_WAIT;
    for (size_t row = 0; row < table->row_count; row++) {
        /* Samples that saw none of an event have measured 0. */
        struct cell *cells = table_row(table, row);
        for (size_t activity = 0; sampled[row] && activity < possible; activity++)
            cells[BY_ACTIVITY + activity] = cell_integer(0);
        if (sampled[row] && region)
            cells[TOTAL] = cell_integer(0);
    }
    for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++) {
        breakdown_sum(table, BY_ACTIVITY + activity, parts[activity],
                      COLUMN_OF(sample_counts, count));
        if (region)
            breakdown_sum(table, TOTAL, parts[activity], COLUMN_OF(sample_counts, count));
    }
    free(sampled);
    free(within);
}

static void add_notes(struct table *table, const struct table *counters,
                      struct selection *selection, const char *region)
{
    bool estimated = false;
    for (size_t row = 0; row < counters->row_count; row++)
        estimated |= table_row(counters, row)[ESTIMATED].integer;
    if (region)
        table_note(table, "Counts within a region are estimates from samples.");
    else if (estimated)
        table_note(table, "The CPU has too few counters for these events, so they took turns: the "
                          "counts of hardware events are estimates.");
    static const char *const features[] = {"counters", "thread counters"};
    for (size_t index = 0; index < COUNT_OF(features); index++) {
        const char *note = recorder_note(selection, features[index]);
        if (note)
            table_note(table, "Not everything was counted: %s.", note);
    }
}

/* Returns the selection, which belongs to the table, or NULL after an error. */
static struct selection *count_events(struct table *table, struct profile *profile,
                                      const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return NULL;
    breakdown_begin(table, selection);
    struct key_map events = {.width = 1};
    add_totals(table, selection, &events, request->region);
    add_sampled_counts(table, selection, &events, request->region);
    key_map_free(&events);
    if (!table->row_count)
        table_absent_for(table, selection, "counters",
                         "no counters were recorded; `rankprof run --counters general` does");
    return selection;
}

static bool fill_counters(struct table *table, struct profile *profile,
                          const struct view_request *request)
{
    struct selection *selection = count_events(table, profile, request);
    if (!selection || table->absent)
        return selection;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);
        const char *event = cell_as_text(cells[EVENT]);
        if (event && quantity_of_event(event) == QUANTITY_CPU_TIME)
            table_note(table, "%s is CPU time in nanoseconds.", event);
        if (event && !cells[TOTAL].kind && !request->region)
            table_note(table, "%s could never be read.", event);
    }
    add_notes(table, table, selection, request->region);
    return true;
}

const struct view view_counters = {
    .name = "counters",
    .description = "counts of each event, with MPI's and OpenMP's spinning apart",
    VIEW_COLUMNS(counter_columns),
    .heeds = HEEDS_RANKS,
    .spread = "total",
    .fill = fill_counters,
};

static const struct column rate_columns[] = {{"activity", UNIT_TEXT, "activity"}};

static void turn_counters(struct table *table, const struct table *counters)
{
    static const struct {
        const char *name;
        size_t column;
    } activities[] = {
        {"work", BY_ACTIVITY + ACTIVITY_WORK},
        {"mpi", BY_ACTIVITY + ACTIVITY_MPI},
        {"openmp wait", BY_ACTIVITY + ACTIVITY_OPENMP_WAIT},
        {"all", TOTAL},
    };
    for (size_t event = 0; event < counters->row_count; event++) {
        const char *name = cell_as_text(table_row(counters, event)[EVENT]);
        table_add_column(table, (struct column){name ? name : "", UNIT_COUNT, NULL});
    }
    for (size_t index = 0; index < COUNT_OF(activities); index++) {
        bool happened = false;
        for (size_t event = 0; event < counters->row_count; event++)
            happened |= cell_as_number(table_row(counters, event)[activities[index].column]) > 0;
        if (!happened)
            continue;
        struct cell *cells = table_add_row(table);
        cells[0] = cell_text(table, activities[index].name);
        for (size_t event = 0; event < counters->row_count; event++)
            cells[1 + event] = table_row(counters, event)[activities[index].column];
    }
}

static bool fill_rates(struct table *table, struct profile *profile,
                       const struct view_request *request)
{
    struct table *counters = table_new(counter_columns, COUNT_OF(counter_columns));
    struct selection *selection = count_events(counters, profile, request);
    if (selection) {
        turn_counters(table, counters);
        size_t column_count = table->column_count;
        counter_metrics_add(table);
        if (table->column_count == column_count)
            table_absent_for(table, selection, "counters",
                             "no figure follows from the events that were counted; `rankprof run "
                             "--counters general` counts some");
        else
            add_notes(table, counters, selection, request->region);
    }
    table_free(counters);
    return selection;
}

const struct view view_rates = {
    .name = "rates",
    .description = "IPC, miss ratios and other figures from the counters",
    VIEW_COLUMNS(rate_columns),
    .heeds = HEEDS_RANKS,
    .fill = fill_rates,
};
