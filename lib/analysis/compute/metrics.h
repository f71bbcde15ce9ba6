/* Figures derived from counters, for any table with a column per event. */
#ifndef RANKPROF_ANALYSIS_COMPUTE_METRICS_H
#define RANKPROF_ANALYSIS_COMPUTE_METRICS_H

#include "analysis/table.h"

/* Appends a column for each figure of format/counter_sets.h whose events have columns, named as
 * the events are. */
void counter_metrics_add(struct table *table);

#endif
