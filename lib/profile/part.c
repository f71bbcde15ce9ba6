/* Reads consecutive inputs and merges them into a part. */
#include "profile/part.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A block ends early once its values take this much, which bounds each thread's memory. */
enum {
    BLOCK_BYTES = 24 << 20
};

const char *snapshot_read(struct snapshot *snapshot, struct rank_file_reader *reader,
                          const char *path, uint64_t tables)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return strerror(errno);
    const char *problem = rank_file_read(reader, descriptor);
    close(descriptor);
    return problem ? problem : snapshot_decode(snapshot, reader->bytes, reader->length, tables);
}

static bool produce_snapshot(struct part_builder *builder, const struct merge_input *input,
                             size_t index, bool *present)
{
    if (!input->produce(input->context, index, &builder->encoder))
        return false;
    const struct byte_buffer *encoded = must_have((void *)encoder_finish(&builder->encoder));
    *present = encoded->length > 0;
    const char *problem = *present ? snapshot_decode(&builder->snapshot, encoded->bytes,
                                                     encoded->length, input->tables)
                                   : NULL;
    return !problem || report_error("cannot merge input %zu: %s", index + 1, problem);
}

bool part_build(struct part_builder *builder, const struct merge_input *input, size_t part,
                struct bytes *output)
{
    struct united united = {0};
    struct bytes problems = {0};
    size_t first = part * BLOCK_PROCESSES;
    size_t end = input->count - first < BLOCK_PROCESSES ? input->count : first + BLOCK_PROCESSES;
    bool built = true;
    output->count = 0;
    bytes_append(output, KEY(0), sizeof(uint64_t));
    builder->block.first_slot = 0;
    for (size_t index = first; built && index < end; index++) {
        const char *problem = NULL;
        bool present = true;
        if (input->produce)
            built = produce_snapshot(builder, input, index, &present);
        else
            problem = snapshot_read(&builder->snapshot, &builder->reader, input->paths[index],
                                    input->tables);
        bytes_append(&problems, problem ? problem : "", problem ? strlen(problem) + 1 : 1);
        if (built && present && !problem)
            block_add_snapshot(&builder->block, &united, &builder->numbers, &builder->snapshot);
        if (builder->block.byte_count >= BLOCK_BYTES)
            block_flush(&builder->block, &united, output);
    }
    block_flush(&builder->block, &united, output);
    memcpy(output->items, KEY(output->count), sizeof(uint64_t));
    united_save(&united, output);
    field_append(output, problems.items, problems.count);
    free(problems.items);
    united_free(&united);
    return built;
}

void part_builder_free(struct part_builder *builder)
{
    block_builder_free(&builder->block);
    renumbering_free(&builder->numbers);
    snapshot_free(&builder->snapshot);
    rank_file_reader_free(&builder->reader);
    encoder_free(&builder->encoder);
}
