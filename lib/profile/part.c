/* Reads consecutive inputs and merges them into a part. */
#include "profile/part.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A block ends early once its values take this much, which bounds each thread's memory. */
    BLOCK_BYTES = 24 << 20,
    PART_INPUT_BYTES = 32 << 20,
    SIZE_SAMPLES = 8,
    FILES_AHEAD = 8,
};

size_t part_size_for(char *const *paths, size_t count)
{
    size_t largest = PART_INPUT_BYTES / BLOCK_PROCESSES;
    for (size_t sample = 1; count > 1 && sample <= SIZE_SAMPLES; sample++) {
        struct stat status;
        if (stat(paths[sample * (count - 1) / SIZE_SAMPLES], &status) == 0 &&
            (size_t)status.st_size > largest)
            largest = (size_t)status.st_size;
    }
    return (PART_INPUT_BYTES + largest - 1) / largest;
}

/* Returns a descriptor, or the negated errno value. A FIFO must not block the merge. */
static int open_rank_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return descriptor < 0 ? -errno : descriptor;
}

static const char *read_and_close(struct snapshot *snapshot, struct rank_file_reader *reader,
                                  int descriptor, uint64_t tables)
{
    if (descriptor < 0)
        return strerror(-descriptor);
    const char *problem = rank_file_read(reader, descriptor);
    close(descriptor);
    return problem ? problem : snapshot_decode(snapshot, reader->bytes, reader->length, tables);
}

const char *snapshot_read(struct snapshot *snapshot, struct rank_file_reader *reader,
                          const char *path, uint64_t tables)
{
    return read_and_close(snapshot, reader, open_rank_file(path), tables);
}

/* Files that a job has just written are in no cache here, so several are asked for at once. */
struct open_files {
    int descriptors[FILES_AHEAD];
    size_t next;
    size_t end;
};

static int take_file(struct open_files *files, char *const *paths, size_t index)
{
    for (; files->next < files->end && files->next < index + FILES_AHEAD; files->next++) {
        int descriptor = files->descriptors[files->next % FILES_AHEAD] =
            open_rank_file(paths[files->next]);
        if (descriptor >= 0)
            posix_fadvise(descriptor, 0, 0, POSIX_FADV_WILLNEED);
    }
    return files->descriptors[index % FILES_AHEAD];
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
    struct open_files files = {.next = part * input->part_size, .end = part_end(input, part)};
    bool built = true;
    output->count = 0;
    bytes_append(output, KEY(0), sizeof(uint64_t));
    builder->block.first_slot = 0;
    for (size_t index = files.next; built && index < files.end; index++) {
        const char *problem = NULL;
        bool present = true;
        if (input->produce)
            built = produce_snapshot(builder, input, index, &present);
        else
            problem = read_and_close(&builder->snapshot, &builder->reader,
                                     take_file(&files, input->paths, index), input->tables);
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
