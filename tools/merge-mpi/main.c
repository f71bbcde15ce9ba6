/* rankprof-merge-mpi: the merge, with the parts built by MPI processes instead of threads.
 *
 * Rank 0 lists the directory, hands out the paths of one part at a time, and absorbs the parts in
 * order, so the result is the one that `rankprof merge` gives. */
#include <getopt.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "profile/merger.h"

enum {
    TAG_PATHS = 1, /* each ends with a zero byte; no paths end the worker */
    TAG_PART,
};

static const char usage[] =
    "Usage: mpirun rankprof-merge-mpi DIR [-o FILE] [--launch ID] [--search-path DIRS] "
    "[--no-source]\n\n"
    "Spreads 'rankprof merge' over MPI processes, with the same options and the same result.\n"
    "All of them must see DIR.\n\n"
    "Example:\n  mpirun -np 16 rankprof-merge-mpi result\n";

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

static int lead(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"launch", required_argument, NULL, 'l'},
        {"search-path", required_argument, NULL, 's'},
        {"no-source", no_argument, NULL, 'n'},
        {"version", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct profile_options options = {0};
    const char *output = NULL;
    argv[0] = (char *)"rankprof"; /* with which getopt starts its messages */
    for (int letter; (letter = getopt_long(argc, argv, "o:h", known, NULL)) != -1;) {
        if (letter == 'v')
            return puts("rankprof-merge-mpi " PACKAGE_VERSION ", built for " BUILT_FOR_MPI) < 0;
        if (letter == 'h' || letter == '?') {
            fputs(usage, letter == 'h' ? stdout : stderr);
            return letter == 'h' ? 0 : 2;
        }
        output = letter == 'o' ? optarg : output;
        options.launch = letter == 'l' ? optarg : options.launch;
        options.search_path = letter == 's' ? optarg : options.search_path;
        options.without_source |= letter == 'n';
    }
    if (optind != argc - 1) {
        fprintf(stderr, "rankprof: give one result directory\n%s", usage);
        return 2;
    }
    char *path = merge_directory_with(argv[optind], output, &options,
                                      worker_count() ? run_parts_on_workers : run_parts_on_threads);
    if (!path)
        return 1;
    report_note("merged into %s", path);
    free(path);
    return 0;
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
        status = lead(argc, argv);
        for (int worker = 1; worker <= worker_count(); worker++)
            send_words(&(struct bytes){0}, worker, TAG_PATHS);
    } else {
        work();
    }
    MPI_Finalize();
    return status;
}
