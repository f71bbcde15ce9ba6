/* Work of a known length. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* A macro, so that its time belongs to the function and line that use it. */
#define SPIN(steps)                                                                  \
    for (unsigned long step = 0, value = 1; step < (unsigned long)(steps); step++) { \
        value = value * 6364136223846793005UL + step;                                \
        __asm__ volatile("" : "+r"(value));                                          \
    }

/* Uses this much CPU time, however busy the machine is. */
#define BURN(seconds)                                                  \
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + (seconds); \
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)                   \
    SPIN(60000)

#define NOT_INLINED __attribute__((noinline))

#endif
