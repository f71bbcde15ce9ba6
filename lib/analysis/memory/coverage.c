/* Adds up the threads' bursts. */
#include "analysis/memory/coverage.h"

#include <math.h>

enum {
    ENOUGH_BURSTS = 12,
};

void add_sums(enum table_id table, void *total, const void *row)
{
    for (size_t i = 0; i < format_tables[table].column_count; i++) {
        uint64_t value = ((const uint64_t *)row)[i];
        if (format_tables[table].columns[i].role == ROLE_SUM && value != FORMAT_UNKNOWN)
            ((uint64_t *)total)[i] += value;
    }
}

struct coverage coverage_of(struct selection *selection)
{
    const struct rows *threads = selection_rows(selection, TABLE_access_threads);
    struct coverage coverage = {0};
    for (size_t n = 1; n <= threads->count; n++) {
        uint32_t ranks = threads->holders[n - 1];
        struct access_threads_row row = {0};
        if (!ranks)
            continue;
        coverage.collected = true;
        add_sums(TABLE_access_threads, &row, ROW(threads, access_threads, n));
        add_sums(TABLE_access_threads, &coverage.total, &row);
        coverage.seconds = fmax(coverage.seconds, (double)row.counted_time / 1e9 / ranks);
        coverage.burst_seconds = fmax(coverage.burst_seconds, (double)row.burst_time / 1e9);
        if (row.bursts / ranks > coverage.bursts)
            coverage.bursts = row.bursts / ranks;
    }
    return coverage;
}

double slowdown_by_bursts(struct selection *selection)
{
    struct access_threads_row total = coverage_of(selection).total;
    double spent = (double)total.burst_time + (double)total.native_time;
    return total.counted_time ? fmax(spent / (double)total.counted_time, 1) : 1;
}

double seconds_in_bursts(struct selection *selection)
{
    return coverage_of(selection).burst_seconds;
}

bool too_short_for_bursts(struct selection *selection)
{
    struct coverage coverage = coverage_of(selection);
    return coverage.collected &&
           (coverage.bursts < ENOUGH_BURSTS || coverage.total.observed < LEAST_TO_JUDGE);
}
