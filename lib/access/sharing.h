/* Finds the cache lines that threads share.
 *
 * A burst slows a thread and hands out its accesses in batches, so it cannot show how they would
 * have interleaved. Lines that two threads both use over and over at about the same time count as
 * contended instead. Lines that pass from one to another in bulk are followed exactly. */
#ifndef RANKPROF_ACCESS_SHARING_H
#define RANKPROF_ACCESS_SHARING_H

#include "access/ladder.h"

enum {
    VISIT_BITS = 11,
};

/* What a thread did with a line within one batch. */
struct visit {
    uint64_t line;
    uint64_t used; /* a bit for each byte, like the next */
    uint64_t written;
    uint16_t repeats; /* accesses to bytes that it had used before */
    uint16_t repeated_writes;
    uint16_t site; /* a writer, if there is one */
};

/* One thread's part. */
struct sharer {
    uint32_t thread; /* not 0 */
    struct visit visits[1 << VISIT_BITS];
};

/* Looks for contention in a whole batch. */
void sharing_examine(struct sharer *sharer, struct tally *tally, const uint64_t *records,
                     size_t count);

/* Follows an access to one of the sampled lines. */
void sharing_follow(const struct sharer *sharer, struct tally *tally, struct line_access access);

#endif
