/* Puts a run's processes into as many bins as a chart has room for.
 *
 * Up to MOST_BINS, each process has its own. Beyond, a bin holds neighbouring ranks of one job that
 * are in the same cluster and state, and a rank that stands out keeps a bin to itself. */
#ifndef RANKPROF_HTML_BINS_H
#define RANKPROF_HTML_BINS_H

#include "analysis/table.h"
#include "profile/binned.h"
#include "rankprof/html/page.h"

enum {
    MOST_BINS = 1024
};

struct bins {
    size_t count;
    size_t process_count;
    uint32_t *of_process;
    bool *odd;           /* by process: it stands out, and is alone in its bin */
    uint32_t *present;   /* by bin: how many of its processes left a profile */
    struct table *table; /* a row for each bin */
    struct binned sums;
};

/* From the whole tables of the views of these names. `ranks` is in order of process. */
struct bins bins_new(struct profile *profile, const struct table *ranks,
                     const struct table *clusters);
void bins_free(struct bins *bins);

static inline bool bins_are_shared(const struct bins *bins)
{
    return bins->count < bins->process_count;
}

/* A value for each row, to be freed. */
double *column_values(const struct table *table, size_t column);

/* Adds the mean of each bin to the page, from a value for each process. Shared bins also get their
 * minima, their maxima, and a histogram over all processes. */
struct span bins_fold(const struct bins *bins, struct page *page, const double *values);

#endif
