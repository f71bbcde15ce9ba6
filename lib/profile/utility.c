/* Messages, checked allocation, growable arrays and hash maps. */
#include "profile/utility.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_SLOT_COUNT = 16
};

void *must_have(void *memory)
{
    if (!memory) {
        fputs("rankprof: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

static char *format_arguments(const char *format, va_list arguments)
{
    char *text;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void report_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_arguments(format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)message; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* U+0080 to U+009F */
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    fprintf(stderr, "rankprof: %s\n", message);
    free(message);
}

void *allocate(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return must_have(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *copy_text(const char *text)
{
    return text ? must_have(strdup(text)) : NULL;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    return text;
}

void *array_extend(void *items_pointer, size_t *count, size_t *capacity, size_t size, size_t extra)
{
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    if (!items || *capacity - *count < extra) {
        *capacity = *count + (extra > *count ? extra : *count);
        items = reallocate(items, *capacity, size);
        memcpy(items_pointer, &items, sizeof items);
    }
    char *added = memset(items + *count * size, 0, extra * size);
    *count += extra;
    return added;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product =
        (unsigned __int128)(hash ^ word ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Replaces the slots with twice as many empty ones once they are half full. */
static bool renew_slots(uint32_t **slots, size_t *slot_count, size_t used)
{
    if (used * 2 < *slot_count)
        return false;
    free(*slots);
    *slot_count = *slot_count ? *slot_count * 2 : FIRST_SLOT_COUNT;
    *slots = allocate(*slot_count, sizeof **slots);
    return true;
}

static uint32_t *key_slot(const struct key_map *map, const uint64_t *key)
{
    size_t width = map->width;
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++)
        hash = mix(hash, key[i]);
    for (;; hash++) {
        uint32_t *slot = &map->slots[hash & (map->slot_count - 1)];
        if (!*slot)
            return slot;
        const uint64_t *held = map->keys + (*slot - 1) * width;
        uint64_t difference = 0;
        for (size_t i = 0; i < width; i++)
            difference |= held[i] ^ key[i];
        if (!difference)
            return slot;
    }
}

size_t key_map_add(struct key_map *map, const uint64_t *key)
{
    if (renew_slots(&map->slots, &map->slot_count, map->count)) {
        map->keys = reallocate(map->keys, map->slot_count / 2, map->width * sizeof *key);
        for (size_t i = 0; i < map->count; i++)
            *key_slot(map, map->keys + i * map->width) = (uint32_t)i + 1;
    }
    uint32_t *slot = key_slot(map, key);
    if (!*slot) {
        memcpy(map->keys + map->count * map->width, key, map->width * sizeof *key);
        *slot = (uint32_t)++map->count;
    }
    return *slot - 1;
}

size_t key_map_find(const struct key_map *map, const uint64_t *key)
{
    return map->count ? (size_t)*key_slot(map, key) - 1 : NOT_FOUND;
}

void key_map_free(struct key_map *map)
{
    free(map->keys);
    free(map->slots);
    *map = (struct key_map){.width = map->width};
}

static uint32_t *text_slot(const struct text_pool *pool, const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = length;
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= length; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        hash = mix(hash, word);
    }
    uint64_t tail = 0;
    for (; done < length; done++)
        tail = tail << 8 | (unsigned char)text[done];
    for (hash = mix(hash, tail);; hash++) {
        uint32_t *slot = &pool->slots[hash & (pool->slot_count - 1)];
        if (!*slot || strcmp(pool->texts.items[*slot - 1], text) == 0)
            return slot;
    }
}

size_t text_pool_add(struct text_pool *pool, const char *text)
{
    if (!text)
        return 0;
    if (renew_slots(&pool->slots, &pool->slot_count, pool->texts.count))
        for (size_t i = 0; i < pool->texts.count; i++)
            *text_slot(pool, pool->texts.items[i]) = (uint32_t)i + 1;
    uint32_t *slot = text_slot(pool, text);
    if (!*slot) {
        *ARRAY_APPEND(&pool->texts) = copy_text(text);
        *slot = (uint32_t)pool->texts.count;
    }
    return *slot;
}

size_t text_pool_find(const struct text_pool *pool, const char *text)
{
    return text && pool->texts.count ? *text_slot(pool, text) : 0;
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
    free(pool->slots);
    *pool = (struct text_pool){0};
}
