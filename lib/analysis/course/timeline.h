/* The processes' timelines, brought onto one axis of time. */
#ifndef RANKPROF_ANALYSIS_COURSE_TIMELINE_H
#define RANKPROF_ANALYSIS_COURSE_TIMELINE_H

#include "profile/profile.h"

/* Bin n starts n * width seconds after the first job's MPI_Init ended. */
struct timeline_axis {
    size_t bins; /* at most TIMELINE_BINS; 0 if the profile has no timeline */
    double width;
};

struct timeline_bin {
    double covered; /* seconds that the process ran, or was in the region; if 0, ignore the rest */
    double mpi_time;
    double calls;
    double bytes_sent;
    double bytes_received;
    double memory; /* resident bytes; NAN if unknown */
};

struct timeline_axis timeline_axis(struct selection *selection);

/* Visits each chosen process that has a timeline once, with a value for each bin of the axis.
 * The region may be NULL. */
typedef void timeline_visitor(void *context, size_t process, const struct timeline_bin *bins);
void timeline_scan(struct selection *selection, const char *region, struct timeline_axis axis,
                   timeline_visitor *visit, void *context);

#endif
