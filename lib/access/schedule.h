/* When bursts may run.
 *
 * The windows follow the wall clock, so all threads and ranks are slow at the same moments. Were
 * each to choose its own, every one would wait for all the others' bursts. */
#ifndef RANKPROF_ACCESS_SCHEDULE_H
#define RANKPROF_ACCESS_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

struct window {
    uint64_t round; /* a pause and then a window */
    bool open;
    bool for_counting; /* its first part, in which accesses are only counted */
};

/* Tracing covers so little of a run that a short phase gets too much weight or none. Counting is
 * several times faster, so it takes most of each short window, and finds each function's share of
 * the accesses. With a large budget, tracing alone covers enough. */
bool schedule_counts(double budget);

/* `budget` is the most time that the windows may add, as a share of the pauses; it may be
 * infinite. `now` is in nanoseconds since 1970. */
struct window schedule_window(double budget, uint64_t now);

#endif
