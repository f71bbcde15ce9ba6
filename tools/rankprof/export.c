/* rankprof export: writes a profile for ParaProf, KCachegrind or a flame graph tool. */
#include "profile/exchange/export.h"
#include "format/rank_list.h"
#include "rankprof/command.h"

static int run_export(const struct invocation *invocation)
{
    const char *path = invocation->arguments[0];
    const char *format = option_text(invocation, "to");
    const char *output = option_text(invocation, "output");
    const char *ranks = option_text(invocation, "ranks");
    if (!format)
        return usage_error(invocation, "choose a format with --to " EXPORT_FORMATS);
    if (!output)
        return usage_error(invocation, "say where to write with -o OUT");
    if (ranks && !rank_list_is_valid(ranks))
        return usage_error(invocation, "--ranks takes a list such as 0-7,12, not '%s'", ranks);
    struct profile *profile =
        output_spares_profiles(output) ? command_open_profile(invocation, path) : NULL;
    if (!profile)
        return STATUS_FAILED;
    struct selection *selection = selection_new(profile, EVERY_JOB, ranks);
    bool done = selection && export_profile(selection, format, output);
    if (selection)
        selection_free(selection);
    profile_close(profile);
    return done ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_export = {
    .name = "export",
    .summary = "write a profile for ParaProf, KCachegrind or flame graphs",
    .arguments = "PATH",
    .min_arguments = 1,
    .max_arguments = 1,
    .description =
        "PATH is a result directory or a merged file.\n"
        "tau makes a new directory with a file for each thread, which ParaProf, pprof and Hatchet "
        "read, the communication matrix included. callgrind is one file for KCachegrind and "
        "callgrind_annotate. folded is one file of stacks with their microseconds, for flame graph "
        "tools and speedscope. These two hold sums over the ranks.",
    .options =
        (const struct command_option[]){
            {.name = "to", .value = "FORMAT", .help = "what to write", .choices = EXPORT_FORMATS},
            {.name = "output",
             .letter = 'o',
             .value = "OUT",
             .help = "the directory or file to write, or - for standard output"},
            {.name = "ranks", .value = "LIST", .help = "only these ranks, such as 0-7,12"},
            OPTION_LAUNCH,
            {0},
        },
    .example = "rankprof export result --to tau -o result-tau\n"
               "rankprof export result --to callgrind -o callgrind.out.result",
    .run = run_export,
};
