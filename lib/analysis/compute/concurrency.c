/* The view `concurrency`: elapsed time by the number of threads that worked. */
#include <math.h>

#include "analysis/compute/common.h"
#include "analysis/compute/placement.h"
#include "analysis/view.h"

enum {
    BUSY_THREADS,
    TIME,
    SHARE,
    CORES,
};

static const struct column columns[] = {
    {"busy_threads", UNIT_INDEX, "busy threads"},
    {"time", UNIT_SECONDS, "time (sum)"},
    {"share", UNIT_FRACTION, "share"},
    {"cores", UNIT_NUMBER, "cores given"},
};

static double mean_cores(struct selection *selection)
{
    struct placement placement = placement_new(selection, NULL);
    double cores = 0, processes = 0;
    for (size_t index = 0; index < selection->count; index++) {
        cpu_set_t cpus = placement_cpus(&placement, selection->processes[index]);
        cores += CPU_COUNT(&cpus);
        processes += CPU_COUNT(&cpus) > 0;
    }
    placement_free(&placement);
    return cores / processes;
}

static double elapsed_in(struct selection *selection, const char *region)
{
    if (!region)
        return selection_elapsed(selection);
    struct process_times times = process_times_new(selection, region);
    double sum = process_times_sum(selection, times.elapsed);
    process_times_free(&times);
    return sum;
}

static void add_levels(struct table *table, struct selection *selection, const char *region)
{
    bool *within = regions_within(selection->profile, region);
    struct key_map levels = {.width = 1};
    table_row_for(table, &levels, KEY(0));
    table_row(table, 0)[BUSY_THREADS] = cell_integer(0);
    const struct rows *rows = selection_rows(selection, TABLE_concurrency);
    struct parts *parts = breakdown_parts(table, TABLE_concurrency);
    for (size_t n = 1; n <= rows->count; n++) {
        uint64_t busy = ROW(rows, concurrency, n)->busy_threads;
        if (!rows->holders[n - 1] || !within[ROW(rows, concurrency, n)->region])
            continue;
        size_t row = table_row_for(table, &levels, KEY(busy));
        table_row(table, row)[BUSY_THREADS] = cell_integer((int64_t)busy);
        parts_add(parts, n, row);
    }
    breakdown_sum(table, TIME, parts, COLUMN_OF(concurrency, time));
    key_map_free(&levels);
    free(within);
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    breakdown_begin(table, selection);
    if (!selection_has_rows(selection, TABLE_concurrency)) {
        table_absent_for(table, selection, "sampling", "no sample fell on the program's own work");
        return true;
    }
    add_levels(table, selection, request->region);

    double working = 0, work = 0;
    for (size_t row = 1; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);
        working += cell_as_number(cells[TIME]);
        work += cell_as_number(cells[TIME]) * cell_as_number(cells[BUSY_THREADS]);
    }
    double elapsed = fmax(elapsed_in(selection, request->region), working);
    double cores = mean_cores(selection);
    table_row(table, 0)[TIME] = cell_number(elapsed - working);
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        cells[SHARE] = cell_number(cell_as_number(cells[TIME]) / elapsed);
        cells[CORES] = cell_number(cores);
    }
    if (elapsed > 0)
        table_note(table,
                   "Busy threads per rank: %.2f on average. With 0, a rank is in MPI, asleep, "
                   "or waiting for a core.",
                   work / elapsed);
    table_note(table, "See also --view serial, --view openmp and --view binding.");
    return true;
}

const struct view view_concurrency = {
    .name = "concurrency",
    .description = "time by the number of threads that work at once",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .sort = "busy_threads",
    .fill = fill,
};
