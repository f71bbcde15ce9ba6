/* Puts the threads of a TAU profile in order, and groups them by rank. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TAU_THREADS_H
#define RANKPROF_PROFILE_EXCHANGE_TAU_THREADS_H

#include "profile/utility.h"

struct tau_thread {
    uint64_t rank;
    uint64_t context;
    uint64_t thread;
    uint64_t number; /* TAU's own, unless the rank has several contexts */
    size_t data;     /* offsets in a packed profile */
    size_t metadata;
};

struct tau_threads {
    ARRAY(struct tau_thread) list;
    ARRAY(size_t) rank_starts; /* for each rank that has threads */
    uint64_t size;             /* the highest rank plus one */
};

/* Sorts the list, drops repeats and fills in the rest. The path is for messages. */
bool tau_threads_order(struct tau_threads *threads, const char *path);

/* The threads of the rank with this index in rank_starts. */
const struct tau_thread *tau_threads_of(const struct tau_threads *threads, size_t index,
                                        size_t *count);

/* NULL if the ordered list has no thread with the same rank, context and thread. */
struct tau_thread *tau_threads_find(const struct tau_threads *threads,
                                    const struct tau_thread *thread);

void tau_threads_free(struct tau_threads *threads);

#endif
