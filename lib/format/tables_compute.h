/* Tables 30 to 44: what happens between the MPI calls. */
#ifndef RANKPROF_FORMAT_TABLES_COMPUTE_H
#define RANKPROF_FORMAT_TABLES_COMPUTE_H

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,
    ACTIVITY_OPENMP_WAIT, /* spinning in the OpenMP runtime */
};

/* clang-format off */

/* Under ACTIVITY_MPI, the frame and function are those of the MPI call. Otherwise the function is
 * none, and the frame is the interrupted instruction. */
#define SAMPLES_COLUMNS(C)                             \
    C(thread, KEY, NUMBER)                             \
    C(frame, KEY, FRAME)                               \
    C(function, KEY, TEXT)                             \
    C(region, KEY, REGION)                             \
    C(activity, KEY, NUMBER) /* enum activity */       \
    C(samples, SUM, NUMBER)                            \
    C(cpu_time, SUM, NUMBER) /* nanoseconds */

/* Counter increments, given to the call path of the sample that ended them. */
#define SAMPLE_COUNTS_COLUMNS(C) \
    C(thread, KEY, NUMBER)       \
    C(frame, KEY, FRAME)         \
    C(function, KEY, TEXT)       \
    C(region, KEY, REGION)       \
    C(activity, KEY, NUMBER)     \
    C(event, KEY, TEXT)          \
    C(count, SUM, NUMBER)

#define COUNTERS_COLUMNS(C) \
    C(thread, KEY, NUMBER)  \
    C(event, KEY, TEXT)     \
    C(total, SUM, NUMBER)   \
    C(estimated, MAX, NUMBER) /* 1 if multiplexed */

/* Nanoseconds, from the end of MPI_Init on. */
#define THREAD_TIMES_COLUMNS(C)                            \
    C(thread, KEY, NUMBER)                                 \
    C(cpus, KEY, TEXT) /* its affinity, such as "0-3,8" */ \
    C(cpu_time, SUM, NUMBER)

/* Elapsed nanoseconds by the number of threads that were working. */
#define CONCURRENCY_COLUMNS(C)   \
    C(busy_threads, KEY, NUMBER) \
    C(time, SUM, NUMBER)         \
    C(region, KEY, REGION)

/* How the work of a process with several threads was shared. Elapsed nanoseconds are divided among
 * the paths that worked at the time. */
#define THREAD_SHARES_COLUMNS(C)                                                             \
    C(frame, KEY, FRAME)                                                                     \
    C(region, KEY, REGION)                                                                   \
    C(samples, SUM, NUMBER)                                                                  \
    C(elapsed, SUM, NUMBER)                                                                  \
    C(serial_time, SUM, NUMBER) /* the part in which no other thread worked */               \
    C(imbalance, SUM, NUMBER)   /* the part that an evenly loaded OpenMP team would save */ \
    C(serial_samples, SUM, NUMBER)

/* The frame is the caller's. Kinds: "mutex", "rwlock", "condition", "barrier", "semaphore", "join",
 * "omp_critical", "omp_lock", "omp_barrier", "sleep" and "io". The object is a file's name or a
 * lock's number; a global lock has the variable, a frame with its address, instead. The holder is the path that released a contended mutex. */
#define LOCK_WAITS_COLUMNS(C) \
    C(thread, KEY, NUMBER)    \
    C(frame, KEY, FRAME)      \
    C(function, KEY, TEXT)    \
    C(region, KEY, REGION)    \
    C(kind, KEY, TEXT)        \
    C(object, KEY, TEXT)      \
    C(holder, KEY, FRAME)     \
    C(waits, SUM, NUMBER)     \
    C(wait_time, SUM, TICKS)  \
    C(bytes, SUM, NUMBER)     \
    C(variable, KEY, FRAME)

/* One row if waits were recorded at all. */
#define LOCK_TOTALS_COLUMNS(C) \
    C(wait_time, SUM, TICKS)

#define COMPUTE_TABLES(T)                       \
    T(30, samples, SAMPLES_COLUMNS)             \
    T(31, sample_counts, SAMPLE_COUNTS_COLUMNS) \
    T(32, counters, COUNTERS_COLUMNS)           \
    T(33, thread_times, THREAD_TIMES_COLUMNS)   \
    T(34, concurrency, CONCURRENCY_COLUMNS)     \
    T(35, thread_shares, THREAD_SHARES_COLUMNS) \
    T(36, lock_waits, LOCK_WAITS_COLUMNS)       \
    T(37, lock_totals, LOCK_TOTALS_COLUMNS)

/* clang-format on */

#endif
