/* Tables 1 to 9: the process as a whole. */
#ifndef RANKPROF_FORMAT_TABLES_PROCESS_H
#define RANKPROF_FORMAT_TABLES_PROCESS_H

enum process_state {
    PROCESS_RUNNING, /* a periodic snapshot: the process may since have been killed */
    PROCESS_FINISHED,
    PROCESS_INTERRUPTED,
};

enum {
    TIMELINE_BINS = 64,
    TIMELINE_BINS_PER_SECOND = 16, /* at first; their width doubles whenever they are used up */
};

/* clang-format off */

/* Exactly one row. Moments are ticks since the recorder started, unknown until reached. A program
 * without MPI is rank 0 of 1, with init_began and init_ended at 0. */
#define PROCESS_COLUMNS(C)                                                                  \
    C(launch, FIELD, TEXT)             /* shared by one mpirun and all that it spawns */    \
    C(world, FIELD, NUMBER)            /* 0 if launched, else the token of the spawn */     \
    C(rank, FIELD, NUMBER)                                                                  \
    C(size, FIELD, NUMBER)                                                                  \
    C(state, FIELD, NUMBER)            /* enum process_state */                             \
    C(ending, FIELD, TEXT)             /* why interrupted: "SIGSEGV", "MPI_Abort(3)" */     \
    C(ending_frame, FIELD, FRAME)      /* where it crashed or aborted */                    \
    C(ticks_per_second, FIELD, NUMBER)                                                      \
    C(started_at, FIELD, NUMBER)       /* nanoseconds since 1970, at tick 0 */              \
    C(init_began, FIELD, TICKS)                                                             \
    C(init_ended, FIELD, TICKS)                                                             \
    C(finalize_began, FIELD, TICKS)                                                         \
    C(finalize_ended, FIELD, TICKS)                                                         \
    C(saved, FIELD, TICKS)             /* the moment of this snapshot */                    \
    C(next_save, FIELD, TICKS)         /* when a running process saves again */             \
    C(paused, FIELD, TICKS)            /* pauses from MPI_Init to Finalize */               \
    C(concurrent_calls, FIELD, NUMBER) /* 1 under MPI_THREAD_MULTIPLE */                    \
    C(host, FIELD, TEXT)                                                                    \
    C(pid, FIELD, NUMBER)                                                                   \
    C(cpus, FIELD, TEXT)               /* affinity, such as "0-3,8" */                      \
    C(program, FIELD, TEXT)                                                                 \
    C(command, FIELD, TEXT)                                                                 \
    C(label, FIELD, TEXT)                                                                   \
    C(batch_job, FIELD, TEXT)                                                               \
    C(peak_memory, FIELD, NUMBER)      /* bytes */                                          \
    C(user_time, FIELD, NUMBER)        /* nanoseconds */                                    \
    C(system_time, FIELD, NUMBER)      /* nanoseconds */                                    \
    C(voluntary_switches, FIELD, NUMBER)                                                    \
    C(forced_switches, FIELD, NUMBER)                                                       \
    C(last_frame, FIELD, FRAME)        /* of the main thread's last sample outside MPI */   \
    C(queued_time, FIELD, NUMBER)      /* nanoseconds that the main thread waited for a CPU */

/* Kinds: "system", "mpi", "environment", "batch", "option", and "note" for a feature that is off
 * or limited, with the reason as the value. */
#define ATTRIBUTES_COLUMNS(C) \
    C(kind, KEY, TEXT)        \
    C(name, KEY, TEXT)        \
    C(value, KEY, TEXT)

/* The elapsed time in at most TIMELINE_BINS stretches, which are counted from its start. */
#define TIMELINE_COLUMNS(C)        \
    C(bin, KEY, NUMBER)            \
    C(began, MIN, TICKS)           \
    C(duration, SUM, TICKS)        \
    C(mpi_time, SUM, TICKS)        \
    C(calls, SUM, NUMBER)          \
    C(bytes_sent, SUM, NUMBER)     \
    C(bytes_received, SUM, NUMBER) \
    C(memory, MAX, NUMBER) /* resident bytes at its end, or the process's peak if it was set here */

#define TIMELINE_COUNTS_COLUMNS(C) \
    C(bin, KEY, NUMBER)            \
    C(event, KEY, TEXT)            \
    C(began, MIN, TICKS)           \
    C(duration, SUM, TICKS)        \
    C(count, SUM, NUMBER)

/* The same for each region, with those nested in it, in the stretches in which it was open. */
#define REGION_TIMELINE_COLUMNS(C)                                         \
    C(region, KEY, REGION)                                                 \
    C(time, SUM, TICKS) /* the part of the stretch that was spent in it */ \
    TIMELINE_COLUMNS(C)

/* The counts of its samples. A count of 0 has no row. */
#define REGION_TIMELINE_COUNTS_COLUMNS(C) \
    C(region, KEY, REGION)                \
    TIMELINE_COUNTS_COLUMNS(C)

#define PROCESS_TABLES(T)                          \
    T(1, process, PROCESS_COLUMNS)                 \
    T(2, attributes, ATTRIBUTES_COLUMNS)           \
    T(3, timeline, TIMELINE_COLUMNS)               \
    T(4, timeline_counts, TIMELINE_COUNTS_COLUMNS) \
    T(5, region_timeline, REGION_TIMELINE_COLUMNS) \
    T(6, region_timeline_counts, REGION_TIMELINE_COUNTS_COLUMNS)

/* clang-format on */

#endif
