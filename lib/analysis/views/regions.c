/* The regions view: the phases that the program marked. */
#include <math.h>

#include "analysis/costs.h"

/* The key is a region. It owns what happened in the regions nested in it. */
static void place_in_regions(struct costs *costs, const struct cost *cost)
{
    const struct rows *regions = profile_rows(costs->profile, TABLE_regions);
    for (uint64_t region = cost->region; region && costs->filter.regions[region];
         region = ROW(regions, regions, region)->parent)
        costs_own(costs, costs_row(costs, KEY(region, 0, 0, 0)), cost->node);
}

static void add_visits(struct costs *costs)
{
    struct table *table = costs->table;
    const struct rows *visits = selection_rows(costs->selection, TABLE_region_times);
    struct parts *parts = breakdown_parts(table, TABLE_region_times);
    for (size_t n = 1; n <= visits->count; n++) {
        uint64_t region = ROW(visits, region_times, n)->region;
        if (visits->holders[n - 1] && region && costs->filter.regions[region])
            parts_add(parts, n, costs_row(costs, KEY(region, 0, 0, 0)));
    }
    breakdown_sum(table, (size_t)table_find_column(table, "calls"), parts,
                  COLUMN_OF(region_times, calls));
    breakdown_sum(table, (size_t)table_find_column(table, "time"), parts,
                  COLUMN_OF(region_times, time));
}

static bool calls_overlap(const struct selection *selection)
{
    const struct process *processes = profile_processes(selection->profile, &(size_t){0});
    for (size_t i = 0; i < selection->count; i++) {
        const struct process_row *row = processes[selection->processes[i]].row;
        if (row && row->concurrent_calls == 1)
            return true;
    }
    return false;
}

/* Where threads are in MPI at the same time, their sum is not the rank's MPI time. */
static double overlapping_mpi_time(struct selection *selection, const char *path)
{
    struct process_times times = process_times_new(selection, path);
    double sum = process_times_sum(selection, times.mpi_time);
    process_times_free(&times);
    return sum;
}

static void describe_region(struct costs *costs, size_t row, bool overlap)
{
    struct table *table = costs->table;
    const struct rows *regions = profile_rows(costs->profile, TABLE_regions);
    uint64_t region = costs_key(costs, row)[0];
    const char *name = profile_text(costs->profile, ROW(regions, regions, region)->name);
    char *path = region_path(costs->profile, region);
    table_set(table, row, "region", cell_text(table, name));
    table_set(table, row, "region_path", cell_text(table, path + 1));
    double mpi_time = overlap ? overlapping_mpi_time(costs->selection, path)
                              : fmax(cell_as_number(table_cell(table, row, "mpi_time")), 0);
    free(path);
    table_set(table, row, "mpi_time",
              cell_number(fmin(mpi_time, cell_as_number(table_cell(table, row, "time")))));
    table_set(table, row, "mpi_fraction",
              cell_quotient(table_cell(table, row, "mpi_time"), table_cell(table, row, "time")));
}

static bool fill_regions(struct table *table, struct profile *profile,
                         const struct view_request *request)
{
    static const struct cost_layout layout = {.place = place_in_regions};
    struct costs costs;
    bool filled = costs_fill(&costs, table, profile, request, &layout);
    if (filled)
        add_visits(&costs);
    bool overlap = filled && calls_overlap(costs.selection);
    for (size_t row = 0; filled && row < table->row_count; row++)
        describe_region(&costs, row, overlap);
    if (filled && profile_rows(profile, TABLE_regions)->count == 0)
        table_absent(table, "The program marked no regions. Put rankprof_region_begin and "
                            "rankprof_region_end from rankprof.h around its phases.");
    costs_free(&costs);
    return filled;
}

static const struct column columns[] = {
    {"region", UNIT_TEXT, NULL},
    {"region_path", UNIT_TEXT, "region"},
    {"calls", UNIT_COUNT, "calls"},
    {"time", UNIT_SECONDS, "time (sum)"},
    SPREAD_COLUMNS,
    {"mpi_time", UNIT_SECONDS, "MPI (sum)"},
    {"mpi_fraction", UNIT_FRACTION, "in MPI"},
    {"bytes_sent", UNIT_BYTES, "sent"},
    {"bytes_received", UNIT_BYTES, NULL},
};

const struct view view_regions = {
    .name = "regions",
    .description = "time in each phase that the program marked, nested ones included",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .sort = "time",
    .spread = "time",
    .text_rows = 40,
    .fill = fill_regions,
};
