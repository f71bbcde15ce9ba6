/* Times, which are nanoseconds throughout the analysis. */
#ifndef RANKPROF_ACCESS_CLOCK_H
#define RANKPROF_ACCESS_CLOCK_H

#include <stdint.h>
#include <time.h>

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,
};

static inline uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

#endif
