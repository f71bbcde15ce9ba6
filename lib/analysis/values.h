/* Costs by process, and their distribution over ranks. */
#ifndef RANKPROF_ANALYSIS_VALUES_H
#define RANKPROF_ANALYSIS_VALUES_H

#include "analysis/processes.h"

/* For a table with a row for each chosen process: fills `calls`, `bytes_sent` and `bytes_received`,
 * and within a region adds the counters. Returns false after reporting an error. */
bool values_add_to_processes(struct table *table, struct selection *selection,
                             const struct view_request *request);

/* Bins of equal width from the smallest value to the largest. NAN values do not count. */
struct histogram {
    size_t count;
    double min;
    double max;
    double mean;
    double deviation;
    size_t bins; /* 1 if all values are equal, 0 if there are none */
};

struct histogram histogram_of(const double *values, size_t count, size_t bins);

/* The bin of a value that is not NAN. The last one includes the maximum. */
size_t histogram_bin(const struct histogram *histogram, double value);

#endif
