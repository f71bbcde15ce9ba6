/* Turns the rows of a few hundred processes into compressed columns, ordered by united row. */
#ifndef RANKPROF_PROFILE_BLOCK_H
#define RANKPROF_PROFILE_BLOCK_H

#include "profile/united.h"

/* A saved block is a field with this header, a field with its runs, and then for each chunk a
 * field for each of layout.values and one for the slots. A field is empty if it has no run. */
struct block_header {
    uint64_t table;
    uint64_t first_slot;
    uint64_t slot_count;
    uint64_t chunk_count;
};

/* The values of one united row within a block. */
struct block_run {
    uint64_t row;
    uint64_t count;
    uint64_t dense; /* 1 if each slot has exactly one value, so that the slots are not stored */
};

/* A zeroed builder is empty. */
struct block_builder {
    struct bytes entries[TABLE_LIMIT]; /* words: (united index << 8 | slot), then layout.values */
    size_t byte_count;
    size_t first_slot;
    struct packer packers[COLUMN_LIMIT + 1];
};

/* Unites a snapshot's rows, and keeps their values until the next flush. At most BLOCK_PROCESSES
 * may be kept. */
void block_add_snapshot(struct block_builder *builder, struct united *united,
                        struct renumbering *numbers, const struct snapshot *snapshot);

/* Adds the kept values to the spreads, and appends a block for each table. */
void block_flush(struct block_builder *builder, struct united *united, struct bytes *output);

void block_builder_free(struct block_builder *builder);

#endif
