/* Compares runs. The tables other than `runs` set the first run against the last. */
#ifndef RANKPROF_ANALYSIS_ADVICE_DIFF_H
#define RANKPROF_ANALYSIS_ADVICE_DIFF_H

#include "analysis/processes.h"

struct compared_run {
    /* The caller sets these two. */
    struct profile *profile;
    const char *name;

    struct selection *everyone;
    double ranks;                 /* that left a profile, in all jobs */
    struct efficiency efficiency; /* of the leading job */
    double useful;                /* seconds outside MPI, summed over the ranks */
    double startup;               /* the mean, up to the end of MPI_Init */
    double shutdown;              /* the mean in MPI_Finalize */
    bool complete;
};

struct comparison {
    struct compared_run *runs;
    size_t count;
    bool weak;    /* the problem grows with the ranks */
    bool scaling; /* the runs differ in their number of ranks, and are ordered by it */
};

/* Takes two or more runs, which it fills in and may reorder. Free the comparison before closing
 * the profiles. */
struct comparison comparison_new(struct compared_run *runs, size_t count, bool weak);
void comparison_free(struct comparison *comparison);

struct diff_view {
    const char *name;
    const char *description;
    const struct column *columns;
    size_t column_count;
    void (*fill)(struct table *table, const struct comparison *comparison);
};

/* A row for each run, with speed-up and scaling efficiency. */
extern const struct diff_view diff_runs;
/* Time per rank, before and after, the largest change first. A path's time is its own, without
 * that of longer paths, and an MPI call is its last name. */
extern const struct diff_view diff_functions;
extern const struct diff_view diff_paths;
/* The same paths, by the share of the scaling that they lose. */
extern const struct diff_view diff_scaling_loss;
extern const struct diff_view diff_environment;
extern const struct diff_view diff_messages;

/* NULL past the last. */
const struct diff_view *diff_view_at(size_t index);

/* Returns NULL if a profile proves damaged, which has then been reported. */
struct table *diff_compute(const struct diff_view *view, const struct comparison *comparison);

/* The first run for side 0, and the last for side 1. */
static inline const struct compared_run *compared_side(const struct comparison *comparison,
                                                       int side)
{
    return &comparison->runs[side ? comparison->count - 1 : 0];
}

#endif
