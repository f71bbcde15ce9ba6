/* Groups points that lie close together, without being told how many groups there are.
 *
 * The group with the widest meaningful split along one feature is cut in two, again and again. So
 * the result is the same on every run, and a single odd point among 100,000 is still found. */
#ifndef RANKPROF_ANALYSIS_CLUSTERING_H
#define RANKPROF_ANALYSIS_CLUSTERING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CLUSTER_LIMIT = 12
};

struct points {
    const double *const *features; /* features[feature][point] */
    const double *tolerances; /* by feature: groups whose means are closer than this are alike */
    size_t feature_count;
};

struct cluster {
    uint32_t *members; /* ascending; a stretch of the array that was given */
    size_t count;
};

struct clustering {
    struct cluster clusters[CLUSTER_LIMIT]; /* the largest first */
    size_t count;
    bool at_limit; /* some cluster could be split further */
};

/* Reorders `members`, which lists at least one point, in ascending order. */
struct clustering cluster_points(const struct points *points, uint32_t *members, size_t count);

#endif
