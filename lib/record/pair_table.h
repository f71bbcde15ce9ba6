/* A hash table from two words to a pointer, for one thread. It uses malloc. */
#ifndef RANKPROF_RECORD_PAIR_TABLE_H
#define RANKPROF_RECORD_PAIR_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record/attributes.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15

struct pair_slot {
    uint64_t first;
    uint64_t second;
    void *value; /* NULL in a free slot */
};

struct pair_table {
    struct pair_slot *slots;
    size_t mask;
    size_t count;
};

/* The slots of every empty table. Never written. */
extern HIDDEN struct pair_slot pair_table_empty;

void pair_table_init(struct pair_table *table);

/* The key must be new. Returns false if memory has run out. */
bool pair_table_insert(struct pair_table *table, uint64_t first, uint64_t second, void *value);

/* Frees every value too, and leaves the table empty. */
void pair_table_clear(struct pair_table *table);

static inline uint64_t hash_combine(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * GOLDEN_RATIO + 1;
    return hash ^ hash >> 29;
}

uint64_t text_hash(const char *text, size_t max_length);

static inline size_t pair_table_home(const struct pair_table *table, uint64_t first,
                                     uint64_t second)
{
    return ((first ^ (second << 23 | second >> 41)) * GOLDEN_RATIO >> 40) & table->mask;
}

static inline void *pair_table_find(const struct pair_table *table, uint64_t first, uint64_t second)
{
    for (size_t index = pair_table_home(table, first, second);; index = (index + 1) & table->mask) {
        const struct pair_slot *slot = &table->slots[index];
        if (LIKELY(slot->first == first && slot->second == second))
            return slot->value;
        if (!slot->value)
            return NULL;
    }
}

#endif
