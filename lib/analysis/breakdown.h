/* Remembers which rows of the profile add up to each cell of a table, so that any such cell can be
 * broken down by rank: into its spread, a histogram, or the values themselves. */
#ifndef RANKPROF_ANALYSIS_BREAKDOWN_H
#define RANKPROF_ANALYSIS_BREAKDOWN_H

#include "analysis/table.h"
#include "profile/profile.h"

/* clang-format off */
/* A view that lists these columns gets them filled by view_compute, for the rows that are shown. */
#define SPREAD_COLUMNS                          \
    {"min", UNIT_SECONDS, NULL},                \
    {"min_rank", UNIT_INDEX, NULL},             \
    {"mean", UNIT_SECONDS, "mean"},             \
    {"max", UNIT_SECONDS, "max"},               \
    {"max_rank", UNIT_INDEX, "(rank)"},         \
    {"deviation", UNIT_SECONDS, NULL}
/* clang-format on */

/* Starts a breakdown over a selection, which then belongs to the table. Free the table before
 * closing the profile. */
void breakdown_begin(struct table *table, struct selection *selection);
void breakdown_free(struct breakdown *breakdown);

/* Rows of one table of the profile, each given to rows of the view. They belong to the table. */
struct parts *breakdown_parts(struct table *table, enum table_id source);
void parts_add(struct parts *parts, size_t source_row, size_t table_row);

/* Adds a SUM column of the parts to a column of the table, before any row is moved. Nanoseconds
 * become seconds. A cell without a known part stays as it is. */
void breakdown_sum(struct table *table, size_t column, const struct parts *parts,
                   size_t source_column);

/* Whether the column was made by breakdown_sum. */
bool breakdown_covers(const struct table *table, size_t column);

/* Returns the chain of groupings that makes up such a column, with group i for rows[i]. */
struct grouping *breakdown_grouping(const struct table *table, size_t column, const size_t *rows,
                                    size_t count);
void breakdown_grouping_free(const struct grouping *chain);

/* Returns values[i * process count + process] for rows[i] of the table as it now is, to be freed.
 * A process without any of the parts has 0; one that is missing or not chosen has NAN. */
double *breakdown_values(const struct table *table, size_t column, const size_t *rows,
                         size_t count);

/* Fills SPREAD_COLUMNS from a column. The spread is over all chosen ranks of the jobs that have
 * the row, so a rank that never ran the code counts with 0. */
void breakdown_spread(struct table *table, size_t column);

#endif
