/* What the views of threads, counters and locks share. */
#ifndef RANKPROF_ANALYSIS_COMPUTE_COMMON_H
#define RANKPROF_ANALYSIS_COMPUTE_COMMON_H

#include "analysis/breakdown.h"
#include "analysis/processes.h"

/* Why the recorder had a feature off or limited, or NULL. */
const char *recorder_note(struct selection *selection, const char *feature);

/* Says that the table is absent, for the recorder's reason if it gave one. */
void table_absent_for(struct table *table, struct selection *selection, const char *feature,
                      const char *otherwise);

/* Whether any chosen process has a row of the table. */
bool selection_has_rows(struct selection *selection, enum table_id table);

bool selection_uses_openmp(struct selection *selection);

/* Seconds, summed over the processes. */
double selection_elapsed(const struct selection *selection);

/* The row of a key, which is added to the table if it is new. The map must number all rows. */
size_t table_row_for(struct table *table, struct key_map *keys, const uint64_t *key);

/* Fills three cells: function, file and line. */
void put_place(struct table *table, struct cell *cells, struct profile *profile, uint64_t node);

/* The path of the node's module, or NULL. */
const char *node_library(struct profile *profile, const struct node *node);

#endif
