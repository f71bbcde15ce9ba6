/* The hash maps of utility.h: open addressing, with each entry's hash kept in its slot, so that
 * neither a collision nor growth has to fetch a key. */
#include "profile/utility.h"

enum {
    FIRST_SLOT_COUNT = 16
};

struct hash_slot {
    uint32_t hash;
    uint32_t number; /* from 1; 0 in a free slot */
};

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product =
        (unsigned __int128)(hash ^ word ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static void double_slots(struct hash_index *index)
{
    size_t count = index->slot_count ? 2 * index->slot_count : FIRST_SLOT_COUNT;
    struct hash_slot *slots = allocate(count, sizeof *slots);
    for (size_t old = 0; old < index->slot_count; old++) {
        if (!index->slots[old].number)
            continue;
        size_t at = index->slots[old].hash;
        while (slots[at & (count - 1)].number)
            at++;
        slots[at & (count - 1)] = index->slots[old];
    }
    free(index->slots);
    *index = (struct hash_index){slots, count};
}

/* Returns the key's slot, or the free one where it belongs. */
static inline struct hash_slot *search_keys(const struct key_map *map, const uint64_t *key,
                                            size_t width, uint32_t *hash)
{
    /* The products do not wait for each other. */
    uint64_t sum = 0;
    for (size_t i = 0; i < width; i++)
        sum = (sum << 21 | sum >> 43) + key[i] * 0xd6e8feb86659fd93;
    *hash = (uint32_t)mix(0, sum);
    for (size_t at = *hash;; at++) {
        struct hash_slot *slot = &map->index.slots[at & (map->index.slot_count - 1)];
        if (!slot->number)
            return slot;
        if (slot->hash != *hash)
            continue;
        uint64_t difference = 0;
        for (size_t i = 0; i < width; i++)
            difference |= map->keys[(slot->number - 1) * width + i] ^ key[i];
        if (!difference)
            return slot;
    }
}

/* The compiler unrolls the search for each common width. */
static inline struct hash_slot *key_slot(const struct key_map *map, const uint64_t *key,
                                         uint32_t *hash)
{
    switch (map->width) {
    case 1:
        return search_keys(map, key, 1, hash);
    case 2:
        return search_keys(map, key, 2, hash);
    case 3:
        return search_keys(map, key, 3, hash);
    case 4:
        return search_keys(map, key, 4, hash);
    default:
        return search_keys(map, key, map->width, hash);
    }
}

size_t key_map_add(struct key_map *map, const uint64_t *key)
{
    if (map->count * 2 >= map->index.slot_count) {
        double_slots(&map->index);
        map->keys = reallocate(map->keys, map->index.slot_count / 2, map->width * sizeof *key);
    }
    uint32_t hash;
    struct hash_slot *slot = key_slot(map, key, &hash);
    if (!slot->number) {
        memcpy(map->keys + map->count * map->width, key, map->width * sizeof *key);
        *slot = (struct hash_slot){hash, (uint32_t)++map->count};
    }
    return slot->number - 1;
}

size_t key_map_find(const struct key_map *map, const uint64_t *key)
{
    return map->count ? (size_t)key_slot(map, key, &(uint32_t){0})->number - 1 : NOT_FOUND;
}

void key_map_free(struct key_map *map)
{
    free(map->keys);
    free(map->index.slots);
    *map = (struct key_map){.width = map->width};
}

static uint32_t text_hash(const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = length;
    size_t done = 0;
    uint64_t words[2];
    for (; done + sizeof words <= length; done += sizeof words) {
        memcpy(words, text + done, sizeof words);
        hash = mix(hash, words[0]) + words[1] * 0xd6e8feb86659fd93;
    }
    uint64_t tail = 0;
    for (; done < length; done++)
        tail = tail * 131 + (unsigned char)text[done];
    return (uint32_t)mix(hash, tail);
}

static struct hash_slot *text_slot(const struct text_pool *pool, const char *text, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct hash_slot *slot = &pool->index.slots[at & (pool->index.slot_count - 1)];
        if (!slot->number ||
            (slot->hash == hash && strcmp(pool->texts.items[slot->number - 1], text) == 0))
            return slot;
    }
}

size_t text_pool_add(struct text_pool *pool, const char *text)
{
    if (!text)
        return 0;
    if (pool->texts.count * 2 >= pool->index.slot_count)
        double_slots(&pool->index);
    uint32_t hash = text_hash(text);
    struct hash_slot *slot = text_slot(pool, text, hash);
    if (!slot->number) {
        *ARRAY_APPEND(&pool->texts) = copy_text(text);
        *slot = (struct hash_slot){hash, (uint32_t)pool->texts.count};
    }
    return slot->number;
}

size_t text_pool_find(const struct text_pool *pool, const char *text)
{
    return text && pool->texts.count ? text_slot(pool, text, text_hash(text))->number : 0;
}

const char *text_pool_get(const struct text_pool *pool, size_t number)
{
    return number && number <= pool->texts.count ? pool->texts.items[number - 1] : NULL;
}

void text_pool_free(struct text_pool *pool)
{
    for (size_t i = 0; i < pool->texts.count; i++)
        free(pool->texts.items[i]);
    free(pool->texts.items);
    free(pool->index.slots);
    *pool = (struct text_pool){0};
}
