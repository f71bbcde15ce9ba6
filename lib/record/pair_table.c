/* Open addressing, kept sparse so that the first probe nearly always decides. */
#include "record/pair_table.h"

#include <stdlib.h>

enum {
    SLOTS_PER_VALUE = 4,
    FIRST_SIZE = 256,
};

struct pair_slot pair_table_empty;

void pair_table_init(struct pair_table *table)
{
    *table = (struct pair_table){.slots = &pair_table_empty};
}

static void place(struct pair_table *table, struct pair_slot slot)
{
    size_t index = pair_table_home(table, slot.first, slot.second);
    while (table->slots[index].value)
        index = (index + 1) & table->mask;
    table->slots[index] = slot;
    table->count++;
}

static void free_slots(struct pair_table *table)
{
    if (table->mask)
        free(table->slots);
}

bool pair_table_insert(struct pair_table *table, uint64_t first, uint64_t second, void *value)
{
    if (table->count * SLOTS_PER_VALUE >= table->mask) {
        size_t size = table->mask ? 2 * (table->mask + 1) : FIRST_SIZE;
        struct pair_table larger = {calloc(size, sizeof *larger.slots), size - 1, 0};
        if (!larger.slots)
            return false;
        for (size_t index = 0; index <= table->mask; index++) {
            if (table->slots[index].value)
                place(&larger, table->slots[index]);
        }
        free_slots(table);
        *table = larger;
    }
    place(table, (struct pair_slot){first, second, value});
    return true;
}

void pair_table_clear(struct pair_table *table)
{
    for (size_t index = 0; index <= table->mask; index++)
        free(table->slots[index].value);
    free_slots(table);
    pair_table_init(table);
}

uint64_t text_hash(const char *text, size_t max_length)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < max_length && text[i]; i++)
        hash = hash_combine(hash, (unsigned char)text[i]);
    return hash;
}
