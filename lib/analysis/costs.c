/* Walks the calls, samples and counter increments of a selection for a view. */
#include "analysis/costs.h"

#include <math.h>
#include <string.h>

#include "analysis/compute/metrics.h"
#include "analysis/costs_state.h"
#include "analysis/text.h"
#include "analysis/warnings.h"

static struct source source_new(struct table *table, enum table_id id)
{
    return (struct source){breakdown_parts(table, id), breakdown_parts(table, id)};
}

static void place(struct costs *costs, const struct cost *cost, struct source source, size_t number,
                  uint64_t nanoseconds)
{
    struct costs_state *state = costs->state;
    bool in_mpi = cost->leaf && cost->leaf != OPENMP_LEAF;
    bool fits = costs->layout->mpi_only
                    ? in_mpi
                    : !in_mpi || !call_starts_or_ends_mpi(profile_text(costs->profile, cost->leaf));
    if (!fits || !cost_filter_keeps(&costs->filter, cost))
        return;
    state->serial++;
    state->source = source;
    state->source_row = number;
    state->in_leaf = cost->leaf;
    costs->weight = nanoseconds == FORMAT_UNKNOWN ? 0 : (double)nanoseconds;
    costs->layout->place(costs, cost);
}

/* Rows of samples and of sample_counts begin with the same keys. */
static struct cost cost_of_sample(struct profile *profile, const struct rows *rows, size_t number)
{
    _Static_assert(COLUMN_OF(samples, activity) == COLUMN_OF(sample_counts, activity), "same keys");
    struct samples_row row;
    memcpy(&row, rows->cells + (number - 1) * rows->width, offsetof(struct samples_row, samples));
    struct cost cost = {row.frame, row.function, row.region, row.thread, 0, rows->jobs[number - 1]};
    if (row.activity == ACTIVITY_OPENMP_WAIT) {
        /* The frame is the runtime's outermost; the waiting belongs to the code that entered it. */
        cost.node = profile_node(profile, row.frame)->parent;
        cost.leaf = OPENMP_LEAF;
    }
    return cost;
}

static struct source place_calls(struct costs *costs)
{
    struct source source = source_new(costs->table, TABLE_calls);
    const struct rows *calls = selection_rows(costs->selection, TABLE_calls);
    for (size_t n = 1; n <= calls->count; n++) {
        struct cost cost = cost_of_call(calls, n);
        if (calls->holders[n - 1])
            place(costs, &cost, source, n, ROW(calls, calls, n)->time);
    }
    return source;
}

static struct source place_samples(struct costs *costs)
{
    struct source source = source_new(costs->table, TABLE_samples);
    if (costs->layout->mpi_only)
        return source;
    const struct rows *samples = selection_rows(costs->selection, TABLE_samples);
    for (size_t n = 1; n <= samples->count; n++) {
        if (!samples->holders[n - 1])
            continue;
        costs->sampled = true;
        struct cost cost = cost_of_sample(costs->profile, samples, n);
        const struct samples_row *row = ROW(samples, samples, n);
        if (row->activity == ACTIVITY_MPI || row->cpu_time == FORMAT_UNKNOWN)
            continue;
        place(costs, &cost, source, n, row->cpu_time);
        const struct node *root = profile_node(costs->profile, row->frame);
        while (root->parent)
            root = profile_node(costs->profile, root->parent);
        costs->state->sampled_time += (double)row->cpu_time;
        costs->state->incomplete_time += root->kind == FRAME_INCOMPLETE ? (double)row->cpu_time : 0;
    }
    return source;
}

static bool is_counted(const struct rows *counts, size_t number)
{
    return counts->holders[number - 1] && ROW(counts, sample_counts, number)->event;
}

/* Returns the index of a new column for an event, or -1 if the table has one of that name. */
static int add_event_column(struct table *table, const char *prefix, const char *event)
{
    char *name = format_text("%s%s", prefix, event);
    int column = table_find_column(table, name) < 0
                     ? (int)table_add_column(table, (struct column){name, UNIT_COUNT, NULL})
                     : -1;
    free(name);
    return column;
}

/* A column is cheap to add while the table has no rows. */
static void add_events(struct costs *costs)
{
    struct costs_state *state = costs->state;
    struct table *table = costs->table;
    bool inclusive = table_find_column(table, "total_time") >= 0;
    const struct rows *counts = selection_rows(costs->selection, TABLE_sample_counts);
    for (size_t n = 1; n <= counts->count; n++) {
        uint64_t text = ROW(counts, sample_counts, n)->event;
        if (!is_counted(counts, n) || key_map_add(&state->event_texts, &text) < state->events.count)
            continue;
        struct event *event = ARRAY_APPEND(&state->events);
        const char *name = profile_text(costs->profile, text);
        event->source = source_new(table, TABLE_sample_counts);
        event->own_column = add_event_column(table, "", name);
        event->total_column = inclusive ? add_event_column(table, "total_", name) : -1;
        costs->sampled = true;
    }
}

static void place_counts(struct costs *costs)
{
    struct costs_state *state = costs->state;
    const struct rows *counts = selection_rows(costs->selection, TABLE_sample_counts);
    for (size_t n = 1; n <= counts->count; n++) {
        if (!is_counted(counts, n))
            continue;
        size_t event = key_map_find(&state->event_texts, &ROW(counts, sample_counts, n)->event);
        struct cost cost = cost_of_sample(costs->profile, counts, n);
        place(costs, &cost, state->events.items[event].source, n, 0);
    }
}

static void sum(struct table *table, const char *name, const struct parts *parts, size_t column)
{
    int index = table_find_column(table, name);
    if (index >= 0)
        breakdown_sum(table, (size_t)index, parts, column);
}

/* For a quantity that was measured, but that some rows had none of. */
static void zero_absent(struct table *table, const char *name)
{
    int index = table_find_column(table, name);
    for (size_t row = 0; index >= 0 && row < table->row_count; row++)
        if (table_row(table, row)[index].kind == CELL_ABSENT)
            table_row(table, row)[index] = cell_integer(0);
}

/* Without times, text shows the counters, and the first one orders the rows. */
static void lead_with_column(struct costs *costs, struct column *column, bool total, bool first)
{
    if (!total || first)
        column->heading = column->name;
    if (first)
        *(total ? &costs->total : &costs->self) = column->name;
}

static void sum_events(struct costs *costs)
{
    struct table *table = costs->table;
    bool leads = costs->state->sampled_time == 0 && table_find_column(table, "total_time") >= 0;
    for (size_t i = 0; i < costs->state->events.count; i++) {
        const struct event *event = &costs->state->events.items[i];
        for (int total = 0; total <= 1; total++) {
            int column = total ? event->total_column : event->own_column;
            if (column < 0)
                continue;
            breakdown_sum(table, (size_t)column, total ? event->source.within : event->source.own,
                          COLUMN_OF(sample_counts, count));
            if (!total || !costs->state->without_totals)
                zero_absent(table, table->columns[column].name);
            if (leads)
                lead_with_column(costs, &table->columns[column], total, i == 0);
        }
    }
}

/* The number of samples in a row is close to Poisson-distributed, which gives a 95 % interval. MPI
 * calls are timed exactly, so they only widen the base. */
static void sum_times(struct costs *costs, struct source calls, struct source samples)
{
    struct table *table = costs->table;
    sum(table, "samples", samples.own, COLUMN_OF(samples, samples));
    sum(table, "total_samples", samples.within, COLUMN_OF(samples, samples));
    sum(table, "self_time", samples.own, COLUMN_OF(samples, cpu_time));
    sum(table, "total_time", samples.within, COLUMN_OF(samples, cpu_time));

    bool of_self = table_find_column(table, "self_time") < table_find_column(table, "total_time");
    int counts = table_find_column(table, of_self ? "samples" : "total_samples");
    int times = table_find_column(table, of_self ? "self_time" : "total_time");
    int uncertainty = table_find_column(table, "uncertainty");
    size_t rows = counts < 0 || times < 0 || uncertainty < 0 ? 0 : table->row_count;
    double *errors = allocate(rows, sizeof *errors);
    for (size_t row = 0; row < rows; row++) {
        const struct cell *cells = table_row(table, row);
        double count = cell_as_number(cells[counts]);
        errors[row] =
            isnan(count) ? NAN : cell_as_number(cells[times]) * fmin(1, 1.96 / sqrt(count));
    }
    sum(table, "self_time", calls.own, COLUMN_OF(calls, time));
    sum(table, "total_time", calls.within, COLUMN_OF(calls, time));
    for (size_t row = 0; row < rows; row++) {
        struct cell *cells = table_row(table, row);
        cells[uncertainty] = cell_number(errors[row] / cell_as_number(cells[times]));
    }
    free(errors);
    if (costs->state->sampled_time > 0)
        zero_absent(table, "self_time");
}

/* An import's timers give the calls of its functions, and their totals where paths cannot. */
static void sum_timers(struct costs *costs)
{
    struct table *table = costs->table;
    const struct rows *timers = selection_rows(costs->selection, TABLE_timers);
    struct key_map events = {.width = 1};
    ARRAY(struct parts *) parts = {0};
    for (size_t n = 1; n <= timers->count; n++) {
        const struct timers_row *timer = ROW(timers, timers, n);
        size_t row = timers->holders[n - 1] ? costs->layout->place_timer(costs, timer) : NOT_FOUND;
        if (row == NOT_FOUND)
            continue;
        size_t event = key_map_add(&events, KEY(timer->event));
        struct parts **own = event < parts.count ? &parts.items[event] : ARRAY_APPEND(&parts);
        if (!*own)
            *own = breakdown_parts(table, TABLE_timers);
        parts_add(*own, n, row);
    }
    if (parts.count > 0)
        sum(table, "calls", parts.items[0], COLUMN_OF(timers, calls));
    for (size_t i = 0; costs->state->without_totals && i < parts.count; i++) {
        char *name = format_text(
            "total_%s", events.keys[i] ? profile_text(costs->profile, events.keys[i]) : "time");
        sum(table, name, parts.items[i], COLUMN_OF(timers, inclusive));
        free(name);
    }
    free(parts.items);
    key_map_free(&events);
}

bool costs_fill(struct costs *costs, struct table *table, struct profile *profile,
                const struct view_request *request, const struct cost_layout *layout)
{
    *costs = (struct costs){.layout = layout,
                            .table = table,
                            .profile = profile,
                            .selection = request_selection(profile, request),
                            .partial_paths = profile_attribute(profile, "import", "call_paths"),
                            .self = "self_time",
                            .total = "total_time",
                            .keys.width = 4,
                            .state = allocate(1, sizeof *costs->state)};
    *costs->state = (struct costs_state){.other_lines.width = 3, .event_texts.width = 1};
    costs->state->without_totals = costs->partial_paths && layout->needs_whole_paths;
    if (!costs->selection)
        return false;
    breakdown_begin(table, costs->selection);
    if (!cost_filter_start(&costs->filter, profile, request))
        return false;

    add_events(costs);
    struct source calls = place_calls(costs);
    struct source samples = place_samples(costs);
    place_counts(costs);
    if (layout->counts_calls) {
        sum(table, "calls", calls.own, COLUMN_OF(calls, calls));
        sum(table, "time", calls.own, COLUMN_OF(calls, time));
    }
    sum(table, "bytes_sent", calls.own, COLUMN_OF(calls, bytes_sent));
    sum(table, "bytes_received", calls.own, COLUMN_OF(calls, bytes_received));
    if (!costs->state->without_totals) {
        sum(table, "mpi_time", calls.within, COLUMN_OF(calls, time));
        if (costs->state->sampled_time > 0 || !profile_importer(profile))
            zero_absent(table, "mpi_time");
    }
    sum_times(costs, calls, samples);
    sum_events(costs);
    /* A flat timer cannot tell its callers apart. */
    if (layout->place_timer && costs->filter.callers.count == 0)
        sum_timers(costs);
    size_t plain_columns = table->column_count;
    counter_metrics_add(table);
    /* What the counters say of MPI's spinning is seldom worth a column of text. */
    if (layout->mpi_only)
        table_hide_from(table, plain_columns);
    return true;
}

void costs_add_notes(struct costs *costs)
{
    const char *importer = profile_importer(costs->profile);
    double incomplete = costs->state->incomplete_time / costs->state->sampled_time;
    if (!costs->sampled)
        table_note(costs->table, "Only MPI calls are counted.%s", importer ? "" : " " NO_SAMPLES);
    if (costs->partial_paths && !costs->state->without_totals)
        table_note(costs->table,
                   "%s kept only the ends of call paths, so totals are too low. "
                   "--view timers has its own.",
                   importer ? importer : "The importer");
    note_multiplexing(costs->table, costs->selection);
    if (incomplete >= 0.0005)
        table_note(costs->table,
                   "%s of the sampled time has a call path that could not be followed "
                   "to its start, and is missing from its callers' totals.",
                   text_quantity(incomplete, UNIT_FRACTION).text);
}

void costs_free(struct costs *costs)
{
    struct costs_state *state = costs->state;
    if (!state)
        return;
    cost_filter_free(&costs->filter);
    key_map_free(&costs->keys);
    key_map_free(&state->other_lines);
    free(state->other_line_states.items);
    free(state->links);
    key_map_free(&state->event_texts);
    free(state->rows.items);
    free(state->line_states.items);
    free(state->events.items);
    free(state);
}
