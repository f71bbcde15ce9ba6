/* When bursts may run.
 *
 * The windows follow the wall clock, so all threads and ranks are slow at the same moments. Were
 * each to choose its own, every one would wait for all the others' bursts. */
#ifndef RANKPROF_ACCESS_SCHEDULE_H
#define RANKPROF_ACCESS_SCHEDULE_H

#include <stdbool.h>

#include "access/clock.h"

enum {
    /* What the two modes may add to the run in a short window. */
    COUNTING_ALLOWANCE = 5 * MILLISECOND,
    TRACING_ALLOWANCE = 4600 * MICROSECOND,
};

enum round_part {
    PART_PAUSE,
    PART_PACING, /* each thread joins at its next tick, and counts accesses */
    PART_TRACING,
    PART_COUNTING, /* for as long as the allowance lasts */
};

struct moment {
    uint64_t round;
    enum round_part part;
    bool is_long;
};

/* The most time that the windows may add, as a share of the native time; it may be infinite. */
void schedule_set_budget(double share);

/* Tracing covers so little of a run that a short phase gets too much weight or none. Counting is
 * several times faster, so it takes most of each short window, and finds each function's share of
 * the accesses. With a large budget, tracing alone covers enough. */
bool schedule_counts(void);

/* `now` is in nanoseconds since 1970. */
struct moment schedule_moment(uint64_t now);

#endif
