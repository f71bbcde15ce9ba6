/* rankprof run: sets the options as variables, preloads the library and becomes the program. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "profile/utility.h"
#include "rankprof/command.h"
#include "rankprof/installation.h"
#include "rankprof/program.h"
#include "record/sampling/counter_plan.h"
#include "record/session/launcher.h"
#include "record/session/options.h"

/* As in the shell. */
enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    MAX_RUN_OPTIONS = 32,
};

static struct command_option options[MAX_RUN_OPTIONS];

__attribute__((constructor)) static void describe_options(void)
{
    for (size_t i = 0; run_option_table[i].name && i + 1 < MAX_RUN_OPTIONS; i++) {
        const struct run_option *option = &run_option_table[i];
        options[i] = (struct command_option){.name = option->name,
                                             .letter = option->letter,
                                             .value = option->argument,
                                             .help = option->help,
                                             .variable = option->variable};
    }
}

static void add_to_variable(const char *name, const char *front, const char *separator)
{
    const char *rest = getenv(name);
    char *value = rest && *rest ? format_text("%s%s%s", front, separator, rest) : copy_text(front);
    setenv(name, value, 1);
    free(value);
}

/* Options override variables. A list of analyses may be given in several options. */
static bool export_options(const struct invocation *invocation, struct run_options *chosen)
{
    for (size_t i = 0; run_option_table[i].name; i++) {
        const struct run_option *option = &run_option_table[i];
        bool given = false;
        for (size_t n = 0; n < invocation->option_count; n++) {
            if (invocation->options[n].option != &options[i])
                continue;
            const char *value = option->argument ? invocation->options[n].value : "1";
            if (given && option->type == RUN_OPTION_COLLECTIONS)
                add_to_variable(option->variable, value, ",");
            else
                setenv(option->variable, value, 1);
            given = true;
        }
        const char *value = getenv(option->variable);
        char problem[RUN_OPTION_PROBLEM_SIZE];
        if (value && !run_option_parse(option, value, chosen, problem)) {
            if (launcher_place().first_on_node)
                usage_error(invocation, "%s%s: %s", given ? "--" : "",
                            given ? option->name : option->variable, problem);
            return false;
        }
    }
    return true;
}

/* The loader splits LD_PRELOAD at blanks and colons, and LD_LIBRARY_PATH at colons only. */
static bool preload(const char *name)
{
    char *path = installed_library(name);
    bool usable = access(path, R_OK) == 0;
    if (!usable) {
        report_note("cannot use %s: %s", path, strerror(errno));
    } else if (strchr(path, ':')) {
        usable = report_error("cannot preload %s: its path holds a colon", path);
    } else if (strchr(path, ' ')) {
        *strrchr(path, '/') = '\0';
        add_to_variable("LD_LIBRARY_PATH", path, ":");
        add_to_variable("LD_PRELOAD", name, ":");
    } else {
        add_to_variable("LD_PRELOAD", path, ":");
    }
    free(path);
    return usable;
}

static bool arrange_profiling(const struct run_options *chosen)
{
    for (size_t i = 0; i < COLLECTION_COUNT; i++) {
        if (chosen->collect[i] && !preload(collections[i].object)) {
            if (collections[i].condition)
                report_note("%s is not in this build: it needs %s", collections[i].name,
                            collections[i].condition);
            return false;
        }
    }
    if (!preload(LIBRARY_NAME))
        return false;
    /* The library says so too, but is not heard in a program with its own defaults for ASan. */
    add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", ":");
    char *directory = getcwd(NULL, 0);
    char *process = format_text("%d:%s", getpid(), directory ? directory : ".");
    setenv(RUN_PROCESS_VARIABLE, process, 1);
    free(process);
    free(directory);
    return true;
}

static void warn_if_out_of_reach(const char *path, struct program_facts facts)
{
    if (facts.obstacle)
        report_note("%s %s, so it runs without a profile. %s", path, facts.obstacle, facts.cure);
    else if (facts.other_mpi)
        report_note(WRONG_MPI_MESSAGE, path, facts.other_mpi, BUILT_FOR_MPI);
}

static int run(const struct invocation *invocation)
{
    struct run_options chosen = run_options_default();
    if (!export_options(invocation, &chosen))
        return STATUS_USAGE;
    char problem[COUNTER_PROBLEM_SIZE];
    if (chosen.counters && !counters_check(chosen.counters, problem, sizeof problem))
        return launcher_place().first_on_node ? usage_error(invocation, "%s", problem)
                                              : STATUS_USAGE;
    char *path = find_program(invocation->arguments[0]);
    if (path && !chosen.disable) {
        struct program_facts facts = examine_program(path);
        if (launcher_place().first_on_node)
            warn_if_out_of_reach(path, facts);
        if (!facts.other_mpi && !arrange_profiling(&chosen)) {
            free(path);
            return STATUS_FAILED;
        }
    }
    if (path)
        execvp(path, invocation->arguments);
    int error = errno;
    report_note("cannot run %s: %s", invocation->arguments[0],
                path && error == ENOENT ? "its interpreter does not exist; a script with Windows "
                                          "line ends has this effect"
                                        : strerror(error));
    free(path);
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

const struct command command_run = {
    .name = "run",
    .summary = "profile a program",
    .arguments = "[--] PROGRAM [ARG...]",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .runs_program = true,
    .description =
        "Profiles one process: put it between mpirun and the program. The program needs no "
        "rebuild, though -g gives source lines. MPI calls, hotspots and counters are recorded by "
        "default. A program without MPI works too, and so does a script that starts an MPI "
        "program.\n"
        "The profile is saved as the job goes, so it survives a crash or a kill. The exit status "
        "is the program's own.",
    .options = options,
    .example = "mpirun -np 4 rankprof run -o result -- ./app input.dat\n"
               "rankprof run --collect locks ./threaded-app",
    .run = run,
};
