/* rankprof import: makes a merged file from another tool's profile. */
#include "profile/exchange/import.h"
#include "rankprof/command.h"

static int run_import(const struct invocation *invocation)
{
    const char *output = option_text(invocation, "output");
    int64_t threads = 0;
    if (!output)
        return usage_error(invocation, "name the file to write with -o FILE");
    if (!option_integer(invocation, "threads", 1, 1024, &threads))
        return STATUS_USAGE;
    struct profile_options options = {.threads = (unsigned)threads};
    return import_profile(invocation->arguments[0], output, &options) ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_import = {
    .name = "import",
    .summary = "read a profile of TAU or mpiP",
    .arguments = "PATH",
    .min_arguments = 1,
    .max_arguments = 1,
    .description =
        "Makes a merged file, on which report, diff, html and query work. PATH is a directory with "
        "TAU's profile.N.N.N files or MULTI__ directories, a .ppk file of ParaProf, or an mpiP "
        "report.\n"
        "What the other tool did not measure is shown as absent.",
    .options =
        (const struct command_option[]){
            {.name = "output", .letter = 'o', .value = "FILE", .help = "the merged file to write"},
            {.name = "threads",
             .letter = 'j',
             .value = "N",
             .help = "how many threads to use (default: the free cores, at most 8)"},
            {0},
        },
    .example = "rankprof import tau-profiles/ -o old.db\nrankprof report old.db",
    .run = run_import,
};
