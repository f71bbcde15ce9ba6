/* Divisive clustering on histograms, in time proportional to the points. */
#include "analysis/clustering.h"

#include <math.h>
#include <string.h>

#include "profile/utility.h"

enum {
    BINS = 256,
    /* Halving mere noise gives means 2.7 (normal) to 3.5 (uniform) deviations apart. */
    DISTINCT_DEVIATIONS = 4,
    /* An even slope over the points is cut where its halves are this many tolerances apart. */
    WIDE_TOLERANCES = 2,
};

struct bin {
    double count;
    double sum;
    double squares;
    double min;
    double max;
};

struct split {
    double distance; /* between the means of the two sides; 0 for no split */
    size_t feature;
    double threshold; /* the highest value of the lower side */
};

static void bin_add(struct bin *bin, const struct bin *more)
{
    if (!more->count)
        return;
    bin->min = bin->count && bin->min < more->min ? bin->min : more->min;
    bin->max = bin->count && bin->max > more->max ? bin->max : more->max;
    bin->count += more->count;
    bin->sum += more->sum;
    bin->squares += more->squares;
}

/* Returns false if all values lie within the tolerance. */
static bool fill_bins(struct bin *bins, const double *values, const struct cluster *cluster,
                      double tolerance)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < cluster->count; i++) {
        double value = values[cluster->members[i]];
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    if (!(high - low > tolerance))
        return false;
    double scale = (BINS - 1) / (high - low);
    for (size_t i = 0; i < cluster->count; i++) {
        double value = values[cluster->members[i]];
        bin_add(&bins[(int)((value - low) * scale)],
                &(struct bin){1, value, value * value, value, value});
    }
    return true;
}

/* Two cuts can be meaningful: one at a gap, which finds outliers, and the one that leaves the least
 * variance, which finds groups that overlap. */
static struct split split_along(const struct points *points, size_t feature,
                                const struct cluster *cluster)
{
    struct bin bins[BINS] = {0}, above[BINS + 1] = {0}, below = {0};
    struct split at_gap = {0}, at_least_variance = {0};
    double tolerance = points->tolerances[feature];
    if (!fill_bins(bins, points->features[feature], cluster, tolerance))
        return at_gap;
    for (size_t i = BINS; i-- > 0;) {
        above[i] = above[i + 1];
        bin_add(&above[i], &bins[i]);
    }
    double least_variance = INFINITY, widest_gap = 0;
    for (size_t i = 0; above[i + 1].count; i++) {
        const struct bin *upper = &above[i + 1];
        bin_add(&below, &bins[i]);
        struct split split = {upper->sum / upper->count - below.sum / below.count, feature,
                              below.max};
        double variance = (below.squares - below.sum * below.sum / below.count + upper->squares -
                           upper->sum * upper->sum / upper->count) /
                          (double)cluster->count;
        double gap = upper->min - below.max;
        if (gap > widest_gap && gap >= tolerance) {
            widest_gap = gap;
            at_gap = split;
        }
        if (variance < least_variance) {
            least_variance = variance;
            double distinct = DISTINCT_DEVIATIONS * sqrt(fmax(variance, 0));
            double needed = fmin(WIDE_TOLERANCES * tolerance, fmax(tolerance, distinct));
            at_least_variance = split.distance >= needed ? split : (struct split){0};
        }
    }
    return at_gap.distance ? at_gap : at_least_variance;
}

static struct split best_split(const struct points *points, const struct cluster *cluster)
{
    struct split best = {0};
    for (size_t feature = 0; feature < points->feature_count; feature++) {
        struct split split = split_along(points, feature, cluster);
        if (split.distance > best.distance)
            best = split;
    }
    return best;
}

/* Keeps the lower side in the cluster, and returns the upper one. */
static struct cluster divide(struct cluster *cluster, const double *values, double threshold)
{
    uint32_t *upper = allocate(cluster->count, sizeof *upper);
    size_t kept = 0, moved = 0;
    for (size_t i = 0; i < cluster->count; i++)
        if (values[cluster->members[i]] <= threshold)
            cluster->members[kept++] = cluster->members[i];
        else
            upper[moved++] = cluster->members[i];
    memcpy(cluster->members + kept, upper, moved * sizeof *upper);
    free(upper);
    cluster->count = kept;
    return (struct cluster){cluster->members + kept, moved};
}

static int compare_clusters(const void *left, const void *right)
{
    const struct cluster *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->members[0] < b->members[0] ? -1 : 1;
}

struct clustering cluster_points(const struct points *points, uint32_t *members, size_t count)
{
    struct clustering result = {.clusters = {{members, count}}, .count = 1};
    struct split splits[CLUSTER_LIMIT] = {best_split(points, &result.clusters[0])};
    for (;;) {
        size_t widest = 0;
        for (size_t i = 1; i < result.count; i++)
            if (splits[i].distance > splits[widest].distance)
                widest = i;
        result.at_limit = splits[widest].distance > 0;
        if (!result.at_limit || result.count == CLUSTER_LIMIT)
            break;
        size_t added = result.count++;
        result.clusters[added] =
            divide(&result.clusters[widest], points->features[splits[widest].feature],
                   splits[widest].threshold);
        splits[widest] = best_split(points, &result.clusters[widest]);
        splits[added] = best_split(points, &result.clusters[added]);
    }
    qsort(result.clusters, result.count, sizeof *result.clusters, compare_clusters);
    return result;
}
