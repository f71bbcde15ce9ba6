/* The views of a profile. Each is one `const struct view view_NAME` and a line in view.c. */
#ifndef RANKPROF_ANALYSIS_VIEW_H
#define RANKPROF_ANALYSIS_VIEW_H

#include <stdio.h>

#include "analysis/table.h"

struct profile;

/* What the user asked for. A zeroed request asks for everything. */
struct view_request {
    const char *ranks; /* a valid list of world ranks (format/rank_list.h), or NULL for all */
    bool one_job;
    uint32_t job;         /* if one_job */
    const char *region;   /* with the regions nested in it */
    const char *function; /* a name, or a pattern with * and ? */
    const char *group;    /* of functions: "mpi", "user", "collective" and so on */
    const char *quantity; /* the column that a spread or histogram describes, instead of time */
    const char *loop;     /* "FILE:LINE" */
    bool for_text;        /* the table's sections will be shown */
    bool all_source;      /* every stored line, not only the few around measured ones */
    uint64_t cache_bytes; /* a cache size to model instead of the measured machine's, or 0 */

    /* view_compute applies these to the finished table. */
    const char *const *metrics; /* "NAME = EXPRESSION" */
    size_t metric_count;
    const char *sort; /* a column, optionally with ":asc" or ":desc" */
    size_t top;       /* 0 for all rows */
};

/* The parts of a request that a view's `fill` heeds, besides the region, which all do. The command
 * refuses any other, so that no filter is silently ignored. But without HEEDS_FUNCTION, a view that
 * has the column `function` is filtered on it. */
enum {
    HEEDS_RANKS = 1 << 0, /* and the job */
    HEEDS_FUNCTION = 1 << 1,
    HEEDS_GROUP = 1 << 2,
    HEEDS_QUANTITY = 1 << 3,
    HEEDS_CACHE_SIZE = 1 << 4,
    HEEDS_LOOP = 1 << 5,
    HEEDS_METRICS = 1 << 6, /* otherwise view_compute adds them */
};

struct text_style {
    unsigned width; /* in characters */
    bool colour;
};

struct view {
    const char *name;
    const char
        *description; /* one line for --help and `explain`, such as "time per MPI function" */
    const struct column *columns;
    size_t column_count;
    unsigned heeds;
    const char *sort;   /* the default order; NULL keeps that of `fill` */
    const char *spread; /* the column that SPREAD_COLUMNS describe, if the view has them */
    size_t text_rows;   /* how many rows text shows without --top; 0 for all */

    /* Adds rows to a table that has the columns above. Where the profile lacks the data, it calls
     * table_absent and succeeds. It returns false only after it has reported an error. */
    bool (*fill)(struct table *table, struct profile *profile, const struct view_request *request);

    /* NULL, unless the text form is something else than aligned columns. See analysis/text.h. */
    void (*print)(FILE *out, const struct table *table, const struct text_style *style);
};

#define VIEW_COLUMNS(array) .columns = (array), .column_count = sizeof(array) / sizeof *(array)

/* The views in the order of the manual; NULL past the last. */
const struct view *view_at(size_t index);

/* NULL if there is none. Letter case does not matter, nor '-' against '_'. */
const struct view *view_find(const char *name);

/* A request's choice of ranks, region, function and group, for a view that builds on another. */
struct view_request view_request_filters(const struct view_request *request);

/* The name of an option in the request that the view cannot heed, or NULL. */
const char *view_refused_option(const struct view *view, const struct view_request *request);

/* Returns the view's table, filtered, sorted and cut, or NULL after reporting an error. */
struct table *view_compute(const struct view *view, struct profile *profile,
                           const struct view_request *request);

#endif
