/* Passes an access up the ladder of caches, and counts its hits, misses and evictions. */
#include "access/ladder.h"

#include <string.h>

#define MOST_PER_OUTCOME 16.0

void ladder_empty(struct ladder *ladder)
{
    ladder->burst++;
    ladder->counting = ladder->under_way = ladder->late = false;
    ladder->new_lines = 0;
    ladder->deepest_hit = 0;
}

/* A cache fills late in a short burst, and sooner where misses are many. So its outcomes stand for
 * all the accesses that would have reached it, unless they are too few for that. */
void ladder_weigh(struct ladder *ladder, double weight, double weights[CACHE_RUNGS])
{
    double reaching = (double)ladder->missed[0];
    for (unsigned rung = 1; rung < CACHE_RUNGS; rung++) {
        double each = ladder->judged[rung] ? reaching / (double)ladder->judged[rung] : 1;
        each = each < 1 || rung > LAST_SHORT_RUNG ? 1
               : each > MOST_PER_OUTCOME          ? MOST_PER_OUTCOME
                                                  : each;
        weights[rung] = weight * each;
        reaching = (double)ladder->missed[rung] * each;
    }
    memset(ladder->judged, 0, sizeof ladder->judged);
    memset(ladder->missed, 0, sizeof ladder->missed);
}

static struct cache_set *set_of(struct ladder *ladder, unsigned rung, uint32_t tag)
{
    uint32_t sets = 1U << rung;
    struct cache_set *set = &ladder->sets[sets + (tag & (sets - 1))];
    if (set->burst != ladder->burst) {
        set->burst = ladder->burst;
        set->filled = 0;
        set->order = UINT64_C(0x0123456789abcdef); /* ways fill from 0 up */
    }
    return set;
}

static void evict(struct ladder *ladder, struct tally *tally, unsigned rung,
                  const struct cache_set *set, unsigned way)
{
    const struct line_use *use = &set->uses[way];
    struct rung_counts *counts = &tally_rungs(tally, use->fetcher)[rung];
    counts->evictions++;
    counts->used_bytes += __builtin_popcount(use->used) * WORD_BYTES;
    counts->unread += !use->was_read;
    counts->writebacks += use->written != 0;
    counts->written_bytes += __builtin_popcount(use->written) * WORD_BYTES;
    if (rung + 1 == CACHE_RUNGS)
        return;
    struct cache_set *above = set_of(ladder, rung + 1, set->tags[way]);
    int way_above = find_way(above, set->tags[way]);
    if (way_above < 0)
        return;
    struct line_use *kept = &above->uses[way_above];
    kept->used |= use->used;
    kept->written |= use->written;
    kept->recent = rung == 0 ? use->used : use->recent;
    kept->was_read |= use->was_read;
    kept->last_user = use->last_user;
}

static unsigned fetch(struct ladder *ladder, struct tally *tally, unsigned rung,
                      struct cache_set *set, struct line_access access)
{
    unsigned way = set->order >> 60;
    if (set->filled == CACHE_WAYS)
        evict(ladder, tally, rung, set, way);
    else
        set->filled++;
    set->order = set->order << 4 | way;
    set->tags[way] = access.line / SMALLEST_SETS;
    set->uses[way] = (struct line_use){.fetcher = access.site, .last_user = access.site};
    return way;
}

static void link_reuse(struct tally *tally, struct line_access access, unsigned rung,
                       const struct line_use *use)
{
    tally_link(tally, (struct link_key){
                          .frame = tally_frame(tally, access.site),
                          .other = tally_frame(tally, use->last_user),
                          .link = use->recent & access.words ? LINK_SAME_BYTES : LINK_OTHER_BYTES,
                          .rung = rung,
                      });
}

/* Goes on from a rung that holds the line. */
static void refresh_above(struct ladder *ladder, unsigned rung, uint32_t tag)
{
    while (++rung < CACHE_RUNGS) {
        struct cache_set *set = set_of(ladder, rung, tag);
        int way = find_way(set, tag);
        if (way < 0 || promote(set, way) == 0)
            return;
    }
}

/* The larger caches matter only at a miss in the smallest, and learn of its hits then. */
static void catch_up(struct ladder *ladder, const struct cache_set *set)
{
    unsigned deepest = ladder->deepest_hit;
    for (unsigned age = deepest + 1; deepest > 0 && age-- > 0;)
        refresh_above(ladder, 0, set->tags[set->order >> 4 * age & 15]);
    ladder->deepest_hit = 0;
}

/* A set that is not full has been searched only so far beyond the lines of the full one below.
 * Returns true with that share as its chance. */
static bool was_searched(const struct cache_set *set, const struct cache_set *below, unsigned rung,
                         uint32_t tag)
{
    unsigned known = 0; /* the set below has the line already */
    for (unsigned way = 0; way < CACHE_WAYS; way++)
        known += below->tags[way] != tag && ((below->tags[way] ^ tag) & ((1U << rung) - 1)) == 0;
    return known + hash_bits(tag, 16) * (CACHE_WAYS - known) / (1 << 16) < set->filled;
}

/* Goes on from a miss in the smallest cache. In a set that is not full, a miss may be due to the
 * burst's cold start. But the sets that fill first are those with the fewest hits, so one that is
 * filling counts in part. That takes an instruction with hits there: a first pass over data that
 * fits the cache has none. */
static void climb(struct ladder *ladder, struct tally *tally, struct line_access access,
                  bool was_full)
{
    struct rung_counts *counts = tally_rungs(tally, access.site);
    uint32_t tag = access.line / SMALLEST_SETS;
    for (unsigned rung = 1; rung < CACHE_RUNGS; rung++) {
        struct cache_set *set = set_of(ladder, rung, tag);
        bool full = set->filled == CACHE_WAYS;
        bool in_part = was_full && ladder->under_way && rung <= LAST_SHORT_RUNG;
        bool judged = ladder->counting && (full || ladder->late);
        int way = find_way(set, tag);
        if (way < 0) {
            const uint32_t *seen = counts[rung].in_burst;
            if (!judged && in_part && seen[NARROW_HIT] + seen[WIDE_HIT] > 0)
                judged = was_searched(set, set_of(ladder, rung - 1, tag), rung, tag);
            counts[rung].in_burst[full ? MISS : UNSURE] += judged;
            ladder->judged[rung] += judged;
            ladder->missed[rung] += judged;
            fetch(ladder, tally, rung, set, access);
            was_full = full;
            continue;
        }
        judged |= in_part;
        ladder->judged[rung] += judged;
        unsigned age = promote(set, way);
        counts[rung].in_burst[age < NARROW_WAYS ? NARROW_HIT : WIDE_HIT] += judged;
        link_reuse(tally, access, rung, &set->uses[way]);
        if (age > 0)
            refresh_above(ladder, rung, tag);
        return;
    }
    ladder->new_lines++;
}

void ladder_access(struct ladder *ladder, struct tally *tally, struct line_access access)
{
    uint32_t tag = access.line / SMALLEST_SETS;
    struct cache_set *set = set_of(ladder, 0, tag);
    int way = find_way(set, tag);
    unsigned age = way < 0 ? CACHE_WAYS : promote(set, way);
    if (way < 0) {
        catch_up(ladder, set);
        bool full = set->filled == CACHE_WAYS;
        way = (int)fetch(ladder, tally, 0, set, access);
        climb(ladder, tally, access, full);
    } else {
        ladder->deepest_hit = age > ladder->deepest_hit ? age : ladder->deepest_hit;
    }
    struct line_use *use = &set->uses[way];
    use->used |= access.words;
    use->written |= access.writes ? access.words : 0;
    use->was_read |= access.reads;
    use->last_user = access.site;
    if (age >= NARROW_WAYS && ladder->counting) {
        struct access_site *site = tally_visit(tally, access.site);
        site->burst.narrow_fetches++;
        ladder->missed[0] += age == CACHE_WAYS;
        site->burst.fetches += age == CACHE_WAYS;
        site->data_address = address_of_access(access);
    }
}
