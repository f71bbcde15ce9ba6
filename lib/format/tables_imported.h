/* Tables 55 to 63: measurements that only imported profiles have. */
#ifndef RANKPROF_FORMAT_TABLES_IMPORTED_H
#define RANKPROF_FORMAT_TABLES_IMPORTED_H

enum {
    USER_EVENT_SCALE = 1000
};

/* clang-format off */

/* TAU's flat rows. The call tree cannot give their inclusive values when TAU kept no call paths, or
 * only their ends. With no event, the values are nanoseconds. */
#define TIMERS_COLUMNS(C)                                  \
    C(thread, KEY, NUMBER)                                 \
    C(function, KEY, TEXT)                                 \
    C(file, KEY, TEXT)                                     \
    C(line, KEY, NUMBER)   /* 0 if unknown */              \
    C(groups, KEY, TEXT)   /* such as "MPI|TAU_DISABLE" */ \
    C(event, KEY, TEXT)                                    \
    C(calls, SUM, NUMBER)                                  \
    C(exclusive, SUM, NUMBER)                              \
    C(inclusive, SUM, NUMBER)

/* Values that the program handed to TAU, multiplied by USER_EVENT_SCALE. Cells have no sign, so
 * each quantity has a column for either side of zero; the one that does not apply is unknown. */
#define USER_EVENTS_COLUMNS(C)         \
    C(thread, KEY, NUMBER)             \
    C(name, KEY, TEXT)                 \
    C(count, SUM, NUMBER)              \
    C(total, SUM, NUMBER)              \
    C(smallest, MIN, NUMBER)           \
    C(largest, MAX, NUMBER)            \
    C(negative_total, SUM, NUMBER)     \
    C(negative_smallest, MAX, NUMBER)  \
    C(negative_largest, MIN, NUMBER)

#define IMPORTED_TABLES(T)        \
    T(55, timers, TIMERS_COLUMNS) \
    T(56, user_events, USER_EVENTS_COLUMNS)

/* clang-format on */

#endif
