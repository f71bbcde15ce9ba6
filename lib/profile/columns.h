/* Reads the per-process values of a merged file, block by block and run by run. */
#ifndef RANKPROF_PROFILE_COLUMNS_H
#define RANKPROF_PROFILE_COLUMNS_H

#include "profile/reader.h"

/* The blocks of a table, by first slot; NULL if none. All tables cut their blocks at the same
 * slots. */
struct stored_block *table_blocks(struct profile *profile, enum table_id table, size_t *count);

/* Whether any of the block's processes is chosen. */
bool block_is_chosen(const struct profile *profile, const struct stored_block *block,
                     const bool *chosen);

/* Walks the runs of one block. A zeroed cursor is ready to be started, also more than once. */
struct run_cursor {
    struct profile *profile;
    const struct layout *layout;
    const struct stored_block *block;
    const struct block_run *run; /* the current one */
    size_t next;                 /* the index of the run after it */
    size_t chunk;
    size_t chunk_start; /* the index of the chunk's first run */
    size_t in_chunk;    /* values so far */
    struct column_state {
        struct unpacker unpacker;
        size_t chunk; /* the one in the unpacker, plus one; 0 if none */
        size_t next;  /* the index of the run at the unpacker's position */
        ARRAY(uint64_t) values;
    } columns[COLUMN_LIMIT + 1];
};

void cursor_start(struct run_cursor *cursor, struct profile *profile, enum table_id table,
                  struct stored_block *block);
bool cursor_next(struct run_cursor *cursor);

/* Each may be called once for a run, and returns run->count numbers, which last until the next run.
 * Slots count from the block's first, and never descend. */
const uint64_t *cursor_values(struct run_cursor *cursor, size_t column);
const uint64_t *cursor_slots(struct run_cursor *cursor);

void cursor_free(struct run_cursor *cursor);

/* The wanted rows of a block's chosen processes, ordered by process. */
struct scanned_block {
    size_t ends[BLOCK_PROCESSES]; /* for each slot, the index after its last row */
    ARRAY(uint32_t) numbers;
    ARRAY(uint64_t) cells;
    struct run_cursor cursor;
};

/* The arguments are those of selection_scan. A zeroed result is ready, and may be used again. */
void scan_block(struct scanned_block *scanned, struct profile *profile, enum table_id table,
                struct stored_block *block, const bool *chosen, uint64_t columns,
                const bool *wanted);
void scanned_block_free(struct scanned_block *scanned);

#endif
