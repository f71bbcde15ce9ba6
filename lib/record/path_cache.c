/* Adds what the unwinder found to the path cache. */
#include "record/path_cache.h"

#include <stdlib.h>

#include "record/stack_words.h"

/* Enough for about 100,000 paths. A cache that outgrows it starts afresh. */
#define MAX_CACHE_BYTES ((size_t)32 << 20)

/* Where path_cache_find gave up, and how many leading checks had passed by then. */
struct dead_end {
    uint64_t value;
    const void *place;
    size_t passed;
    struct path_entry *entry; /* of which `place` is a check; NULL if it is the frame */
};

void path_cache_init(struct path_cache *cache)
{
    *cache = (struct path_cache){0};
    pair_table_init(&cache->entries);
}

void path_cache_clear(struct path_cache *cache)
{
    for (size_t slot = 0; slot <= cache->entries.mask; slot++) {
        const struct path_entry *entry = cache->entries.slots[slot].value;
        if (entry)
            free((void *)entry->branches);
    }
    pair_table_clear(&cache->entries);
    cache->bytes = 0;
}

static struct dead_end find_dead_end(const struct path_cache *cache, uintptr_t return_address,
                                     const void *frame, const struct stack_words *words)
{
    struct dead_end end = {return_address, frame, 0, NULL};
    struct path_entry *entry;
    while ((entry = pair_table_find(&cache->entries, end.value, (uintptr_t)end.place))) {
        const struct stack_check *failed = path_entry_mismatch(entry);
        if (!failed)
            break;
        for (const struct stack_check *check = entry->checks; check <= failed; check++)
            end.passed +=
                end.passed < words->check_count && words->checks[end.passed].word == check->word;
        end.value = *failed->word;
        end.place = failed;
        end.entry = entry;
    }
    return end;
}

static void add_branch(struct path_cache *cache, struct path_entry *from,
                       const struct stack_check *check, struct path_entry *to)
{
    size_t count = (size_t)(from->end - from->checks);
    if (!from->branches && (from->branches = (struct path_entry **)calloc(count, sizeof to)))
        cache->bytes += count * sizeof to;
    if (from->branches && !from->branches[check - from->checks])
        from->branches[check - from->checks] = to;
}

static struct path_entry *add_entry(struct path_cache *cache, struct dead_end end,
                                    const struct stack_words *words)
{
    static const uintptr_t constant = 0;
    size_t needed = words->check_count - end.passed;
    size_t count = (needed + !needed + CHECKS_PER_ROUND - 1) / CHECKS_PER_ROUND * CHECKS_PER_ROUND;
    size_t size = sizeof(struct path_entry) + count * sizeof(struct stack_check);
    struct path_entry *entry = calloc(1, size);
    if (!entry || !pair_table_insert(&cache->entries, end.value, (uintptr_t)end.place, entry)) {
        free(entry);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        entry->checks[i] =
            i < needed ? words->checks[end.passed + i] : (struct stack_check){&constant, constant};
    entry->selected_by = end.value;
    if (end.entry)
        add_branch(cache, end.entry, end.place, entry);
    entry->end = entry->checks + count;
    entry->frame = frames_intern(words->path.outermost, words->path.addresses, words->path.count);
    cache->bytes += size;
    return entry;
}

uint32_t path_cache_learn(struct path_cache *cache, uintptr_t return_address, const void *frame,
                          struct path_entry **entry)
{
    if (cache->bytes > MAX_CACHE_BYTES)
        path_cache_clear(cache);
    cache->unwinds++;
    *entry = NULL;
    struct stack_words words;
    if (stack_words_find(frame, &words))
        *entry = add_entry(cache, find_dead_end(cache, return_address, frame, &words), &words);
    return *entry ? (*entry)->frame : stack_here(return_address);
}
