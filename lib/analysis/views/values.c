/* The values of chosen functions on each rank or thread, and histograms over ranks. */
#include "analysis/values.h"

#include <math.h>
#include <string.h>

#include "analysis/compute/metrics.h"
#include "analysis/costs.h"
#include "analysis/metric.h"
#include "analysis/text.h"

enum {
    HEEDS_VALUES = HEEDS_RANKS | HEEDS_FUNCTION | HEEDS_GROUP,
    HISTOGRAM_BINS = 10,
};

/* clang-format off */
#define VALUE_COLUMNS                                 \
    {"total_time", UNIT_SECONDS, "total"},            \
    {"self_time", UNIT_SECONDS, "self"},              \
    {"mpi_time", UNIT_SECONDS, "in MPI"},             \
    {"calls", UNIT_COUNT, "calls"},                   \
    {"bytes_sent", UNIT_BYTES, "sent"},               \
    {"bytes_received", UNIT_BYTES, "received"},       \
    {"samples", UNIT_COUNT, NULL}
/* clang-format on */

static void place_with_key(struct costs *costs, const struct cost *cost, uint64_t key)
{
    bool own = cost_filter_names(&costs->filter, cost_function(costs->profile, cost));
    (own ? costs_own : costs_within)(costs, costs_row(costs, KEY(key, 0, 0, 0)), cost->node);
}

static void place_together(struct costs *costs, const struct cost *cost)
{
    place_with_key(costs, cost, 0);
}

static void place_by_thread(struct costs *costs, const struct cost *cost)
{
    place_with_key(costs, cost, cost->thread);
}

static size_t place_timer(struct costs *costs, const struct timers_row *timer)
{
    bool by_thread = table_find_column(costs->table, "thread") >= 0;
    if (!cost_filter_names(&costs->filter, timer->function) ||
        strncmp(function_name(costs->profile, timer->function), "MPI_", 4) == 0)
        return NOT_FOUND;
    return key_map_find(&costs->keys, KEY(by_thread ? timer->thread : 0, 0, 0, 0));
}

/* The column of `table` that takes a column of `sums`, added if need be. */
static size_t matching_column(struct table *table, const struct table *sums, size_t column)
{
    int index = table_find_column(table, sums->columns[column].name);
    return index >= 0 ? (size_t)index : table_add_column(table, sums->columns[column]);
}

static struct cell value_cell(double value, enum unit unit)
{
    return unit == UNIT_SECONDS ? cell_number(value) : cell_rounded(value);
}

/* Copies the first `count` columns of the one row of `sums` to the rows of the chosen processes. */
static void copy_by_process(struct table *table, const struct selection *selection,
                            const struct table *sums, size_t count)
{
    for (size_t column = 0; sums->row_count > 0 && column < count; column++) {
        if (!breakdown_covers(sums, column))
            continue;
        size_t target = matching_column(table, sums, column);
        double *values = breakdown_values(sums, column, &(size_t){0}, 1);
        for (size_t row = 0; row < table->row_count; row++)
            table_row(table, row)[target] =
                value_cell(values[selection->processes[row]], sums->columns[column].unit);
        free(values);
    }
}

bool values_add_to_processes(struct table *table, struct selection *selection,
                             const struct view_request *request)
{
    static const struct column columns[] = {
        {"calls", UNIT_COUNT, NULL},
        {"bytes_sent", UNIT_BYTES, NULL},
        {"bytes_received", UNIT_BYTES, NULL},
    };
    static const struct cost_layout layout = {.place = place_together, .counts_calls = true};
    struct table *sums = table_new(columns, COUNT_OF(columns));
    struct costs costs;
    bool filled = costs_fill(&costs, sums, selection->profile, request, &layout);
    if (filled)
        copy_by_process(table, selection, sums,
                        request->region ? sums->column_count : COUNT_OF(columns));
    costs_free(&costs);
    table_free(sums);
    return filled;
}

static void add_process_row(struct table *table, struct profile *profile, size_t index)
{
    const struct process *process = profile_processes(profile, &(size_t){0}) + index;
    struct cell *row = table_add_row(table);
    row[0] = cell_integer(process->job);
    row[1] = cell_integer(process->rank);
    if (process->row)
        row[2] = cell_lasting(profile_text(profile, process->row->host));
}

/* Adds a row for each thread that has any time, in order of process and thread. */
static void copy_by_thread(struct table *table, struct costs *costs)
{
    struct table *sums = costs->table;
    size_t threads = sums->row_count;
    size_t *rows = allocate(threads, sizeof *rows);
    for (size_t row = 0; row < threads; row++) {
        table_set(sums, row, "thread", cell_known(costs_key(costs, row)[0]));
        rows[row] = row;
    }
    table_sort(sums, (size_t)table_find_column(sums, "thread"), false);

    size_t process_count;
    profile_processes(costs->profile, &process_count);
    ARRAY(size_t) places = {0}; /* of each row's values */
    double *times =
        breakdown_values(sums, (size_t)table_find_column(sums, costs->total), rows, threads);
    for (size_t p = 0; p < process_count; p++)
        for (size_t thread = 0; thread < threads; thread++)
            if (times[thread * process_count + p] > 0) {
                *ARRAY_APPEND(&places) = thread * process_count + p;
                add_process_row(table, costs->profile, p);
                table_set(table, table->row_count - 1, "thread",
                          table_cell(sums, thread, "thread"));
            }
    free(times);

    for (size_t column = 0; column < sums->column_count; column++) {
        if (!breakdown_covers(sums, column))
            continue;
        size_t target = matching_column(table, sums, column);
        double *values = breakdown_values(sums, column, rows, threads);
        for (size_t row = 0; row < places.count; row++)
            table_row(table, row)[target] =
                value_cell(values[places.items[row]], sums->columns[column].unit);
        free(values);
    }
    free(places.items);
    free(rows);
}

static bool fill_values(struct table *table, struct profile *profile,
                        const struct view_request *request)
{
    bool by_thread = table_find_column(table, "thread") >= 0;
    struct cost_layout layout = {.place = by_thread ? place_by_thread : place_together,
                                 .place_timer = request->function ? place_timer : NULL,
                                 .counts_calls = true,
                                 .needs_whole_paths = request->function};
    struct table *sums = table_new(table->columns, table->column_count);
    struct costs costs;
    bool filled = costs_fill(&costs, sums, profile, request, &layout);
    if (filled && by_thread) {
        copy_by_thread(table, &costs);
    } else if (filled) {
        for (size_t i = 0; i < costs.selection->count; i++)
            add_process_row(table, profile, costs.selection->processes[i]);
        copy_by_process(table, costs.selection, sums, sums->column_count);
    }
    counter_metrics_add(table);
    costs.table = table;
    if (filled && (request->function || !costs.partial_paths))
        costs_add_notes(&costs);
    costs_free(&costs);
    table_free(sums);
    return filled;
}

static const struct column process_columns[] = {
    {"job", UNIT_INDEX, "job"},
    {"rank", UNIT_INDEX, "rank"},
    {"host", UNIT_TEXT, "host"},
    VALUE_COLUMNS,
};

const struct view view_values = {
    .name = "values",
    .description = "time, calls and counters of --function or --group on each rank",
    VIEW_COLUMNS(process_columns),
    .heeds = HEEDS_VALUES,
    .text_rows = 32,
    .fill = fill_values,
};

static const struct column thread_columns[] = {
    {"job", UNIT_INDEX, "job"},
    {"rank", UNIT_INDEX, "rank"},
    {"host", UNIT_TEXT, NULL},
    {"thread", UNIT_INDEX, "thread"},
    VALUE_COLUMNS,
};

const struct view view_thread_values = {
    .name = "thread-values",
    .description = "time, calls and counters of --function or --group on each thread",
    VIEW_COLUMNS(thread_columns),
    .heeds = HEEDS_VALUES,
    .text_rows = 32,
    .fill = fill_values,
};

struct histogram histogram_of(const double *values, size_t count, size_t bins)
{
    struct histogram histogram = {.min = NAN, .max = NAN};
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        histogram.min = fmin(histogram.min, values[i]);
        histogram.max = fmax(histogram.max, values[i]);
        double step = values[i] - histogram.mean;
        histogram.mean += step / (double)++histogram.count;
        squares += step * (values[i] - histogram.mean);
    }
    histogram.deviation = sqrt(squares / (double)histogram.count);
    histogram.bins = histogram.max > histogram.min ? bins : histogram.count > 0;
    return histogram;
}

size_t histogram_bin(const struct histogram *histogram, double value)
{
    double position = (value - histogram->min) / (histogram->max - histogram->min);
    return (size_t)fmin(position * (double)histogram->bins, (double)histogram->bins - 1);
}

static void add_bin(struct table *table, const struct histogram *histogram, size_t bin,
                    const struct table *source, const double *values)
{
    ARRAY(uint32_t) ranks = {0};
    int64_t job = -1;
    bool one_job = true;
    for (size_t row = 0; row < source->row_count; row++) {
        if (isnan(values[row]) || histogram_bin(histogram, values[row]) != bin)
            continue;
        one_job &= job < 0 || job == table_row(source, row)[0].integer;
        job = table_row(source, row)[0].integer;
        *ARRAY_APPEND(&ranks) = (uint32_t)table_row(source, row)[1].integer;
    }
    double width = (histogram->max - histogram->min) / (double)histogram->bins;
    table_add_row(table);
    table_set(table, bin, "low", cell_number(histogram->min + width * (double)bin));
    table_set(table, bin, "high", cell_number(histogram->min + width * (double)(bin + 1)));
    table_set(table, bin, "ranks", cell_known(ranks.count));
    if (one_job && job >= 0) {
        table_set(table, bin, "job", cell_integer(job));
        table_set(table, bin, "rank_list", cell_ranks(table, ranks.items, ranks.count));
    }
    free(ranks.items);
}

static void add_bins(struct table *table, const struct table *source, size_t column)
{
    double *values = allocate(source->row_count, sizeof *values);
    for (size_t row = 0; row < source->row_count; row++)
        values[row] = cell_as_number(table_row(source, row)[column]);
    struct histogram histogram = histogram_of(values, source->row_count, HISTOGRAM_BINS);
    for (size_t bin = 0; bin < histogram.bins; bin++)
        add_bin(table, &histogram, bin, source, values);
    free(values);
    table_set_shares(table, "ranks", 0);

    const char *name = source->columns[column].name;
    enum unit unit = source->columns[column].unit;
    table->columns[0].unit = table->columns[1].unit = unit == UNIT_INDEX ? UNIT_NUMBER : unit;
    if (histogram.count == 0)
        table_absent(table, "No rank has a number for %s.", name);
    else
        table_note(
            table, "%s on %s rank%s: mean %s, deviation %s, minimum %s, maximum %s.", name,
            text_quantity(histogram.count, UNIT_COUNT).text, histogram.count > 1 ? "s" : "",
            text_quantity(histogram.mean, unit).text, text_quantity(histogram.deviation, unit).text,
            text_quantity(histogram.min, unit).text, text_quantity(histogram.max, unit).text);
}

/* The values are a column of the values view, or of the ranks view if no code was named. */
static bool fill_histogram(struct table *table, struct profile *profile,
                           const struct view_request *request)
{
    bool of_code = request->function || request->group;
    struct view_request filters = view_request_filters(request);
    struct table *source = view_compute(view_find(of_code ? "values" : "ranks"), profile, &filters);
    if (!source)
        return false;
    int column = table_find_column(source, of_code ? "total_time" : "compute_time");
    for (size_t i = 0; column >= 0 && i < request->metric_count; i++)
        column = metric_add(source, request->metrics[i]);
    if (column >= 0 && request->quantity)
        column = table_require_column(source, request->quantity);
    if (column >= 0)
        add_bins(table, source, (size_t)column);
    table_free(source);
    return column >= 0;
}

static const struct column histogram_columns[] = {
    {"low", UNIT_SECONDS, "from"}, {"high", UNIT_SECONDS, "to"}, {"ranks", UNIT_COUNT, "ranks"},
    {"share", UNIT_FRACTION, ""},  {"job", UNIT_INDEX, "job"},   {"rank_list", UNIT_RANKS, "which"},
};

const struct view view_histogram = {
    .name = "histogram",
    .description = "how a quantity (--of or --metric) of --function, --group or the whole "
                   "process is distributed over ranks",
    VIEW_COLUMNS(histogram_columns),
    .heeds = HEEDS_VALUES | HEEDS_QUANTITY | HEEDS_METRICS,
    .fill = fill_histogram,
};
