/* A part is the merge of up to BLOCK_PROCESSES consecutive inputs, as plain bytes. Parts are built
 * independently, by threads or on other nodes, and then absorbed in order. */
#ifndef RANKPROF_PROFILE_PART_H
#define RANKPROF_PROFILE_PART_H

#include "profile/block.h"
#include "profile/merge.h"

/* Rank files, or snapshots from a producer. */
struct merge_input {
    size_t count;
    size_t part_size; /* inputs in each part, up to BLOCK_PROCESSES */
    char *const *paths;
    snapshot_producer *produce;
    void *context;
    uint64_t tables;
};

/* Fewer large files go into a part, so that its size has a bound. */
size_t part_size_for(char *const *paths, size_t count);

static inline size_t part_count(const struct merge_input *input)
{
    return (input->count + input->part_size - 1) / input->part_size;
}

/* The index after the part's last input. */
static inline size_t part_end(const struct merge_input *input, size_t part)
{
    return part + 1 < part_count(input) ? (part + 1) * input->part_size : input->count;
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
