/* Adds to a page the values by rank behind the cells of a view, as far as the page has room. */
#ifndef RANKPROF_HTML_BY_RANK_H
#define RANKPROF_HTML_BY_RANK_H

#include "rankprof/html/bins.h"

struct rank_detail {
    const char *column; /* rows with more of it are served first */
    unsigned percent;   /* of the values that a page may hold */
    /* The rows can be picked as metrics: their other sums are taken too, and in shared bins the
     * first few rows keep their spread. */
    bool as_metrics;
};

/* Returns a span for each cell, to be freed, or NULL if the table has no values by rank. */
struct span *add_by_rank(struct page *page, struct bins *bins, const struct table *table,
                         const struct rank_detail *detail);

#endif
