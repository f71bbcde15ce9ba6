/* Judges one instruction in one cache, and predicts the fetches that a change would spare. */
#include <math.h>

#include "analysis/memory/patterns.h"

enum {
    LEAST_EVICTIONS = 16,
    LARGER_THAN_A_STRUCTURE = 4096, /* bytes of stride */
    POWER_OF_BLOCKING = 16,         /* how many times a block is taken to be used in the cache */
    ACCESSES_WHEN_BLOCKED = 80, /* for each fetch: more than one pass makes, even byte by byte */
};

static const double poor_use = 0.55;
static const double whole_use = 0.9;
static const double least_reused = 0.3;
static const double idle_prefetch_miss_ratio = 0.02;
static const double prefetch_seconds = 0.1e-9;

/* The evictions from the rung, or from the next below that had enough. NULL if none had. */
static const struct access_rungs_row *evictions_near(const struct memory_site *site, unsigned rung)
{
    for (unsigned i = rung + 1; i-- > 0;)
        if (site->rungs[i].evictions >= LEAST_EVICTIONS)
            return &site->rungs[i];
    return NULL;
}

bool site_dirties_lines(const struct memory_site *site, unsigned rung)
{
    const struct access_rungs_row *evicted = evictions_near(site, rung);
    return evicted && evicted->writebacks * 2 > evicted->evictions;
}

/* Whether jumps without a pattern are frequent enough to explain its fetches. */
static bool is_random(const struct memory_site *site)
{
    const struct access_sites_row *row = &site->row;
    return row->random_steps > row->stride_steps &&
           (double)row->random_steps / (double)row->steps * (double)row->accesses >=
               (double)row->fetches / 2;
}

static double stride_of(const struct memory_site *site)
{
    const struct access_sites_row *row = &site->row;
    return row->stride_steps * 2 > row->steps
               ? (double)row->stride_bytes / (double)row->stride_steps
               : 0;
}

double site_cost(const struct memory_site *site, const struct cache_level *cache)
{
    bool foreseeable = !is_random(site) && stride_of(site) < LARGER_THAN_A_STRUCTURE;
    return curve_at(site->curve.fetches, cache->bytes) *
           (foreseeable ? cache->regular_cost : cache->irregular_cost);
}

enum reuse_kind {
    REUSE_REST_OF_LINE, /* the loop comes back for other bytes of the line */
    REUSE_IN_LOOP,
    REUSE_AFTER_LOOP, /* an earlier loop of the same file used it */
    REUSE_OTHER,
    REUSE_KINDS,
};

/* The fetches of one kind that are of lines which a larger cache would have kept. */
struct reuse {
    double share; /* of all the site's fetches */
    const struct access_links_row *commonest;
};

static bool comes_before(const struct loop *earlier, const struct loop *later)
{
    const struct node *first = earlier->branch, *second = later->branch;
    if (loop_holds(earlier, second) || loop_holds(later, first))
        return false;
    return first->line ? first->file == second->file && first->line < second->line
                       : first->function == second->function && first->offset < second->offset;
}

static enum reuse_kind reuse_kind(const struct pattern_search *search, const struct loop *loop,
                                  const struct access_links_row *link, unsigned sweep_rung)
{
    const struct loop *earlier = loops_innermost(&search->loops, link->other);
    if (link->other != link->frame && (!loop || !earlier))
        return REUSE_OTHER;
    if (link->other != link->frame && earlier->source != loop->source)
        return comes_before(earlier, loop) ? REUSE_AFTER_LOOP : REUSE_OTHER;
    if (link->link == LINK_OTHER_BYTES)
        return REUSE_REST_OF_LINE;
    /* Data that comes round no sooner than the loop's results belongs to the next time step. */
    return link->rung < sweep_rung ? REUSE_IN_LOOP : REUSE_OTHER;
}

static void find_reuses(const struct pattern_search *search, const struct memory_site *site,
                        uint64_t cache_bytes, unsigned sweep_rung, struct reuse reuses[REUSE_KINDS])
{
    const struct loop *loop = loops_innermost(&search->loops, site->row.frame);
    size_t count;
    const struct access_links_row *const *links = links_from(search, site->row.frame, &count);
    double all = 0;
    for (size_t i = 0; i < count; i++) {
        const struct access_links_row *link = links[i];
        if (link->link > LINK_OTHER_BYTES || link->rung <= rung_of(cache_bytes) ||
            link->rung >= CACHE_RUNGS)
            continue;
        /* Short bursts see only the short reuses, so the curve says what each rung is worth. */
        double seen = 0;
        for (size_t j = 0; j < count; j++)
            seen += links[j]->link <= LINK_OTHER_BYTES && links[j]->rung == link->rung
                        ? (double)links[j]->count
                        : 0;
        const double *fetches = site->curve.fetches + 2 * link->rung + 1;
        struct reuse *reuse = &reuses[reuse_kind(search, loop, link, sweep_rung)];
        double part = (fetches[-2] - fetches[0]) * (double)link->count / fmax(seen, 1);
        reuse->share += part;
        all += part;
        if (!reuse->commonest || link->count > reuse->commonest->count)
            reuse->commonest = link;
    }
    all = fmax(all, site->curve.fetches[2 * rung_of(cache_bytes) + 1]);
    for (size_t kind = 0; kind < REUSE_KINDS; kind++)
        reuses[kind].share = all > 0 ? reuses[kind].share / all : 0;
}

static enum pattern_kind judge_reuse(const struct reuse reuses[REUSE_KINDS], bool dirties,
                                     struct evidence *evidence)
{
    bool is_blocked = evidence->accesses > evidence->fetches * ACCESSES_WHEN_BLOCKED;
    double blockable = dirties || is_blocked ? 0 : reuses[REUSE_IN_LOOP].share;
    bool fusable = reuses[REUSE_AFTER_LOOP].share >= blockable;
    const struct reuse *reuse = &reuses[fusable ? REUSE_AFTER_LOOP : REUSE_IN_LOOP];
    if (reuse->share < least_reused || !reuse->commonest)
        return PATTERN_NONE;
    evidence->other_frame = reuse->commonest->other;
    evidence->reuse_bytes = (uint64_t)SMALLEST_CACHE_BYTES << reuse->commonest->rung;
    evidence->saved =
        evidence->fetches * reuse->share * (fusable ? 1 : 1 - 1.0 / POWER_OF_BLOCKING);
    return fusable ? PATTERN_LOOP_FUSION : PATTERN_BLOCKING;
}

static enum pattern_kind judge_poor_use(const struct reuse reuses[REUSE_KINDS], bool dirties,
                                        struct evidence *evidence)
{
    evidence->saved = evidence->fetches * (1 - evidence->utilization);
    if (evidence->stride >= LARGER_THAN_A_STRUCTURE ||
        (evidence->stride > 0 && reuses[REUSE_REST_OF_LINE].share >= 0.5))
        return PATTERN_LOOP_ORDER;
    return dirties && evidence->written >= whole_use * evidence->utilization
               ? PATTERN_WRITEBACK_UTILIZATION
               : PATTERN_LINE_UTILIZATION;
}

static enum pattern_kind judge_fetches(const struct pattern_search *search,
                                       const struct memory_site *site,
                                       const struct cache_level *cache, unsigned sweep_rung,
                                       struct evidence *evidence)
{
    const struct access_rungs_row *evicted = evictions_near(site, rung_of(cache->bytes));
    if (!evicted || rung_of(cache->bytes) >= search->model->judged_rungs)
        return PATTERN_NONE;
    bool dirties = site_dirties_lines(site, rung_of(cache->bytes));
    double lines = (double)evicted->evictions;
    evidence->utilization = (double)evicted->used_bytes / CACHE_LINE_BYTES / lines;
    evidence->written =
        (double)evicted->written_bytes / CACHE_LINE_BYTES / (double)evicted->writebacks;
    if (site->row.kind == ACCESS_PREFETCH && evidence->utilization * CACHE_LINE_BYTES < 1) {
        evidence->saved = evidence->fetches;
        return PATTERN_USELESS_PREFETCH;
    }
    if (is_random(site)) {
        evidence->saved = evidence->fetches * (1 - evidence->utilization);
        return PATTERN_RANDOM_ACCESS;
    }
    struct reuse reuses[REUSE_KINDS] = {0};
    find_reuses(search, site, cache->bytes, sweep_rung, reuses);
    if (evidence->utilization < poor_use)
        return judge_poor_use(reuses, dirties, evidence);
    enum pattern_kind kind = judge_reuse(reuses, dirties, evidence);
    if (kind != PATTERN_NONE || !dirties)
        return kind;
    if (evidence->written < poor_use / 2)
        return PATTERN_WRITEBACK_UTILIZATION;
    if (!cache->is_last || evidence->written < whole_use ||
        (double)evicted->unread < whole_use * lines)
        return PATTERN_NONE;
    evidence->saved = evidence->fetches;
    return PATTERN_NON_TEMPORAL;
}

enum pattern_kind site_pattern(const struct pattern_search *search, const struct memory_site *site,
                               const struct cache_level *cache, unsigned sweep_rung,
                               struct evidence *evidence)
{
    *evidence = (struct evidence){
        .frame = site->row.frame,
        .accesses = (double)site->row.accesses,
        .fetches = curve_at(site->curve.fetches, cache->bytes),
        .utilization = NAN,
        .written = NAN,
        .stride = stride_of(site),
    };
    if (site->row.kind == ACCESS_PREFETCH &&
        (double)site->row.fetches < idle_prefetch_miss_ratio * evidence->accesses) {
        evidence->seconds = cache->is_first ? evidence->accesses * prefetch_seconds : 0;
        return PATTERN_USELESS_PREFETCH;
    }
    enum pattern_kind kind = judge_fetches(search, site, cache, sweep_rung, evidence);
    /* After each change, the fetches that remain are regular. */
    evidence->seconds =
        site_cost(site, cache) - (evidence->fetches - evidence->saved) * cache->regular_cost;
    /* A write-back costs about half a fetch. */
    if (kind == PATTERN_WRITEBACK_UTILIZATION)
        evidence->seconds += evidence->fetches * (1 - evidence->written) * cache->regular_cost / 2;
    return kind;
}
