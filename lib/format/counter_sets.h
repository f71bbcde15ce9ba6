/* What the counters mean: the named sets that the recorder counts, and the figures that reports
 * derive from them. */
#ifndef RANKPROF_FORMAT_COUNTER_SETS_H
#define RANKPROF_FORMAT_COUNTER_SETS_H

#include <stdbool.h>

enum counter_set {
    SET_DEFAULT,
    SET_GENERAL,
    SET_CACHE,
    SET_FRONTEND,
    SET_BRANCH,
    SET_FLOPS,
    SET_COUNT,
};

enum quantity {
    QUANTITY_CPU_TIME,
    QUANTITY_PAGE_FAULTS,
    QUANTITY_CONTEXT_SWITCHES,
    QUANTITY_CYCLES,
    QUANTITY_INSTRUCTIONS,
    QUANTITY_BACKEND_STALLS,
    QUANTITY_FRONTEND_STALLS,
    QUANTITY_L1_ACCESSES,
    QUANTITY_L1_MISSES,
    QUANTITY_L2_MISSES,
    QUANTITY_L3_ACCESSES,
    QUANTITY_L3_MISSES,
    QUANTITY_DATA_TLB_MISSES,
    QUANTITY_CODE_CACHE_MISSES,
    QUANTITY_CODE_TLB_MISSES,
    QUANTITY_BRANCHES,
    QUANTITY_BRANCH_MISSES,
    QUANTITY_DOUBLE_OPERATIONS,
    QUANTITY_SINGLE_OPERATIONS,
    QUANTITY_OPERATIONS,
    QUANTITY_VECTOR_INSTRUCTIONS,
    QUANTITY_COUNT,
    /* The kernel accounts for the first few itself, on any CPU and without any permission. */
    KERNEL_QUANTITY_COUNT = QUANTITY_CYCLES,
};

enum {
    MAX_ALTERNATIVES = 3,
};

struct quantity_description {
    const char *meaning;
    unsigned sets;                            /* a bit for each enum counter_set that counts it */
    const char *events[MAX_ALTERNATIVES + 1]; /* the first that the CPU offers is used */
};

/* scale * numerator / denominator */
struct derived_metric {
    const char *name;
    const char *heading;
    enum quantity numerator;
    enum quantity denominator;
    double scale;
    enum metric_unit {
        METRIC_NUMBER,
        METRIC_FRACTION,
        METRIC_BYTES_PER_SECOND,
    } unit;
};

extern const char *const counter_set_names[SET_COUNT];
extern const struct quantity_description quantities[QUANTITY_COUNT];

/* Ends with a row whose name is NULL. */
extern const struct derived_metric derived_metrics[];

/* What an event measures, in any letter case; QUANTITY_COUNT if it is none of these. */
enum quantity quantity_of_event(const char *event);

#endif
