/* Finds a call path without unwinding.
 *
 * The first call from a place unwinds the stack, and remembers each stack word that steered the
 * unwinder: the return addresses, and the frame pointers of frames whose size can vary. A later
 * call from the same place and depth compares those words, from the inside out. If all are equal,
 * the unwinder would have found the same path. The first word that differs selects another entry,
 * which holds the words from there on. A word is read only after those inside it have matched, so
 * it is always part of the live stack. */
#ifndef RANKPROF_RECORD_PATH_CACHE_H
#define RANKPROF_RECORD_PATH_CACHE_H

#include "record/attributes.h"
#include "record/pair_table.h"

enum {
    CHECKS_PER_ROUND = 4,
};

struct stack_check {
    const uintptr_t *word;
    uintptr_t value;
};

struct path_entry {
    /* For the cache's user, who sets them. They are zero in a new entry. */
    const void *function;
    uint64_t context;
    struct site *site;

    uintptr_t selected_by;
    struct path_entry **branches; /* NULL, or for each check the first entry that it selected */
    uint32_t frame;
    const struct stack_check *end; /* a whole number of rounds, at least one */
    struct stack_check checks[];
};

/* For one thread. */
struct path_cache {
    struct pair_table entries;
    size_t bytes;
    uint64_t unwinds;
};

void path_cache_init(struct path_cache *cache);
void path_cache_clear(struct path_cache *cache);

/* Below, `frame` is __builtin_frame_address(0) of the function whose caller's path is wanted, and
 * `return_address` its __builtin_return_address(0). */

/* Returns the first check that fails, or NULL. */
static inline const struct stack_check *path_entry_mismatch(const struct path_entry *entry)
{
    const struct stack_check *check = entry->checks;
    const struct stack_check *end = entry->end;
    do {
#pragma GCC unroll 4
        for (int i = 0; i < CHECKS_PER_ROUND; i++) {
            if (UNLIKELY(*check[i].word != check[i].value))
                return &check[i];
        }
        check += CHECKS_PER_ROUND;
    } while (check != end);
    return NULL;
}

/* The entry that a failed check selects, or NULL. Most checks select only one, without a search. */
static inline struct path_entry *path_cache_branch(const struct path_cache *cache,
                                                   const struct path_entry *entry,
                                                   const struct stack_check *failed)
{
    uintptr_t value = *failed->word;
    struct path_entry *first = entry->branches ? entry->branches[failed - entry->checks] : NULL;
    return first && first->selected_by == value
               ? first
               : pair_table_find(&cache->entries, value, (uintptr_t)failed);
}

/* Returns the entry for the present stack, or NULL if there is none yet. */
static inline struct path_entry *path_cache_find(const struct path_cache *cache,
                                                 uintptr_t return_address, const void *frame)
{
    struct path_entry *entry = pair_table_find(&cache->entries, return_address, (uintptr_t)frame);
    for (const struct stack_check *failed;
         LIKELY(entry) && UNLIKELY(failed = path_entry_mismatch(entry));)
        entry = path_cache_branch(cache, entry, failed);
    return entry;
}

/* For when path_cache_find has failed: unwinds, and returns the path. `*entry` becomes its new
 * entry, or NULL where the stack cannot be cached. Earlier entries may be freed. */
uint32_t path_cache_learn(struct path_cache *cache, uintptr_t return_address, const void *frame,
                          struct path_entry **entry);

#endif
