/* Sums of groups of rows over bins of processes.
 *
 * A column is read once and kept by bin. After that a grouping costs as much for 100,000 processes
 * as for as many as there are bins. */
#ifndef RANKPROF_PROFILE_BINNED_H
#define RANKPROF_PROFILE_BINNED_H

#include "profile/profile.h"

/* The caller sets the first three members, and zeroes the others. */
struct binned {
    struct profile *profile;
    const uint32_t *bin_of; /* by process */
    size_t bin_count;

    struct key_map columns;
    ARRAY(double *) sums; /* for each of them: [(row - 1) * bin_count + bin] */
};

/* Returns sums[group * bin_count + bin] of a SUM column over all processes, to be freed. */
double *binned_sums(struct binned *binned, const struct grouping *grouping);

void binned_free(struct binned *binned);

#endif
