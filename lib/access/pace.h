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
    uint64_t time;
};

/* A zeroed pace is ready. */
struct pace {
    struct stretch all;
    struct stretch clean; /* without the first intervals, and those in which code was translated */
    uint64_t last_time;
    uint64_t last_translations;
};

/* Ends an interval with this many accesses; one with none is not timed. */
void pace_add(struct pace *pace, size_t accesses, uint64_t translations);

bool pace_is_known(const struct pace *pace);

/* 0 if nothing was measured. */
double pace_value(const struct pace *pace);

#endif
