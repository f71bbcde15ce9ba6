/* Wasteful access patterns: what each instruction does wrong in a cache, gathered by loop. */
#ifndef RANKPROF_ANALYSIS_MEMORY_PATTERNS_H
#define RANKPROF_ANALYSIS_MEMORY_PATTERNS_H

#include "analysis/memory/loops.h"

enum pattern_kind {
    PATTERN_LINE_UTILIZATION,
    PATTERN_WRITEBACK_UTILIZATION,
    PATTERN_LOOP_ORDER,
    PATTERN_RANDOM_ACCESS,
    PATTERN_BLOCKING,
    PATTERN_LOOP_FUSION,
    PATTERN_NON_TEMPORAL,
    PATTERN_USELESS_PREFETCH,
    PATTERN_FALSE_SHARING,
    PATTERN_TRUE_SHARING,
    PATTERN_TRANSFER_UTILIZATION,
    PATTERN_NONE,
};

/* What one instruction, or all those of a pattern, do in one cache. NAN or 0 where it does not
 * apply. */
struct evidence {
    uint64_t frame;       /* the instruction that weighs most */
    uint64_t other_frame; /* the earlier user of the data, or the other thread's instruction */
    double accesses;
    double fetches;
    double saved;   /* fetches that the change would spare */
    double seconds; /* that it would spare, summed over threads */
    double utilization;
    double written; /* share of the bytes of written-back lines */
    double stride;
    uint64_t reuse_bytes; /* a cache this large would keep the data until its reuse */
};

struct pattern {
    enum pattern_kind kind;
    const struct loop *loop; /* may be NULL */
    uint64_t cache_bytes;    /* in which it costs most; 0 for sharing */
    double fetch_share;
    double gain; /* seconds of elapsed time, over all caches */
    struct evidence evidence;
    ARRAY(uint64_t) frames;
};

struct pattern_search {
    const struct memory_model *model;
    struct loops loops;
    struct key_map linked_frames;
    ARRAY(ARRAY(const struct access_links_row *)) links; /* by the number in linked_frames */
    ARRAY(struct pattern) patterns;
};

/* Looks at a cache of this size, or for 0 at each of the machine's. */
struct pattern_search patterns_find(const struct memory_model *model, uint64_t cache_bytes);
void patterns_free(struct pattern_search *search);

const struct access_links_row *const *links_from(const struct pattern_search *search,
                                                 uint64_t frame, size_t *count);

/* ---- site_patterns.c ---- */

struct cache_level {
    uint64_t bytes;
    bool is_first, is_last;
    /* Seconds that a fetch costs beyond a hit, if the processor can foresee it and if not. */
    double regular_cost;
    double irregular_cost;
};

/* The seconds that an instruction spends on its fetches into the cache. */
double site_cost(const struct memory_site *site, const struct cache_level *cache);

/* `sweep_rung` is the first that holds all the data which the site's loop writes. */
enum pattern_kind site_pattern(const struct pattern_search *search, const struct memory_site *site,
                               const struct cache_level *cache, unsigned sweep_rung,
                               struct evidence *evidence);

/* Whether most of the lines that it fetches into that rung are written back. */
bool site_dirties_lines(const struct memory_site *site, unsigned rung);

/* ---- wording.c ---- */

const char *pattern_kind_name(enum pattern_kind kind);

/* These last as long as the table. The data is NULL if it has no name. */
struct pattern_words {
    const char *data;
    const char *message;
    const char *advice;
};

struct pattern_words pattern_words(struct table *table, const struct pattern_search *search,
                                   const struct pattern *pattern);

#endif
