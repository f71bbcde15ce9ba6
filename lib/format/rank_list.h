/* Lists of numbers such as "0-7,12,16-64:4", for ranks and CPUs. Nothing here allocates.
 *
 * Commas or blanks separate the items. "8-" runs to the last rank, and ":4" is a step. */
#ifndef RANKPROF_FORMAT_RANK_LIST_H
#define RANKPROF_FORMAT_RANK_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rank_range {
    uint32_t first;
    uint32_t last; /* UINT32_MAX for an open end */
    uint32_t step;
};

/* Reads the item at *cursor and moves past it. Returns false at the end or at a mistake. */
bool rank_list_next(const char **cursor, struct rank_range *range);

/* An empty list is not valid. */
bool rank_list_is_valid(const char *list);

bool rank_list_contains(const char *list, uint32_t rank);

/* Folds ascending ranks into ranges, and returns how many of them fit into `size` bytes. Twelve
 * bytes for each rank and one more are always enough. */
size_t rank_list_fold(char *text, size_t size, const uint32_t *ranks, size_t count);

#endif
