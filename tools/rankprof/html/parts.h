/* The parts of a page's JSON. Those that return false have reported an error. */
#ifndef RANKPROF_HTML_PARTS_H
#define RANKPROF_HTML_PARTS_H

#include "analysis/advice/diff.h"
#include "rankprof/html/bins.h"

struct run_options {
    const char *const *metrics; /* further columns for the ranks view */
    size_t metric_count;
    bool without_source;
};

/* An object with all views of a run. */
bool put_run(struct page *page, const struct compared_run *run, const struct run_options *options);

/* The source view of all functions, as far as it fits a page; NULL after an error. */
struct table *source_for_page(struct page *page, struct profile *profile, bool without_text);

/* The members "hosts" and "traffic" of a run, and its member "timeline". */
bool put_traffic(struct page *page, struct profile *profile);
bool put_timeline(struct page *page, struct profile *profile, const struct bins *bins);

/* The members "comparison" and "differences" of the whole. The runs may be reordered. */
bool put_comparison(struct page *page, struct compared_run *runs, size_t count, bool weak);

#endif
