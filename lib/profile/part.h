/* A part is the merge of up to BLOCK_PROCESSES consecutive inputs, as plain bytes. Parts are built
 * independently, by threads or on other nodes, and then absorbed in order. */
#ifndef RANKPROF_PROFILE_PART_H
#define RANKPROF_PROFILE_PART_H

#include "profile/block.h"
#include "profile/merge.h"

/* Rank files, or snapshots from a producer. */
struct merge_input {
    size_t count;
    char *const *paths;
    snapshot_producer *produce;
    void *context;
    uint64_t tables;
};

static inline size_t part_count(const struct merge_input *input)
{
    return (input->count + BLOCK_PROCESSES - 1) / BLOCK_PROCESSES;
}

/* Memory that is reused from part to part. A zeroed builder is ready. */
struct part_builder {
    struct block_builder block;
    struct renumbering numbers;
    struct snapshot snapshot;
    struct rank_file_reader reader;
    struct encoder encoder;
};

/* Replaces the output with: a word that holds the offset of the united rows; the blocks; the united
 * rows; and a field with a text for each input, empty unless it was unreadable. Fails only if a
 * producer does. */
bool part_build(struct part_builder *builder, const struct merge_input *input, size_t part,
                struct bytes *output);

void part_builder_free(struct part_builder *builder);

/* Reads and decodes a rank file; returns what is wrong with it, or NULL. */
const char *snapshot_read(struct snapshot *snapshot, struct rank_file_reader *reader,
                          const char *path, uint64_t tables);

#endif
