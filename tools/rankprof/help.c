/* The overview, --version and the help command. */
#include "rankprof/help.h"

#include <string.h>

#include "config.h"
#include "profile/utility.h"
#include "rankprof/merge.h"

const char first_steps[] = "mpirun -np 4 rankprof run -o result -- ./app input\n"
                           "rankprof report result\n"
                           "rankprof html result";

void print_overview(FILE *out)
{
    fputs("rankprof: " PROGRAM_SUMMARY "\n\nUsage: rankprof COMMAND [OPTION...] [ARGUMENT...]\n"
          "\nCommands:\n",
          out);
    for (size_t i = 0; command_at(i); i++)
        print_entry(out, 12, command_at(i)->name, command_at(i)->summary);
    fputs("\nExample:\n", out);
    print_lines(out, first_steps, false);
    fputs("\n`rankprof COMMAND --help` tells more; `rankprof --version` says what was built.\n",
          out);
}

void print_version(FILE *out)
{
    static const struct {
        const char *name;
        bool built;
    } parts[] = {
        {"Fortran", WITH_FORTRAN},
        {"Memory access", WITH_ACCESS},
        {"HTML viewer", WITH_VIEWER},
    };
    fprintf(out, "%s\n%-15s%s\n", PACKAGE_STRING, "MPI", BUILT_FOR_MPI);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        fprintf(out, "%-15s%s\n", parts[i].name, parts[i].built ? "yes" : "left out");
}

static int run_help(const struct invocation *invocation)
{
    const char *name = invocation->arguments[0];
    const struct command *command = NULL;
    if (name && strcmp(name, command_merge_mpi.name) == 0)
        command = &command_merge_mpi;
    else if (name && !(command = command_find(name)))
        return STATUS_USAGE;
    const char *format = command_prints_text(invocation) ? "" : option_text(invocation, "format");
    if (strcmp(format, "man") == 0)
        print_man_page(stdout, command);
    else if (strcmp(format, "bash") == 0)
        print_bash_completion(stdout);
    else if (strcmp(format, "names") == 0)
        for (size_t i = 0; command_at(i); i++)
            puts(command_at(i)->name);
    else if (command)
        print_command_help(stdout, command);
    else
        print_overview(stdout);
    return STATUS_DONE;
}

const struct command command_help = {
    .name = "help",
    .summary = "show the help, a man page or the shell completion",
    .arguments = "[COMMAND]",
    .max_arguments = 1,
    .description =
        "The formats are the help as text, its man page, the completion script for bash, "
        "and the bare names of the commands.",
    .options =
        (const struct command_option[]){
            {"format", .value = "FORMAT", .help = "what to print (default: text)",
             .choices = "text|man|bash|names"},
            {0},
        },
    .example = "rankprof help report\nsource <(rankprof help --format bash)",
    .run = run_help,
};
