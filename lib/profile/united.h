/* The distinct rows of many processes, with their spreads.
 *
 * Uniting is associative: the rows of one such set go into another as those of a snapshot do. Rows
 * are numbered in order of arrival, so equal input in equal order gives equal numbers. */
#ifndef RANKPROF_PROFILE_UNITED_H
#define RANKPROF_PROFILE_UNITED_H

#include "profile/layout.h"
#include "profile/packing.h"

struct united_table {
    struct key_map keys;   /* the world's token, and then the key columns */
    ARRAY(uint64_t) cells; /* whole rows, of which the keys and fields are filled in */
    ARRAY(uint32_t) holders;
    ARRAY(struct spread) spreads; /* for each row, one for each of layout.values */
};

/* A zeroed set is empty. A process is known here by its "slot": its place in `processes`. */
struct united {
    struct text_pool texts;
    struct united_table tables[TABLE_LIMIT];
    ARRAY(struct process_row) processes;
};

/* The united number of each row of one source, by its own number; table 0 is the texts. */
struct renumbering {
    ARRAY(uint32_t) tables[TABLE_LIMIT];
};

void unite_texts(struct united *united, struct renumbering *numbers, const char *const *texts,
                 size_t count);

/* Takes tables in the order of united_tables. Row i belongs to worlds[i * world_step]. */
void unite_rows(struct united *united, struct renumbering *numbers, enum table_id table,
                const uint64_t *cells, size_t count, const uint64_t *worlds, size_t world_step);

void unite_process(struct united *united, const struct renumbering *numbers,
                   const struct process_row *process);

/* Appends the set in this machine's byte order. The length is a multiple of 8. */
void united_save(const struct united *united, struct bytes *output);

/* Adds a saved set, whose slots follow the present ones, and returns the byte after it. */
const unsigned char *united_absorb(struct united *united, struct renumbering *numbers,
                                   const unsigned char *saved);

static inline uint64_t united_world(const struct united_table *table, size_t index)
{
    return table->keys.keys[index * table->keys.width];
}

void united_free(struct united *united);
void renumbering_free(struct renumbering *numbers);

/* A field is a length and that many bytes, padded to a multiple of 8. */
void field_append(struct bytes *output, const void *data, size_t length);
const void *field_next(const unsigned char **cursor, size_t *length);

#endif
