/* Where the threads of each process were allowed to run, and how many of them needed a core. */
#ifndef RANKPROF_ANALYSIS_COMPUTE_PLACEMENT_H
#define RANKPROF_ANALYSIS_COMPUTE_PLACEMENT_H

#include <sched.h>

#include "profile/profile.h"

struct placed_thread {
    uint64_t cpu_time;
    size_t cpus; /* an index into the sets */
};

/* A process's threads are ordered by CPU time, the busiest first. */
struct placed_process {
    size_t first_thread;
    size_t thread_count; /* 0 if nothing is known */
    size_t busy_count;   /* how many of them ran at once for a notable time */
};

struct placement {
    struct profile *profile;
    struct placed_process *processes; /* by process */
    ARRAY(struct placed_thread) threads;
    ARRAY(cpu_set_t) sets;
    struct key_map set_texts;
};

/* Threads count as busy by what they did in the region, or for NULL in the whole run. */
struct placement placement_new(struct selection *selection, const char *region);
void placement_free(struct placement *placement);

/* All CPUs on which any thread of the process may run. */
cpu_set_t placement_cpus(const struct placement *placement, size_t process);

#endif
