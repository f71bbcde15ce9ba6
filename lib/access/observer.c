/* Draws the two samples from each batch. */
#include "access/observer.h"

#include <emmintrin.h>
#include <stdlib.h>

#include "access/heap.h"

enum {
    SET_PERIOD = SMALLEST_SETS * CACHE_LINE_BYTES,
    CODE_PIECE = 512,
    WARM_UP = 8 << 10,
    LEAST_COUNTED = 16 << 10,
    CHECKPOINT = 1 << 20,
    /* A burst is late once this few accesses meet a new line, or after this much CPU time. */
    SETTLED_ONE_IN = 4096,
    LATE = 48 * MILLISECOND,
    FILLING = 64 << 10, /* accesses in which most code fills the smallest cache, and to spare */
};

void observer_begin(struct observer *observer, uint64_t round, bool has_company)
{
    /* Any few rounds in a row are spread evenly, for data with a stride of a power of two. */
    observer->set = round % SMALLEST_SETS;
    observer->has_company = has_company;
    observer->checkpoint = observer->accesses;
    observer->warm = observer->accesses + WARM_UP;
    observer->until_examined = (int)hash_bits(round, 2);
    observer->began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    ladder_empty(&observer->ladder);
}

/* A bit for each of 16 records that begins in the sampled set or shortly before it. */
static uint64_t are_near(const uint64_t *records, uint32_t start)
{
    __m128i lows[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        const float *pair = (const float *)&records[4 * i];
        __m128 low = _mm_shuffle_ps(_mm_loadu_ps(pair), _mm_loadu_ps(pair + 4), 0x88);
        lows[i] = _mm_and_si128(
            _mm_add_epi32(_mm_castps_si128(low), _mm_set1_epi32((int)(MAX_ACCESS_BYTES - start))),
            _mm_set1_epi32(SET_PERIOD - 1));
    }
    __m128i limit = _mm_set1_epi16(CACHE_LINE_BYTES + MAX_ACCESS_BYTES);
    return (uint16_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm_cmplt_epi16(_mm_packs_epi32(lows[0], lows[1]), limit),
                        _mm_cmplt_epi16(_mm_packs_epi32(lows[2], lows[3]), limit)));
}

/* A bit for each of up to 64 records that touches the sampled set. It reads up to 15 beyond them.
 */
static uint64_t are_sampled(const struct observer *observer, const uint64_t *records, size_t count)
{
    uint32_t start = observer->set * CACHE_LINE_BYTES;
    uint64_t near = 0, sampled = 0;
    for (size_t i = 0; i < count; i += 16)
        near |= are_near(records + i, start) << i;
    for (near &= UINT64_MAX >> (64 - count); near; near &= near - 1) {
        unsigned i = __builtin_ctzll(near);
        uint32_t reach = observer->tally.site_bytes[record_site(records[i])] - 1;
        sampled |= (uint64_t)(((uint32_t)records[i] + reach - start) % SET_PERIOD <
                              CACHE_LINE_BYTES + reach)
                   << i;
    }
    return sampled;
}

static void simulate(struct observer *observer, uint64_t record)
{
    struct tally *tally = &observer->tally;
    uint16_t site = tally_site_of(tally, record);
    enum access_kind kind = tally->sites[site].kind;
    if (site == NO_SITE || kind == ACCESS_STREAM)
        return;
    uint64_t address = record_address(record);
    unsigned first = address % CACHE_LINE_BYTES / WORD_BYTES;
    unsigned last = (address % CACHE_LINE_BYTES + tally->site_bytes[site] - 1) / WORD_BYTES;
    uint64_t words = (UINT64_C(2) << last) - (UINT64_C(1) << first);
    for (uint64_t line = address / CACHE_LINE_BYTES; words; line++, words >>= 16) {
        if (line % SMALLEST_SETS != observer->set)
            continue;
        struct line_access access = {
            .line = line,
            .words = kind == ACCESS_PREFETCH ? 0 : (uint16_t)words,
            .site = site,
            .reads = kind == ACCESS_READ || kind == ACCESS_MODIFY,
            .writes = kind == ACCESS_WRITE || kind == ACCESS_MODIFY,
        };
        ladder_access(&observer->ladder, tally, access);
        if (observer->has_company)
            sharing_follow(&observer->sharer, tally, access);
    }
}

static void take_step(struct access_site *site, int64_t step)
{
    site->steps++;
    if (llabs(step) <= CACHE_LINE_BYTES)
        return;
    if (step == site->last_long_step) {
        site->stride_steps++;
        site->stride_bytes += llabs(step);
    } else {
        site->random_steps++;
    }
    site->last_long_step = step;
}

static void examine(struct observer *observer, const uint64_t *records, size_t count)
{
    struct tally *tally = &observer->tally;
    observer->batch++;
    observer->examined += count;
    for (size_t i = 0; i < count; i++) {
        struct access_site *site = tally_visit(tally, tally_site_of(tally, records[i]));
        site->burst.accesses++;
        if (site->batch == observer->batch)
            take_step(site, (int64_t)(records[i] - site->last_address));
        site->batch = observer->batch;
        site->last_address = records[i];
        /* A prefetch can be at fault without ever missing. */
        if (site->kind == ACCESS_PREFETCH)
            site->data_address = record_address(records[i]);
    }
    if (observer->has_company)
        sharing_examine(&observer->sharer, tally, records, count);
}

static void check_whether_late(struct observer *observer)
{
    struct ladder *ladder = &observer->ladder;
    ladder->late = ladder->new_lines * SMALLEST_SETS * SETTLED_ONE_IN < CHECKPOINT ||
                   nanoseconds(CLOCK_THREAD_CPUTIME_ID) - observer->began >= LATE;
    ladder->under_way = true;
    ladder->new_lines = 0;
    observer->checkpoint = observer->accesses;
}

void observer_take(struct observer *observer, const uint64_t *records, size_t count)
{
    for (size_t i = 0; i < count; i += 64)
        for (uint64_t rest = are_sampled(observer, records + i, count - i < 64 ? count - i : 64);
             rest; rest &= rest - 1)
            simulate(observer, records[i + __builtin_ctzll(rest)]);
    if (observer->ladder.counting) {
        observer->counted += count;
        observer->until_examined--;
    }
    if (observer->until_examined < 0) {
        examine(observer, records, count);
        /* At random, so as not to keep step with a loop; a short batch has the same chance. */
        uint64_t batch = observer->batch;
        observer->until_examined = (int)hash_bits(batch * batch, 5);
    }
    observer->accesses += count;
    observer->ladder.counting = observer->accesses >= observer->warm;
    if (observer->accesses - observer->checkpoint >= CHECKPOINT)
        check_whether_late(observer);
}

/* Returns whether it was not noted before. */
static bool note_as_traced(struct observer *observer, uintptr_t key)
{
    bool *traced = &observer->traced_code[hash_bits(key, TRACED_CODE_BITS)];
    bool is_new = !*traced;
    *traced = true;
    return is_new;
}

/* A long loop is new even in a function that was traced, like that of memset for large blocks. */
bool observer_meets_new_code(struct observer *observer, uintptr_t place)
{
    return note_as_traced(observer, place / CODE_PIECE) ||
           (observer->place_repeats && note_as_traced(observer, place));
}

void observer_take_place(struct observer *observer, uintptr_t place, bool traced)
{
    if (traced && !observer->ladder.counting)
        return;
    observer->place_repeats = place == observer->last_place;
    observer->last_place = place;
    if (traced)
        observer_meets_new_code(observer, place);
    ++*(traced ? &observer->traced_places : &observer->counted_places);
    struct link_key key = {.frame = frame_of_address(place),
                           .link = traced ? LINK_TRACED_PLACE : LINK_COUNTED_PLACE};
    tally_pending_link(&observer->tally, key, 1);
}

/* True of four numbers between each power of two and the next. */
static bool has_few_digits(uint32_t number)
{
    return number == 0 || number >> __builtin_ctz(number) < 8;
}

static void name_data(struct observer *observer, const struct code_map *map, uint16_t number)
{
    struct access_site *site = &observer->tally.sites[number];
    uintptr_t address = site->data_address;
    observer->tally.region = site->region;
    struct link_key key = {.frame = tally_frame(&observer->tally, number), .link = LINK_STACK};
    if (code_map_overlaps(map, address, 1)) {
        /* Each address costs a frame, so it stands for ever more of the later ones. */
        if (has_few_digits(site->global_uses))
            site->global_frame = frame_of_address(address);
        site->global_uses++;
        key.link = LINK_GLOBAL;
        key.other = site->global_frame;
    } else if (address - observer->stack_start >= observer->stack_size) {
        key.link = LINK_HEAP;
        key.other = heap_find(address);
    }
    if (key.other || key.link == LINK_STACK)
        tally_link(&observer->tally, key);
}

/* In a burst that is short for a cache, only phases with many misses fill it. So such a burst
 * decides little about that cache, unless it alone has seen the instruction. */
static void favour_long_bursts(const struct observer *observer, double weights[CACHE_RUNGS])
{
    for (unsigned rung = 1; rung < CACHE_RUNGS; rung++) {
        unsigned doublings = rung > LAST_SHORT_RUNG ? rung + 2 : rung;
        double part = (double)observer->accesses / (FILLING << doublings);
        weights[rung] *= part < 1 ? part * part * part : 1;
    }
}

bool observer_end(struct observer *observer, const struct code_map *map, struct burst_reach reach)
{
    struct tally *tally = &observer->tally;
    struct burst_weights weights = {0};
    bool counts = observer->counted >= LEAST_COUNTED && observer->examined > 0;
    if (counts) {
        double all = reach.traced + (double)observer->accesses;
        weights.observed = (double)observer->accesses / (double)observer->examined;
        weights.examined = all / (double)observer->examined;
        weights.sampled = all / (double)observer->counted * SMALLEST_SETS;
        weights.counted_place =
            observer->counted_places
                ? (reach.counted + (double)observer->accesses) / (double)observer->counted_places
                : 0;
        weights.traced_place = observer->traced_places ? all / (double)observer->traced_places : 0;
    }
    observer->counted_places = observer->traced_places = 0;
    for (size_t i = 0; i < tally->listed_count; i++) {
        const struct access_site *site = &tally->sites[tally->listed[i]];
        if (site->data_address && site->burst.accesses > 0)
            name_data(observer, map, tally->listed[i]);
    }
    ladder_weigh(&observer->ladder, weights.sampled, weights.outcome);
    favour_long_bursts(observer, weights.outcome);
    tally_end_burst(tally, &weights);
    observer->accesses = observer->counted = observer->examined = 0;
    return counts;
}
