/* The tables of counter sets and derived figures. */
#include "format/counter_sets.h"

#include <stddef.h>
#include <strings.h>

enum {
    GENERAL = 1 << SET_GENERAL,
    CACHE = 1 << SET_CACHE,
    FRONTEND = 1 << SET_FRONTEND,
    BRANCH = 1 << SET_BRANCH,
    FLOPS = 1 << SET_FLOPS,
    EVERY_SET = (1 << SET_COUNT) - 1,
};

const char *const counter_set_names[SET_COUNT] = {"default",  "general", "cache",
                                                  "frontend", "branch",  "flops"};

/* clang-format off */
const struct quantity_description quantities[QUANTITY_COUNT] = {
    [QUANTITY_CPU_TIME] = {"CPU time in nanoseconds", EVERY_SET, {"perf::TASK-CLOCK"}},
    [QUANTITY_PAGE_FAULTS] = {"page faults", EVERY_SET, {"perf::PAGE-FAULTS"}},
    [QUANTITY_CONTEXT_SWITCHES] = {"context switches", GENERAL, {"perf::CONTEXT-SWITCHES"}},
    [QUANTITY_CYCLES] = {"cycles", EVERY_SET, {"PAPI_TOT_CYC", "perf::CYCLES"}},
    [QUANTITY_INSTRUCTIONS] = {"instructions", EVERY_SET, {"PAPI_TOT_INS", "perf::INSTRUCTIONS"}},
    [QUANTITY_BACKEND_STALLS] = {"cycles stalled on a resource", GENERAL,
        {"PAPI_RES_STL", "perf::STALLED-CYCLES-BACKEND"}},
    [QUANTITY_FRONTEND_STALLS] = {"cycles without an instruction issued", GENERAL | FRONTEND,
        {"PAPI_STL_ICY", "perf::STALLED-CYCLES-FRONTEND"}},
    [QUANTITY_L1_ACCESSES] = {"level 1 data cache accesses", CACHE,
        {"PAPI_L1_DCA", "PAPI_LST_INS", "perf::L1-DCACHE-LOADS"}},
    [QUANTITY_L1_MISSES] = {"level 1 data cache misses", CACHE,
        {"PAPI_L1_DCM", "perf::L1-DCACHE-LOAD-MISSES"}},
    [QUANTITY_L2_MISSES] = {"level 2 cache misses", CACHE, {"PAPI_L2_DCM", "PAPI_L2_TCM"}},
    [QUANTITY_L3_ACCESSES] = {"level 3 cache accesses", CACHE, {"PAPI_L3_TCA", "perf::LLC-LOADS"}},
    [QUANTITY_L3_MISSES] = {"level 3 cache misses", CACHE,
        {"PAPI_L3_TCM", "perf::LLC-LOAD-MISSES"}},
    [QUANTITY_DATA_TLB_MISSES] = {"data TLB misses", CACHE,
        {"PAPI_TLB_DM", "perf::DTLB-LOAD-MISSES"}},
    [QUANTITY_CODE_CACHE_MISSES] = {"instruction cache misses", FRONTEND,
        {"PAPI_L1_ICM", "perf::L1-ICACHE-LOAD-MISSES"}},
    [QUANTITY_CODE_TLB_MISSES] = {"instruction TLB misses", FRONTEND,
        {"PAPI_TLB_IM", "perf::ITLB-LOAD-MISSES"}},
    [QUANTITY_BRANCHES] = {"branches", BRANCH, {"PAPI_BR_INS", "perf::BRANCHES"}},
    [QUANTITY_BRANCH_MISSES] = {"mispredicted branches", BRANCH,
        {"PAPI_BR_MSP", "perf::BRANCH-MISSES"}},
    [QUANTITY_DOUBLE_OPERATIONS] = {"double-precision operations", FLOPS, {"PAPI_DP_OPS"}},
    [QUANTITY_SINGLE_OPERATIONS] = {"single-precision operations", FLOPS, {"PAPI_SP_OPS"}},
    [QUANTITY_OPERATIONS] = {"floating-point operations", FLOPS, {"PAPI_FP_OPS"}},
    [QUANTITY_VECTOR_INSTRUCTIONS] = {"vector instructions", FLOPS,
        {"PAPI_VEC_INS", "PAPI_VEC_DP"}},
};

/* CPU time is in nanoseconds, so a count over it is in billions per second. */
const struct derived_metric derived_metrics[] = {
    {"ipc", "IPC", QUANTITY_INSTRUCTIONS, QUANTITY_CYCLES, 1, METRIC_NUMBER},
    {"gigahertz", "GHz", QUANTITY_CYCLES, QUANTITY_CPU_TIME, 1, METRIC_NUMBER},
    {"backend_stall_share", "back stalls", QUANTITY_BACKEND_STALLS, QUANTITY_CYCLES, 1,
        METRIC_FRACTION},
    {"frontend_stall_share", "front stalls", QUANTITY_FRONTEND_STALLS, QUANTITY_CYCLES, 1,
        METRIC_FRACTION},
    {"l1_miss_ratio", "L1 miss", QUANTITY_L1_MISSES, QUANTITY_L1_ACCESSES, 1, METRIC_FRACTION},
    {"l2_miss_ratio", "L2 miss", QUANTITY_L2_MISSES, QUANTITY_L1_MISSES, 1, METRIC_FRACTION},
    {"l3_miss_ratio", "L3 miss", QUANTITY_L3_MISSES, QUANTITY_L3_ACCESSES, 1, METRIC_FRACTION},
    {"dtlb_mpki", "dTLB MPKI", QUANTITY_DATA_TLB_MISSES, QUANTITY_INSTRUCTIONS, 1e3,
        METRIC_NUMBER},
    {"memory_bandwidth", "memory/core", QUANTITY_L3_MISSES, QUANTITY_CPU_TIME, 64e9,
        METRIC_BYTES_PER_SECOND},
    {"icache_mpki", "L1i MPKI", QUANTITY_CODE_CACHE_MISSES, QUANTITY_INSTRUCTIONS, 1e3,
        METRIC_NUMBER},
    {"itlb_mpki", "iTLB MPKI", QUANTITY_CODE_TLB_MISSES, QUANTITY_INSTRUCTIONS, 1e3,
        METRIC_NUMBER},
    {"branch_miss_ratio", "branch miss", QUANTITY_BRANCH_MISSES, QUANTITY_BRANCHES, 1,
        METRIC_FRACTION},
    {"gigaflops", "GFLOP/s", QUANTITY_OPERATIONS, QUANTITY_CPU_TIME, 1, METRIC_NUMBER},
    {"double_gigaflops", "DP GFLOP/s", QUANTITY_DOUBLE_OPERATIONS, QUANTITY_CPU_TIME, 1,
        METRIC_NUMBER},
    {"single_gigaflops", "SP GFLOP/s", QUANTITY_SINGLE_OPERATIONS, QUANTITY_CPU_TIME, 1,
        METRIC_NUMBER},
    {"vector_share", "vector", QUANTITY_VECTOR_INSTRUCTIONS, QUANTITY_INSTRUCTIONS, 1,
        METRIC_FRACTION},
    {0},
};
/* clang-format on */

enum quantity quantity_of_event(const char *event)
{
    enum quantity quantity = 0;
    for (; quantity < QUANTITY_COUNT; quantity++) {
        for (const char *const *name = quantities[quantity].events; *name; name++) {
            if (strcasecmp(*name, event) == 0)
                return quantity;
        }
    }
    return quantity;
}
