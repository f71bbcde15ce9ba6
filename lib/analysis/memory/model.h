/* The cache model: from the recorded samples to each instruction's fetches at any cache size. */
#ifndef RANKPROF_ANALYSIS_MEMORY_MODEL_H
#define RANKPROF_ANALYSIS_MEMORY_MODEL_H

#include "analysis/processes.h"

enum {
    CURVE_POINTS = 2 * CACHE_RUNGS, /* each rung with NARROW_WAYS, then with all its ways */
    MAX_MACHINE_CACHES = 8,
};

/* Lines fetched into a cache, by its size. */
struct curve {
    double fetches[CURVE_POINTS];
    double at_least[CURVE_POINTS]; /* if every line that a burst met first was in the cache */
};

struct memory_site {
    struct access_sites_row row;
    struct access_rungs_row rungs[CACHE_RUNGS];
    struct curve curve;
};

struct memory_model {
    struct profile *profile;
    struct selection *selection;
    ARRAY(struct memory_site) sites;
    ARRAY(struct access_links_row) links; /* one for each frame, kind, other frame and rung */
    struct access_caches_row caches[MAX_MACHINE_CACHES]; /* ascending */
    size_t cache_count;
    unsigned judged_rungs;  /* how many of the smallest have any evidence */
    double thread_seconds;  /* of all threads, at native speed */
    double elapsed_seconds; /* the same for the busiest thread of an average rank */
};

enum model_outcome {
    MODEL_FAILED, /* the error is reported */
    MODEL_ABSENT, /* the table says why */
    MODEL_READY,  /* the table has a note if the run was short; free the model */
};

enum model_outcome model_load(struct memory_model *model, struct table *table,
                              struct profile *profile, const struct view_request *request);
void model_free(struct memory_model *model);

/* Scales each function's sites to its share of the accesses that were only counted. */
void census_correct_sites(struct memory_model *model);

/* Sets each site's curve, and judged_rungs. `pooled` is the sum of all sites' rungs. */
void curves_build(struct memory_model *model, const struct access_rungs_row pooled[CACHE_RUNGS]);

uint64_t curve_point_bytes(size_t point);

/* Interpolates between the two nearest points. */
double curve_at(const double values[CURVE_POINTS], uint64_t bytes);

/* The rung nearest in size. */
unsigned rung_of(uint64_t bytes);

/* Prefetches are not counted as accesses. */
double site_accesses(const struct memory_site *site);

#endif
