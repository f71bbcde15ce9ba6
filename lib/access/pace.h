/* Measures how many accesses a thread makes per nanosecond at full speed.
 *
 * Bursts begin at regular times, so a slow phase gets more of them than its accesses deserve. Each
 * burst therefore starts with a stretch of code that only counts, and is weighted by that pace. */
#ifndef RANKPROF_ACCESS_PACE_H
#define RANKPROF_ACCESS_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stretch {
    uint64_t accesses;
    uint64_t time; /* without the engine's overhead */
};

/* A zeroed pace is ready. */
struct pace {
    struct stretch all;
    struct stretch settled; /* without the first intervals */
    uint64_t spent;         /* the time of all, with the overhead */
    uint64_t untimed;       /* accesses in the interval that has begun */
    uint64_t last_time;
    uint64_t last_overhead;
};

/* Begins an interval. `overhead` is engine_overhead, also below. */
void pace_begin(struct pace *pace, uint64_t overhead);

/* Adds accesses to the interval. It ends once it is long, or unless the counting `goes_on`. */
void pace_add(struct pace *pace, size_t accesses, bool goes_on, uint64_t overhead);

bool pace_is_known(const struct pace *pace);

/* 0 if nothing was measured. */
double pace_value(const struct pace *pace);

/* The time that counting has added to the run, by estimate. */
uint64_t pace_cost(const struct pace *pace);

#endif
