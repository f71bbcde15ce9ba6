/* How much of a run the bursts saw, and what they cost. */
#ifndef RANKPROF_ANALYSIS_MEMORY_COVERAGE_H
#define RANKPROF_ANALYSIS_MEMORY_COVERAGE_H

#include "analysis/processes.h"

enum {
    LEAST_TO_JUDGE = 1 << 20, /* accesses seen */
};

struct coverage {
    bool collected;
    struct access_threads_row total;
    /* Of the busiest thread, on an average rank. */
    uint64_t bursts;
    double seconds;
    double burst_seconds; /* the same, but summed over the ranks */
};

struct coverage coverage_of(struct selection *selection);

/* How many times longer the watched threads took than they would have without bursts. */
double slowdown_by_bursts(struct selection *selection);

/* Of the thread with the most, summed over the ranks. */
double seconds_in_bursts(struct selection *selection);

/* Whether accesses were recorded, but too few of them to trust. */
bool too_short_for_bursts(struct selection *selection);

/* Adds the known SUM columns of one row to another. */
void add_sums(enum table_id table, void *total, const void *row);

#endif
