/* Simulates the ladder of caches, on one of every 32 sets.
 *
 * Each cache has the sets of the one below split in two, and evicts the least recently used line.
 * So it holds all that the one below holds, and an access stops at the first in which its line is
 * the most recent. */
#ifndef RANKPROF_ACCESS_LADDER_H
#define RANKPROF_ACCESS_LADDER_H

#include "access/cache_set.h"
#include "access/tally.h"

enum {
    SMALLEST_SETS = SMALLEST_CACHE_BYTES / CACHE_LINE_BYTES / CACHE_WAYS,
    LAST_SHORT_RUNG = 5, /* 1 MiB, which a short burst nearly fills; long ones judge the rest */
    WORD_BYTES = 4,      /* the use of a line is known in pieces of this size */
};

/* The part of an access that lies in one line. */
struct line_access {
    uint64_t line; /* the address divided by the line's size */
    uint16_t words;
    uint16_t site;
    bool reads;
    bool writes;
};

static inline uint64_t address_of_access(struct line_access access)
{
    return access.line * CACHE_LINE_BYTES +
           (access.words ? __builtin_ctz(access.words) * WORD_BYTES : 0);
}

struct ladder {
    uint32_t burst;
    bool counting;  /* the smallest cache is warm */
    bool under_way; /* the first rush of new lines is over */
    bool late;      /* so much has been seen that a set which is not full counts too */
    uint64_t new_lines;
    /* Of this burst: the outcomes that were counted at each rung, and the misses among them. */
    uint64_t judged[CACHE_RUNGS], missed[CACHE_RUNGS];
    unsigned deepest_hit; /* by age, since the last miss in the smallest cache */
    struct cache_set sets[1 << CACHE_RUNGS];
};

void ladder_empty(struct ladder *ladder);

/* Sets how many accesses of the burst an outcome at each rung stands for, times `weight`, and
 * forgets the outcomes. */
void ladder_weigh(struct ladder *ladder, double weight, double weights[CACHE_RUNGS]);

/* All lines since the ladder was emptied must belong to one set of the smallest cache. */
void ladder_access(struct ladder *ladder, struct tally *tally, struct line_access access);

#endif
