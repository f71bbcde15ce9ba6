/* Derived metrics, such as "ipc = PAPI_TOT_INS / PAPI_TOT_CYC". SQLite evaluates them. */
#ifndef RANKPROF_ANALYSIS_METRIC_H
#define RANKPROF_ANALYSIS_METRIC_H

#include "analysis/table.h"

/* Adds a column for "NAME = EXPRESSION", or for a bare expression. A bare column name only brings
 * that column into the text form. Returns the column's index, or -1 after reporting an error. */
int metric_add(struct table *table, const char *definition);

/* The column that a user named, whatever the letter case; -1 after reporting that there is none. */
int table_require_column(const struct table *table, const char *name);

/* Makes text show a column that the user named. */
void table_show_column(struct table *table, size_t column);

#endif
