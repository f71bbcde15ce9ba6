/* Gives costs to the rows of a call tree. The key of a row is its parent's number plus one, its
 * function, and for a leaf a mark with the line that calls it. A parent is added before its
 * children. */
#ifndef RANKPROF_ANALYSIS_VIEWS_TREE_ROWS_H
#define RANKPROF_ANALYSIS_VIEWS_TREE_ROWS_H

#include "analysis/costs.h"

/* As costs_fill. Unless `top` is 0, rows that cannot be among that many heaviest may be left out,
 * which sets `*pruned`: a row is never heavier than its parent. */
typedef bool tree_filler(struct costs *costs, struct table *table, struct profile *profile,
                         const struct view_request *request, size_t top, bool *pruned);

tree_filler tree_fill_downwards; /* from main */
tree_filler tree_fill_upwards;   /* from each function */

#endif
