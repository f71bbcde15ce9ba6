/* Gathers the instructions' patterns by loop, adds those between threads, and estimates gains. */
#include "analysis/memory/patterns.h"

#include <math.h>

/* Rough costs of a miss on a core that overlaps several, by the size of the cache that misses. They
 * only rank the patterns and size the gains; no count depends on them. */
static const struct cache_level typical_levels[] = {
    {.bytes = 32 << 10, .regular_cost = 0.3e-9, .irregular_cost = 0.6e-9},
    {.bytes = 1 << 20, .regular_cost = 0.7e-9, .irregular_cost = 1.5e-9},
    {.bytes = 8 << 20, .regular_cost = 1.5e-9, .irregular_cost = 6e-9},
};
static const double contended_seconds = 15e-9;
static const double transfer_seconds = 5e-9;

static const double least_gain = 0.005;      /* of the time */
static const double least_site_share = 1e-4; /* of the fetches */
static const double least_written_share = 0.2;
static const double poor_transfer = 0.55;

/* The patterns of one cache, or those between threads, while they are gathered. */
struct gathering {
    struct key_map index;
    ARRAY(struct pattern) patterns;
    ARRAY(double) heaviest;
};

const struct access_links_row *const *links_from(const struct pattern_search *search,
                                                 uint64_t frame, size_t *count)
{
    size_t number = key_map_find(&search->linked_frames, KEY(frame));
    *count = number == NOT_FOUND ? 0 : search->links.items[number].count;
    return number == NOT_FOUND ? NULL : search->links.items[number].items;
}

static void index_links(struct pattern_search *search)
{
    for (size_t i = 0; i < search->model->links.count; i++) {
        const struct access_links_row *link = &search->model->links.items[i];
        size_t number = key_map_add(&search->linked_frames, KEY(link->frame));
        if (number == search->links.count)
            ARRAY_APPEND(&search->links);
        *ARRAY_APPEND(&search->links.items[number]) = link;
    }
}

/* Equal for the instructions of one source line. */
static uint64_t line_key(const struct pattern_search *search, uint64_t frame)
{
    const struct node *node = profile_node(search->model->profile, frame);
    return node->line ? node->file << 32 | node->line : node->function << 32;
}

/* Equal for the instructions of one loop, and outside loops for those of one line. */
static uint64_t loop_key(const struct pattern_search *search, uint64_t frame)
{
    const struct loop *loop = loops_innermost(&search->loops, frame);
    return loop ? loop->source : line_key(search, frame);
}

/* Without source lines, a reader cannot tell a function's loops apart. */
static uint64_t place_key(const struct pattern_search *search, uint64_t frame)
{
    return profile_node(search->model->profile, frame)->line ? loop_key(search, frame)
                                                             : line_key(search, frame);
}

static double blend(double mean, double weight, double value, double value_weight)
{
    if (isnan(mean) || isnan(value) || weight + value_weight == 0)
        return isnan(mean) ? value : mean;
    return (mean * weight + value * value_weight) / (weight + value_weight);
}

static void gather(struct gathering *gathering, const uint64_t key[3], const struct evidence *part)
{
    size_t number = key_map_add(&gathering->index, key);
    if (number == gathering->patterns.count) {
        *ARRAY_APPEND(&gathering->patterns) =
            (struct pattern){.kind = key[0], .evidence = {.utilization = NAN, .written = NAN}};
        *ARRAY_APPEND(&gathering->heaviest) = -1;
    }
    struct pattern *pattern = &gathering->patterns.items[number];
    struct evidence *whole = &pattern->evidence;
    *ARRAY_APPEND(&pattern->frames) = part->frame;
    whole->utilization =
        blend(whole->utilization, whole->fetches, part->utilization, part->fetches);
    whole->written = blend(whole->written, whole->fetches, part->written, part->fetches);
    whole->accesses += part->accesses;
    whole->fetches += part->fetches;
    whole->saved += part->saved;
    whole->seconds += part->seconds;
    if (part->seconds > gathering->heaviest.items[number]) {
        gathering->heaviest.items[number] = part->seconds;
        whole->frame = part->frame;
        whole->other_frame = part->other_frame;
        whole->stride = part->stride;
        whole->reuse_bytes = part->reuse_bytes;
    }
}

/* A pattern that shows in several caches is described by the one in which it costs most. */
static void keep(struct pattern_search *search, struct key_map *kept, struct gathering *gathering,
                 uint64_t cache_bytes, double all_fetches)
{
    for (size_t i = 0; i < gathering->patterns.count; i++) {
        struct pattern found = gathering->patterns.items[i];
        found.loop = loops_innermost(&search->loops, found.evidence.frame);
        found.cache_bytes = cache_bytes;
        found.fetch_share = all_fetches > 0 ? found.evidence.fetches / all_fetches : 0;
        size_t number = key_map_add(kept, &gathering->index.keys[i * gathering->index.width]);
        if (number >= search->patterns.count)
            ARRAY_APPEND(&search->patterns)->evidence.seconds = -1;
        struct pattern *known = &search->patterns.items[number];
        found.gain = known->gain += found.evidence.seconds;
        bool replaces = found.evidence.seconds > known->evidence.seconds;
        free(replaces ? known->frames.items : found.frames.items);
        if (replaces)
            *known = found;
    }
    key_map_free(&gathering->index);
    free(gathering->patterns.items);
    free(gathering->heaviest.items);
}

static double fetches_at(const struct memory_model *model, uint64_t bytes)
{
    double fetches = 0;
    for (size_t i = 0; i < model->sites.count; i++)
        fetches += curve_at(model->sites.items[i].curve.fetches, bytes);
    return fetches;
}

/* A loop's fetches, and by rung those of the lines that it writes. */
struct loop_traffic {
    double fetches;
    double written[CACHE_RUNGS];
};

static unsigned sweep_rung(const struct loop_traffic *traffic, unsigned rung)
{
    if (traffic->written[rung] < least_written_share * traffic->fetches)
        return CACHE_RUNGS;
    unsigned sweep = rung;
    while (sweep < CACHE_RUNGS && traffic->written[sweep] > traffic->written[rung] / 2)
        sweep++;
    return sweep;
}

/* Returns the seconds that all fetches into the cache cost. */
static double search_cache(struct pattern_search *search, struct key_map *kept,
                           const struct cache_level *cache)
{
    const struct memory_model *model = search->model;
    double all_fetches = fetches_at(model, cache->bytes), cost = 0;
    unsigned rung = rung_of(cache->bytes);
    struct key_map loops = {.width = 1};
    ARRAY(struct loop_traffic) traffic = {0};
    ARRAY(const struct memory_site *) sites = {0};
    for (size_t i = 0; i < model->sites.count; i++) {
        const struct memory_site *site = &model->sites.items[i];
        cost += site_cost(site, cache);
        /* The instructions past the recorder's limit share a site, which looks like random access.
         */
        if (profile_node(model->profile, site->row.frame)->kind == FRAME_FOLDED)
            continue;
        if (curve_at(site->curve.fetches, cache->bytes) <= least_site_share * all_fetches &&
            site->row.kind != ACCESS_PREFETCH)
            continue;
        *ARRAY_APPEND(&sites) = site;
        size_t number = key_map_add(&loops, KEY(loop_key(search, site->row.frame)));
        if (number >= traffic.count)
            ARRAY_APPEND(&traffic);
        traffic.items[number].fetches += site->curve.fetches[2 * rung + 1];
        for (unsigned above = rung; above < CACHE_RUNGS && site_dirties_lines(site, rung); above++)
            traffic.items[number].written[above] += site->curve.fetches[2 * above + 1];
    }
    struct gathering gathering = {.index.width = 3};
    for (size_t i = 0; i < sites.count; i++) {
        uint64_t loop = loop_key(search, sites.items[i]->row.frame);
        unsigned sweep = sweep_rung(&traffic.items[key_map_find(&loops, KEY(loop))], rung);
        struct evidence evidence;
        enum pattern_kind kind = site_pattern(search, sites.items[i], cache, sweep, &evidence);
        if (kind != PATTERN_NONE)
            gather(&gathering, KEY(kind, place_key(search, evidence.frame), 0), &evidence);
    }
    keep(search, kept, &gathering, cache->bytes, all_fetches);
    key_map_free(&loops);
    free(traffic.items);
    free(sites.items);
    return cost;
}

static double linked_count(const struct pattern_search *search, const struct access_links_row *like,
                           enum access_link kind)
{
    size_t count;
    const struct access_links_row *const *links = links_from(search, like->frame, &count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum +=
            links[i]->link == kind && links[i]->other == like->other ? (double)links[i]->count : 0;
    return sum;
}

static enum pattern_kind judge_link(const struct pattern_search *search,
                                    const struct access_links_row *link, struct evidence *evidence)
{
    *evidence = (struct evidence){.frame = link->frame,
                                  .other_frame = link->other,
                                  .fetches = (double)link->count,
                                  .utilization = NAN,
                                  .written = NAN};
    if (link->link != LINK_TRANSFER) {
        evidence->saved = evidence->fetches;
        evidence->seconds = evidence->fetches * contended_seconds;
        return link->link == LINK_FALSE_SHARING ? PATTERN_FALSE_SHARING : PATTERN_TRUE_SHARING;
    }
    evidence->utilization = fmin(linked_count(search, link, LINK_TRANSFER_BYTES) /
                                     CACHE_LINE_BYTES / linked_count(search, link, LINK_TRANSFER),
                                 1);
    evidence->saved = evidence->fetches * (1 - evidence->utilization);
    evidence->seconds = evidence->saved * transfer_seconds;
    return evidence->utilization < poor_transfer ? PATTERN_TRANSFER_UTILIZATION : PATTERN_NONE;
}

/* Lines that come from another core count beside the misses of the core's largest own cache. */
static double search_sharing(struct pattern_search *search, struct key_map *kept, uint64_t bytes)
{
    struct gathering gathering = {.index.width = 3};
    double all_fetches = fetches_at(search->model, bytes), cost = 0;
    for (size_t i = 0; i < search->model->links.count; i++) {
        const struct access_links_row *link = &search->model->links.items[i];
        if (link->link < LINK_FALSE_SHARING || link->link > LINK_TRANSFER)
            continue;
        struct evidence evidence;
        enum pattern_kind kind = judge_link(search, link, &evidence);
        uint64_t own = line_key(search, link->frame), other = line_key(search, link->other);
        all_fetches += evidence.fetches;
        cost += evidence.seconds;
        if (kind != PATTERN_NONE)
            gather(&gathering, KEY(kind, own < other ? own : other, own < other ? other : own),
                   &evidence);
    }
    keep(search, kept, &gathering, 0, all_fetches);
    return cost;
}

/* A miss in a cache that is asked about alone also pays for the levels below it. */
static size_t choose_caches(const struct memory_model *model, uint64_t asked,
                            struct cache_level caches[MAX_MACHINE_CACHES])
{
    size_t count = asked ? 1 : model->cache_count ? model->cache_count : COUNT_OF(typical_levels);
    for (size_t i = 0; i < count; i++) {
        struct cache_level *cache = &caches[i];
        *cache = (struct cache_level){.is_first = i == 0, .is_last = i + 1 == count};
        cache->bytes = asked                ? asked
                       : model->cache_count ? model->caches[i].bytes
                                            : typical_levels[i].bytes;
        for (size_t j = 0; j < COUNT_OF(typical_levels); j++) {
            if (j > 0 && typical_levels[j].bytes > cache->bytes * 3)
                break;
            cache->regular_cost =
                typical_levels[j].regular_cost + (asked ? cache->regular_cost : 0);
            cache->irregular_cost =
                typical_levels[j].irregular_cost + (asked ? cache->irregular_cost : 0);
        }
    }
    return count;
}

struct pattern_search patterns_find(const struct memory_model *model, uint64_t cache_bytes)
{
    struct pattern_search search = {
        .model = model, .loops = loops_find(model), .linked_frames.width = 1};
    index_links(&search);
    struct cache_level caches[MAX_MACHINE_CACHES];
    size_t cache_count = choose_caches(model, cache_bytes, caches);
    struct key_map kept = {.width = 3};
    double cost = search_sharing(&search, &kept, caches[cache_count > 1].bytes);
    for (size_t i = 0; i < cache_count; i++)
        cost += search_cache(&search, &kept, &caches[i]);
    key_map_free(&kept);

    /* The misses cannot have taken longer than the run. */
    double seconds = fmax(model->thread_seconds, cost);
    size_t count = 0;
    for (size_t i = 0; i < search.patterns.count; i++) {
        struct pattern pattern = search.patterns.items[i];
        double share = fmin(pattern.gain / seconds, 1);
        pattern.gain = share * model->elapsed_seconds;
        if (share >= least_gain)
            search.patterns.items[count++] = pattern;
        else
            free(pattern.frames.items);
    }
    search.patterns.count = count;
    return search;
}

void patterns_free(struct pattern_search *search)
{
    for (size_t i = 0; i < search->patterns.count; i++)
        free(search->patterns.items[i].frames.items);
    for (size_t i = 0; i < search->links.count; i++)
        free(search->links.items[i].items);
    free(search->patterns.items);
    free(search->links.items);
    free(search->loops.all.items);
    key_map_free(&search->linked_frames);
}
