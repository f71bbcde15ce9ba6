/* Writes tables into a page's JSON, with their units and notes. */
#ifndef RANKPROF_HTML_TABLES_H
#define RANKPROF_HTML_TABLES_H

#include "analysis/table.h"
#include "rankprof/html/page.h"

/* `by_rank` is NULL, or has a span for each cell: its values by bin, if its length is not 0. */
void put_rows(struct page *page, const struct table *table, const struct span *by_rank);
void put_table(struct page *page, const char *name, const char *description,
               const struct table *table, const struct span *by_rank);

/* An object that names the spans, which are one for each column. */
void put_spans(struct page *page, const struct table *table, const struct span *spans);

void put_unit(struct page *page, enum unit unit);

#endif
