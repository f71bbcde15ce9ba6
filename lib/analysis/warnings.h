/* What a reader must know before trusting the figures: missing ranks, bad ends, features off. */
#ifndef RANKPROF_ANALYSIS_WARNINGS_H
#define RANKPROF_ANALYSIS_WARNINGS_H

#include "analysis/processes.h"

/* A sentence for each group of chosen ranks that is missing or did not finish, crashes first. */
struct cell run_warnings(struct table *table, struct selection *selection);

/* "sampling: the reason", for each feature that was off or limited on a chosen rank. */
struct cell run_limits(struct table *table, struct selection *selection);

/* Adds a note if counters were multiplexed. */
void note_multiplexing(struct table *table, struct selection *selection);

/* Adds one short note if any rank is missing or did not finish. */
void note_incomplete_run(struct table *table, struct profile *profile);

#endif
