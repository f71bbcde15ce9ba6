/* rankprof-merge-mpi: the merge, with the parts built by MPI processes instead of threads.
 *
 * Rank 0 lists the directory, hands out the paths of one part at a time, and absorbs the parts in
 * order, so the result is the one that `rankprof merge` gives. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "rankprof/help.h"
#include "rankprof/merge.h"

enum {
    TAG_PATHS = 1, /* each ends with a zero byte; no paths end the worker */
    TAG_PART,
};

static int worker_count(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size - 1;
}

static void receive_words(struct bytes *bytes, int source, int tag)
{
    MPI_Status status;
    int words;
    MPI_Probe(source, tag, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_UINT64_T, &words);
    bytes->count = 0;
    MPI_Recv(bytes_reserve(bytes, words * sizeof(uint64_t)), words, MPI_UINT64_T, source, tag,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    bytes->count = words * sizeof(uint64_t);
}

/* The bytes are whole fields, and so whole words. */
static void send_words(const struct bytes *bytes, int destination, int tag)
{
    if (bytes->count / sizeof(uint64_t) > INT_MAX) {
        report_note("a part is too large for one message; use 'rankprof merge'");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Send(bytes->items, (int)(bytes->count / sizeof(uint64_t)), MPI_UINT64_T, destination, tag,
             MPI_COMM_WORLD);
}

static int worker_of(size_t part)
{
    return (int)(part % (size_t)worker_count()) + 1;
}

static void hand_out(const struct merge_input *input, size_t part)
{
    struct bytes paths = {0};
    for (size_t i = part * input->part_size; i < part_end(input, part); i++) {
        /* A worker may have another working directory. */
        char *directory = input->paths[i][0] == '/' ? NULL : get_current_dir_name();
        char *path = format_text("%s%s%s", directory ? directory : "", directory ? "/" : "",
                                 input->paths[i]);
        field_append(&paths, path, strlen(path) + 1);
        free(path);
        free(directory);
    }
    send_words(&paths, worker_of(part), TAG_PATHS);
    free(paths.items);
}

static bool run_parts_on_workers(struct merger *merger, const struct merge_input *input)
{
    size_t count = part_count(input);
    size_t handed_out = 0;
    while (handed_out < count && handed_out < (size_t)worker_count())
        hand_out(input, handed_out++);
    struct bytes part = {0};
    bool absorbed = true;
    for (size_t next = 0; next < handed_out; next++) {
        receive_words(&part, worker_of(next), TAG_PART);
        if (absorbed && handed_out < count)
            hand_out(input, handed_out++);
        absorbed = absorbed && merger_absorb(merger, part.items);
    }
    free(part.items);
    return absorbed;
}

static void work(void)
{
    struct part_builder *builder = allocate(1, sizeof *builder);
    struct bytes message = {0};
    struct bytes part = {0};
    for (receive_words(&message, 0, TAG_PATHS); message.count;
         receive_words(&message, 0, TAG_PATHS)) {
        char *paths[BLOCK_PROCESSES];
        struct merge_input input = {
            .part_size = BLOCK_PROCESSES, .paths = paths, .tables = EVERY_TABLE};
        size_t length;
        for (const unsigned char *at = message.items; at < message.items + message.count;)
            paths[input.count++] = (char *)field_next(&at, &length);
        part_build(builder, &input, 0, &part);
        send_words(&part, 0, TAG_PART);
    }
    free(message.items);
    free(part.items);
    part_builder_free(builder);
    free(builder);
}

static int merge(const struct invocation *invocation)
{
    return merge_as_invoked(invocation,
                            worker_count() ? run_parts_on_workers : run_parts_on_threads);
}

static int lead(int count, char **words)
{
    if (count > 0 && strcmp(words[0], "--version") == 0)
        return puts("rankprof-merge-mpi " PACKAGE_VERSION ", built for " BUILT_FOR_MPI) < 0;
    struct command command = command_merge_mpi;
    command.run = merge;
    return command_invoke(&command, count, words);
}

int main(int argc, char **argv)
{
    /* In a job script that preloads the library, the merge would be a launch of its own. */
    setenv("RANKPROF_DISABLE", "1", 1);
    int provided;
    int rank;
    int status = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        status = lead(argc - 1, argv + 1);
        for (int worker = 1; worker <= worker_count(); worker++)
            send_words(&(struct bytes){0}, worker, TAG_PATHS);
    } else {
        work();
    }
    MPI_Finalize();
    return status;
}
