/* Tables 30 to 44: what happens between the MPI calls. */
#ifndef RANKPROF_FORMAT_TABLES_COMPUTE_H
#define RANKPROF_FORMAT_TABLES_COMPUTE_H

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,
    ACTIVITY_OPENMP_WAIT,
};

/* clang-format off */

/* Under ACTIVITY_MPI, the frame and function are those of the MPI call. */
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

#define COMPUTE_TABLES(T)                       \
    T(30, samples, SAMPLES_COLUMNS)             \
    T(31, sample_counts, SAMPLE_COUNTS_COLUMNS) \
    T(32, counters, COUNTERS_COLUMNS)

/* clang-format on */

#endif
