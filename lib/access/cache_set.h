/* One set of a simulated cache: its lines, their order of use, and what was done with each. */
#ifndef RANKPROF_ACCESS_CACHE_SET_H
#define RANKPROF_ACCESS_CACHE_SET_H

#include <emmintrin.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

#include "format/tables_access.h"

#define EACH_WAY UINT64_C(0x1111111111111111)

/* The use of a line reaches a cache when the one below evicts it. */
struct line_use {
    uint16_t used;
    uint16_t written;
    uint16_t recent; /* used during its last stay in the smallest cache */
    uint16_t fetcher;
    uint16_t last_user;
    bool was_read;
};

struct cache_set {
    alignas(64) uint32_t tags[CACHE_WAYS];
    uint64_t order; /* the ways, four bits each, most recent lowest */
    uint32_t burst; /* the set is empty unless this is the ladder's */
    uint32_t filled;
    struct line_use uses[CACHE_WAYS];
};

/* -1 if the line is not there. */
static inline int find_way(const struct cache_set *set, uint32_t tag)
{
    const __m128i *tags = (const __m128i *)set->tags;
    __m128i wanted = _mm_set1_epi32((int)tag);
    __m128i low =
        _mm_packs_epi32(_mm_cmpeq_epi32(tags[0], wanted), _mm_cmpeq_epi32(tags[1], wanted));
    __m128i high =
        _mm_packs_epi32(_mm_cmpeq_epi32(tags[2], wanted), _mm_cmpeq_epi32(tags[3], wanted));
    unsigned found = _mm_movemask_epi8(_mm_packs_epi16(low, high)) & ((1U << set->filled) - 1);
    return found ? __builtin_ctz(found) : -1;
}

/* Makes the way the most recent, and returns how many were more recent. */
static inline unsigned promote(struct cache_set *set, unsigned way)
{
    uint64_t differences = set->order ^ way * EACH_WAY;
    unsigned shift = __builtin_ctzll((differences - EACH_WAY) & ~differences & EACH_WAY << 3) - 3;
    uint64_t newer = set->order & ((UINT64_C(1) << shift) - 1);
    set->order = (set->order & ~UINT64_C(15) << shift) | newer << 4 | way;
    return shift / 4;
}

#endif
