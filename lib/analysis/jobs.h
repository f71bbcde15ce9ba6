/* The figures of one job, which the jobs view and the summary share. */
#ifndef RANKPROF_ANALYSIS_JOBS_H
#define RANKPROF_ANALYSIS_JOBS_H

#include "analysis/processes.h"

/* Adds a row for a job's chosen ranks, with those columns of the jobs view that the table has. */
void jobs_add_row(struct table *table, const struct selection *selection,
                  const struct process_times *times, size_t job);

#endif
