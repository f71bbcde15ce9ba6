/* The view `threads`: what each thread of each rank did with its time. */
#include "analysis/compute/common.h"
#include "analysis/compute/metrics.h"
#include "analysis/view.h"

enum {
    JOB,
    RANK,
    THREAD,
    KIND,
    FUNCTION,
    FILE_NAME,
    LINE,
    INSTANCES,
    LIFETIME,
    CPU_TIME,
    WORK_TIME,
    MPI_TIME,
    OPENMP_WAIT_TIME,
    CPUS,
};

static const struct column columns[] = {
    {"job", UNIT_INDEX, "job"},
    {"rank", UNIT_INDEX, "rank"},
    {"thread", UNIT_INDEX, "thread"},
    {"kind", UNIT_TEXT, "kind"},
    {"function", UNIT_TEXT, "start"},
    {"file", UNIT_TEXT, NULL},
    {"line", UNIT_INDEX, NULL},
    {"instances", UNIT_COUNT, NULL},
    {"lifetime", UNIT_SECONDS, NULL},
    {"cpu_time", UNIT_SECONDS, "CPU time"},
    {"work_time", UNIT_SECONDS, "work"},
    {"mpi_time", UNIT_SECONDS, "MPI"},
    {"openmp_wait_time", UNIT_SECONDS, "OpenMP spin"},
    {"cpus", UNIT_TEXT, "CPUs"},
};

struct threads {
    struct table *table;
    struct profile *profile;
    struct key_map rows;   /* by process and thread */
    struct key_map events; /* in the order of their columns */
    bool with_openmp;
    bool *regions; /* by region cell: whether it counts */
    bool whole_run;
};

static struct cell seconds(uint64_t nanoseconds)
{
    return nanoseconds == FORMAT_UNKNOWN ? (struct cell){0} : cell_number(nanoseconds / 1e9);
}

static void add_seconds(struct cell *cell, uint64_t nanoseconds)
{
    *cell = cell_number((cell->kind ? cell->number : 0) + nanoseconds / 1e9);
}

static struct cell *cells_of(const struct threads *threads, size_t process, uint64_t thread)
{
    size_t row = key_map_find(&threads->rows, KEY(process, thread));
    return row == NOT_FOUND ? NULL : table_row(threads->table, row);
}

static void visit_threads(void *context, size_t process, size_t count, const uint32_t *numbers,
                          const void *rows)
{
    (void)numbers;
    static const char *const kinds[] = {
        [THREAD_MAIN] = "main", [THREAD_PROGRAM] = "program", [THREAD_OPENMP] = "openmp"};
    struct threads *threads = context;
    struct table *table = threads->table;
    const struct process *owner = &profile_processes(threads->profile, &(size_t){0})[process];
    for (const struct threads_row *row = rows; count > 0; count--, row++) {
        size_t index = table_row_for(table, &threads->rows, KEY(process, row->thread));
        struct cell *cells = table_row(table, index);
        cells[JOB] = cell_integer(owner->job);
        cells[RANK] = cell_integer(owner->rank);
        cells[THREAD] = cell_integer((int64_t)row->thread);
        cells[KIND] = cell_text(table, row->kind < COUNT_OF(kinds) ? kinds[row->kind] : NULL);
        if (row->kind != THREAD_OPENMP)
            put_place(table, cells + FUNCTION, threads->profile, row->start);
        if (row->instances != FORMAT_UNKNOWN)
            cells[INSTANCES] = cell_integer((int64_t)row->instances);
        cells[LIFETIME] = seconds(row->lifetime);
        cells[MPI_TIME] =
            seconds(threads->whole_run || row->mpi_time == FORMAT_UNKNOWN ? row->mpi_time : 0);
    }
}

static void visit_times(void *context, size_t process, size_t count, const uint32_t *numbers,
                        const void *rows)
{
    (void)numbers;
    struct threads *threads = context;
    for (const struct thread_times_row *row = rows; count > 0; count--, row++) {
        struct cell *cells = cells_of(threads, process, row->thread);
        if (!cells)
            continue;
        if (threads->whole_run)
            cells[CPU_TIME] = seconds(row->cpu_time);
        cells[CPUS] = cell_text(threads->table, profile_text(threads->profile, row->cpus));
    }
}

static void visit_samples(void *context, size_t process, size_t count, const uint32_t *numbers,
                          const void *rows)
{
    (void)numbers;
    const struct threads *threads = context;
    for (const struct samples_row *row = rows; count > 0; count--, row++) {
        struct cell *cells = cells_of(threads, process, row->thread);
        if (!cells || row->cpu_time == FORMAT_UNKNOWN)
            continue;
        uint64_t time = threads->regions[row->region] ? row->cpu_time : 0;
        if (!threads->whole_run)
            add_seconds(&cells[CPU_TIME], time);
        add_seconds(&cells[WORK_TIME], row->activity == ACTIVITY_WORK ? time : 0);
        if (threads->with_openmp)
            add_seconds(&cells[OPENMP_WAIT_TIME], row->activity == ACTIVITY_OPENMP_WAIT ? time : 0);
    }
}

static void visit_calls(void *context, size_t process, size_t count, const uint32_t *numbers,
                        const void *rows)
{
    (void)numbers;
    const struct threads *threads = context;
    for (const struct calls_row *row = rows; count > 0; count--, row++) {
        struct cell *cells = cells_of(threads, process, row->thread);
        if (cells && row->time != FORMAT_UNKNOWN && threads->regions[row->region] &&
            !call_starts_or_ends_mpi(profile_text(threads->profile, row->function)))
            add_seconds(&cells[MPI_TIME], row->time);
    }
}

static void add_count(struct threads *threads, size_t process, uint64_t thread, uint64_t event,
                      uint64_t count)
{
    if (!event)
        return;
    size_t column = COUNT_OF(columns) + key_map_add(&threads->events, KEY(event));
    if (column == threads->table->column_count)
        table_add_column(threads->table,
                         (struct column){profile_text(threads->profile, event), UNIT_COUNT, NULL});
    struct cell *cells = cells_of(threads, process, thread);
    if (cells && count != FORMAT_UNKNOWN)
        cells[column] = cell_integer((int64_t)(count + (uint64_t)cells[column].integer));
}

static void visit_counters(void *context, size_t process, size_t count, const uint32_t *numbers,
                           const void *rows)
{
    (void)numbers;
    for (const struct counters_row *row = rows; count > 0; count--, row++)
        add_count(context, process, row->thread, row->event, row->total);
}

static void visit_sampled_counts(void *context, size_t process, size_t count,
                                 const uint32_t *numbers, const void *rows)
{
    (void)numbers;
    struct threads *threads = context;
    for (const struct sample_counts_row *row = rows; count > 0; count--, row++)
        add_count(threads, process, row->thread, row->event,
                  threads->regions[row->region] ? row->count : 0);
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    struct threads threads = {
        .table = table,
        .profile = profile,
        .rows.width = 2,
        .events.width = 1,
        .with_openmp = selection_uses_openmp(selection),
        .regions = regions_within(profile, request->region),
        .whole_run = !request->region,
    };
    selection_scan(selection, TABLE_threads, EVERY_COLUMN, NULL, visit_threads, &threads);
    selection_scan(selection, TABLE_thread_times, EVERY_COLUMN, NULL, visit_times, &threads);
    selection_scan(selection, TABLE_samples, COLUMN_BIT(samples, cpu_time), NULL, visit_samples,
                   &threads);
    if (threads.whole_run) {
        selection_scan(selection, TABLE_counters, EVERY_COLUMN, NULL, visit_counters, &threads);
    } else {
        selection_scan(selection, TABLE_calls, COLUMN_BIT(calls, time), NULL, visit_calls,
                       &threads);
        selection_scan(selection, TABLE_sample_counts, EVERY_COLUMN, NULL, visit_sampled_counts,
                       &threads);
        table_note(table, "In a region, all but the MPI time is estimated from samples.");
    }
    counter_metrics_add(table);
    table_sort(table, THREAD, false);
    table_sort(table, RANK, false);
    table_sort(table, JOB, false);
    if (!table->row_count)
        table_absent(table, "This profile does not list its threads.");
    free(threads.regions);
    key_map_free(&threads.rows);
    key_map_free(&threads.events);
    selection_free(selection);
    return true;
}

const struct view view_threads = {
    .name = "threads",
    .description = "work, MPI and spinning time of each thread",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .text_rows = 40,
    .fill = fill,
};
