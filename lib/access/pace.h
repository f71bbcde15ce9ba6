/* Measures how many accesses a thread makes per nanosecond at full speed.
 *
 * Bursts begin at regular times, so a slow phase gets more of them than its accesses deserve. Each
 * burst therefore starts with a stretch of code that only counts, and is weighted by that pace. */
#ifndef RANKPROF_ACCESS_PACE_H
#define RANKPROF_ACCESS_PACE_H

#include "access/engine/engine.h"

struct stretch {
    uint64_t accesses;
    uint64_t time; /* without the engine's overhead */
};

/* A zeroed pace is ready. */
struct pace {
    struct stretch all;
    struct stretch settled; /* without the first intervals */
    uint64_t spent;         /* the time of all, with the overhead */
    uint64_t cost;          /* the most of that which the program would not have spent */
    uint64_t untimed;       /* accesses in the interval that has begun */
    uint64_t last_time;
    struct overhead last_overhead;
};

/* Begins an interval. */
void pace_begin(struct pace *pace, struct overhead overhead);

/* Adds accesses to the interval. It ends once it is long, or unless the counting `goes_on`. */
void pace_add(struct pace *pace, size_t accesses, bool goes_on, struct overhead overhead);

bool pace_is_known(const struct pace *pace);

/* 0 if nothing was measured. */
double pace_value(const struct pace *pace);

#endif
