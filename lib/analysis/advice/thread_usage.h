/* How well the ranks of a job use their threads, estimated from the samples. */
#ifndef RANKPROF_ANALYSIS_ADVICE_THREAD_USAGE_H
#define RANKPROF_ANALYSIS_ADVICE_THREAD_USAGE_H

#include "analysis/advice/study.h"

/* Means over the ranks. */
struct thread_usage {
    double threads; /* that take part in the work; 1 without samples */
    double work;    /* CPU seconds of them all, outside MPI and OpenMP's waits */
    double serial;  /* seconds in which one thread worked alone, outside parallel regions */
};

/* Of a region with its flags from regions_within, or of the whole run. */
struct thread_usage thread_usage_of(const struct study *study, uint32_t job, const char *region,
                                    const bool *within, const struct efficiency *efficiency);

static inline bool is_hybrid(const struct thread_usage *usage)
{
    return usage->threads >= 1.5 && usage->work > 0;
}

#endif
