/* Turns a thread's batches of records into its tally. Async-signal-safe.
 *
 * Two samples are drawn. The accesses to one set in 32 go through the ladder of caches. One batch
 * in 16 is examined whole, for counts, strides and contention. */
#ifndef RANKPROF_ACCESS_OBSERVER_H
#define RANKPROF_ACCESS_OBSERVER_H

#include "access/code_map.h"
#include "access/sharing.h"

enum {
    TRACED_CODE_BITS = 14
};

/* Zeroed memory, with the sharer's thread and the stack's bounds set, is ready. */
struct observer {
    uintptr_t stack_start;
    size_t stack_size;
    bool has_company;   /* the process has other threads */
    unsigned set;       /* of this burst's sample */
    uint32_t batch;     /* counts the examined ones */
    int until_examined; /* batches */
    uint64_t accesses;  /* of this burst */
    uint64_t counted;   /* those after the warm-up */
    uint64_t examined;
    uint64_t warm;                          /* the value of `accesses` at which the warm-up ends */
    uint64_t counted_places, traced_places; /* since the last burst ended */
    uintptr_t last_place;
    bool place_repeats;  /* the one before was the same */
    uint64_t checkpoint; /* accesses when the ladder's new lines were last looked at */
    uint64_t began;      /* in CPU time */
    bool traced_code[1 << TRACED_CODE_BITS]; /* by a hash of its address */
    struct sharer sharer;
    struct ladder ladder;
    struct tally tally;
};

/* Threads in the same round sample the same set. */
void observer_begin(struct observer *observer, uint64_t round, bool has_company);

/* At least 15 more records must be readable. */
void observer_take(struct observer *observer, const uint64_t *records, size_t count);

/* Takes a place that the program had reached at a random access. */
void observer_take_place(struct observer *observer, uintptr_t place, bool traced);

/* Whether no burst has traced the code at the place that was just taken. The caller then must. */
bool observer_meets_new_code(struct observer *observer, uintptr_t place);

/* The accesses, beside the traced ones, that the two kinds of stretch in a burst stand for. */
struct burst_reach {
    double traced;
    double counted;
};

/* Counts the burst. Returns false, and counts nothing, if
 * it was too short. */
bool observer_end(struct observer *observer, const struct code_map *map, struct burst_reach reach);

#endif
