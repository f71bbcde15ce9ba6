/* rankprof merge: all ranks of a launch into one file. rankprof-merge-mpi shares its options. */
#include "rankprof/merge.h"

#include <string.h>
#include <sys/stat.h>

enum {
    THREAD_LIMIT = 1024
};

/* Joins what each --search-path gives; to be freed. */
static char *search_path(const struct invocation *invocation)
{
    char *joined = copy_text("");
    for (size_t i = 0; i < invocation->option_count; i++) {
        if (strcmp(invocation->options[i].option->name, "search-path") != 0)
            continue;
        char *longer = format_text("%s:%s", joined, invocation->options[i].value);
        free(joined);
        joined = longer;
    }
    char *directories = copy_text(joined);
    char *rest = NULL;
    for (char *name = strtok_r(directories, ":", &rest); name; name = strtok_r(NULL, ":", &rest)) {
        struct stat status;
        if (stat(name, &status) != 0 || !S_ISDIR(status.st_mode))
            report_note("--search-path: %s is not a directory", name);
    }
    free(directories);
    return joined;
}

int merge_as_invoked(const struct invocation *invocation, part_runner *runner)
{
    int64_t threads = 0;
    if (!option_integer(invocation, "threads", 1, THREAD_LIMIT, &threads))
        return STATUS_USAGE;
    char *directories = search_path(invocation);
    struct profile_options options = {
        .launch = option_text(invocation, "launch"),
        .search_path = directories,
        .threads = (unsigned)threads,
        .without_source = option_text(invocation, "no-source") != NULL,
    };
    char *path = merge_directory(invocation->arguments[0], option_text(invocation, "output"),
                                 &options, runner);
    free(directories);
    if (!path)
        return STATUS_FAILED;
    report_note("merged into %s", path);
    free(path);
    return STATUS_DONE;
}

static int merge(const struct invocation *invocation)
{
    return merge_as_invoked(invocation, run_parts_on_threads);
}

/* The first is not for rankprof-merge-mpi. */
static const struct command_option merge_options[] = {
    {"threads", 'j', "N", .help = "how many threads (default: one a core, at most 8)"},
    {"output", 'o', "FILE", .help = "the merged file (default: DIR/profile.db)"},
    {"search-path", 0, "DIRS",
     .help = "where binaries, debug files or sources lie now, separated by ':'"},
    {"no-source", .help = "leave the source text out"},
    OPTION_LAUNCH,
    {0},
};

const struct command command_merge = {
    .name = "merge",
    .summary = "unite the ranks of a launch in one self-contained file",
    .arguments = "DIR",
    .min_arguments = 1,
    .max_arguments = 1,
    .description =
        "The merged file is an SQLite database. It holds every rank's values, the function names "
        "and the source around hot lines and MPI calls, so it can be read on another machine and "
        "after the program is rebuilt. Other commands merge a directory when they need to.\n"
        "Merging again keeps the names and source that an earlier merge found.",
    .options = merge_options,
    .example = "rankprof merge result\n"
               "rankprof merge result -o shared.db --no-source --search-path ~/old-build",
    .run = merge,
};

const struct command command_merge_mpi = {
    .name = "merge-mpi",
    .summary = "spread the merge of a very large launch over MPI processes",
    .arguments = "DIR",
    .min_arguments = 1,
    .max_arguments = 1,
    .stands_alone = true,
    .description =
        "Start it with the launcher of the MPI that rankprof is built for. It writes the "
        "same file as `rankprof merge`. All of its processes must see DIR.",
    .options = merge_options + 1,
    .example = "mpirun -np 16 rankprof-merge-mpi result",
};
