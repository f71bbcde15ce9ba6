/* Turns the bytes of a rank file back into rows.
 *
 * Nothing here prints: a function returns NULL on success, and otherwise a constant text that says
 * what is wrong with the input. Memory is at most a fixed multiple of the input's size. */
#ifndef RANKPROF_FORMAT_DECODER_H
#define RANKPROF_FORMAT_DECODER_H

#include <stdbool.h>

#include "format/tables.h"

enum {
    SNAPSHOT_BYTE_LIMIT = 1 << 28,
    SNAPSHOT_CELL_LIMIT = 1 << 25,
    TEXT_BYTE_LIMIT = 1 << 22,
    NESTING_LIMIT = 1 << 12, /* of frames in a path, and of regions */
    WORLD_SIZE_LIMIT = 1 << 22,
};

#define TABLE_BIT(table) (UINT64_C(1) << (table))
#define EVERY_TABLE UINT64_MAX

/* A zeroed snapshot is ready, and decoding into it again reuses its memory. */
struct snapshot {
    /* Arrays of struct NAME_row, with every column that this build knows. Each reference is 0 or
     * lies within its table; one into the same table points to an earlier row. */
    uint64_t *cells[TABLE_LIMIT];
    size_t row_counts[TABLE_LIMIT]; /* number 0 counts the texts */
    const char **texts;             /* by cell, so texts[0] is NULL; they point into the input */
    size_t capacities[TABLE_LIMIT];
    uint16_t *depths;
};

#define SNAPSHOT_ROWS(snapshot, name) ((const struct name##_row *)(snapshot)->cells[TABLE_##name])

/* The table that cells of this type refer to; 0 for texts. Only for types from TYPE_TEXT on. */
enum table_id referred_table(enum column_type type);

/* Decodes the process row, the texts and those `tables` (a set of TABLE_BIT) that are present.
 * References into a table that was left out become 0. */
const char *snapshot_decode(struct snapshot *snapshot, const void *bytes, size_t length,
                            uint64_t tables);

void snapshot_free(struct snapshot *snapshot);

/* Holds the newest whole snapshot of a file. A zeroed reader is ready, and may be used again. */
struct rank_file_reader {
    unsigned char *bytes;
    size_t length;
    size_t capacity;
};

/* What rank_file_read returns for a rank that ended before its first snapshot was written. */
extern const char rank_file_unwritten[];

/* Safe while the rank is still writing. */
const char *rank_file_read(struct rank_file_reader *reader, int descriptor);

void rank_file_reader_free(struct rank_file_reader *reader);

#endif
