/* Applies --region, --function and --group to MPI calls and samples. */
#ifndef RANKPROF_ANALYSIS_COST_FILTER_H
#define RANKPROF_ANALYSIS_COST_FILTER_H

#include "analysis/processes.h"

/* Stands in for an MPI function as the leaf of time spent spinning in the OpenMP runtime. */
#define OPENMP_LEAF (FORMAT_UNKNOWN - 1)

/* Where some time or count arose. */
struct cost {
    uint64_t node;
    uint64_t leaf; /* the text of the MPI function that the node called, OPENMP_LEAF, or 0 */
    uint64_t region;
    uint64_t thread;
    uint64_t communicator;
    uint32_t job;
};

struct cost cost_of_call(const struct rows *calls, size_t number);

/* The text of the innermost function: the leaf, or else the node's. */
uint64_t cost_function(struct profile *profile, const struct cost *cost);

/* profile_text that also knows OPENMP_LEAF, and has a name for 0. */
const char *function_name(struct profile *profile, uint64_t function);

/* The file name of a module; NULL for none. */
const char *module_name(struct profile *profile, uint64_t module);

struct cost_filter {
    struct profile *profile;
    const char *function;  /* the last name of --function */
    ARRAY(char *) callers; /* the names before it in "main => solve => kernel" */
    const char *group;
    bool *regions;
    bool *below_function; /* by node: the function is on its path */
    bool *group_modules;  /* by module */
    struct key_map functions;
    ARRAY(unsigned char) traits; /* by number in `functions` */
};

/* Returns false after reporting that no function or group has the name. Free it either way. */
bool cost_filter_start(struct cost_filter *filter, struct profile *profile,
                       const struct view_request *request);
void cost_filter_free(struct cost_filter *filter);

/* With --function, a cost is kept if it arose in that function or below it. */
bool cost_filter_keeps(struct cost_filter *filter, const struct cost *cost);

/* Whether a function is the one of --function, whoever calls it; true without that option. */
bool cost_filter_names(struct cost_filter *filter, uint64_t function);

/* Returns a flag for each cell of TABLE_calls, 0 included, to be freed; NULL after an error. */
bool *calls_requested(struct profile *profile, const struct view_request *request);

#endif
