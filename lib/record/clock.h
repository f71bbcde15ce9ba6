/* The recorder's clock: the processor's own counter where the kernel trusts it. */
#ifndef RANKPROF_RECORD_CLOCK_H
#define RANKPROF_RECORD_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "record/attributes.h"

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)
#define MILLISECONDS(count) (UINT64_C(1000000) * (count))

extern HIDDEN bool clock_uses_counter;

/* Chooses the clock. Call once, before anything else here. The rest is async-signal-safe. */
void clock_start(void);

uint64_t clock_monotonic_nanoseconds(void);

/* The reading of clock_ticks at clock_start. */
uint64_t clock_origin(void);

/* Measured since clock_start, so it grows more exact as the run goes on. */
uint64_t clock_ticks_per_second(void);

static inline uint64_t clock_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_monotonic_nanoseconds();
#endif
}

static inline uint64_t clock_ticks(void)
{
    return LIKELY(clock_uses_counter) ? clock_counter() : clock_monotonic_nanoseconds();
}

#endif
