/* Messages, memory and containers for everything that runs outside the job.
 *
 * The error convention: the function that knows the cause tells the user with report_error, once,
 * and returns false or NULL; its callers only pass the failure on. Running out of memory ends the
 * program with status 1, so allocation never returns NULL. */
#ifndef RANKPROF_PROFILE_UTILITY_H
#define RANKPROF_PROFILE_UTILITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Both print "rankprof: MESSAGE\n" on standard error, with control characters made harmless.
 * report_error returns false. */
void report_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define report_error(...) (report_note(__VA_ARGS__), false)

/* Ends the program if a library could not allocate this. */
void *must_have(void *memory) __attribute__((returns_nonnull));

/* Results are released with free. allocate zeroes; reallocate does not. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_text(const char *text); /* NULL for NULL */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* A growable array: ARRAY(int) numbers = {0}; *ARRAY_APPEND(&numbers) = 7; free(numbers.items).
 * New items are zeroed. Growing moves the items. */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define ARRAY_EXTEND(array, extra)                                                      \
    ((__typeof__((array)->items))array_extend((void *)&(array)->items, &(array)->count, \
                                              &(array)->capacity, sizeof *(array)->items, extra))
#define ARRAY_APPEND(array) ARRAY_EXTEND(array, 1)
void array_grow(void *items_pointer, size_t count, size_t *capacity, size_t size, size_t extra);

static inline void *array_extend(void *items_pointer, size_t *count, size_t *capacity, size_t size,
                                 size_t extra)
{
    if (*capacity - *count < extra || !*capacity)
        array_grow(items_pointer, *count, capacity, size, extra);
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    *count += extra;
    return memset(items + (*count - extra) * size, 0, extra * size);
}

/* The inside of the two maps below. */
struct hash_index {
    struct hash_slot *slots;
    size_t slot_count;
};

/* A hash map that numbers its keys 0, 1, 2... in order of arrival; keep the values in an ARRAY
 * beside it. A key is `width` numbers: struct key_map map = {.width = 2}. */
struct key_map {
    size_t width;
    size_t count;
    uint64_t *keys; /* key n starts at keys[n * width] */
    struct hash_index index;
};

#define NOT_FOUND SIZE_MAX
#define KEY(...) ((const uint64_t[]){__VA_ARGS__})

/* Returns the key's number, which equals the earlier `count` if the key is new. */
size_t key_map_add(struct key_map *map, const uint64_t *key);
size_t key_map_find(const struct key_map *map, const uint64_t *key); /* or NOT_FOUND */
void key_map_free(struct key_map *map);                              /* leaves it empty and ready */

/* The same for texts, which are copied and never move. Numbers start at 1; 0 stands for NULL.
 * A zeroed pool is ready. */
struct text_pool {
    ARRAY(char *) texts; /* text n is items[n - 1] */
    struct hash_index index;
};

size_t text_pool_add(struct text_pool *pool, const char *text);
size_t text_pool_find(const struct text_pool *pool, const char *text); /* or 0 */
const char *text_pool_get(const struct text_pool *pool, size_t number);
void text_pool_free(struct text_pool *pool);

#endif
