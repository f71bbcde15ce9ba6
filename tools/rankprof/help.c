/* --help, --version and the help command. */
#include "rankprof/help.h"

#include <ctype.h>
#include <string.h>

#include "analysis/text.h"
#include "config.h"
#include "profile/utility.h"

enum {
    HELP_WIDTH = 80,
    HELP_INDENT = 24,
};

const char first_steps[] = "mpirun -np 4 rankprof run -o result -- ./app input\n"
                           "rankprof report result\n"
                           "rankprof html result";

static void print_entry(FILE *out, size_t indent, const char *name, const char *text)
{
    size_t used = (size_t)fprintf(out, "  %s", name);
    if (used + 2 > indent) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s", (int)(indent - used), "");
    text_wrap(out, text, indent, HELP_WIDTH);
}

static void print_lines(FILE *out, const char *text, bool as_paragraphs)
{
    char *copy = copy_text(text);
    char *rest = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (as_paragraphs) {
            fputc('\n', out);
            text_wrap(out, line, 0, HELP_WIDTH);
        } else {
            fprintf(out, "  %s\n", line);
        }
    }
    free(copy);
}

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

bool option_takes_view(const struct command_option *option)
{
    return option->value && !option->choices && strcmp(option->value, "VIEW") == 0;
}

char *option_description(const struct command_option *option)
{
    return format_text("%s%s%s%s%s%s", option->help, option->choices ? "; one of " : "",
                       option->choices ? option->choices : "", option->variable ? " [" : "",
                       option->variable ? option->variable : "", option->variable ? "]" : "");
}

void print_command_help(FILE *out, const struct command *command)
{
    fprintf(out, "Usage: rankprof %s [OPTION...]%s%s\n\n%c%s.\n", command->name,
            *command->arguments ? " " : "", command->arguments,
            toupper((unsigned char)command->summary[0]), command->summary + 1);
    print_lines(out, command->description, true);

    fputs("\nOptions:\n", out);
    bool lists_views = false;
    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)); i++) {
        char letter[] = {'-', option->letter, ',', ' ', '\0'};
        char *name = format_text("%s--%s%s%s", option->letter ? letter : "", option->name,
                                 option->value ? " " : "", option->value ? option->value : "");
        char *description = option_description(option);
        print_entry(out, HELP_INDENT, name, description);
        free(description);
        free(name);
        lists_views |= option_takes_view(option);
    }
    if (lists_views)
        fputs("\nViews:\n", out);
    for (size_t i = 0; lists_views && view_at(i); i++)
        print_entry(out, 18, view_at(i)->name, view_at(i)->description);

    fputs(strchr(command->example, '\n') ? "\nExamples:\n" : "\nExample:\n", out);
    print_lines(out, command->example, false);
}

static int run_help(const struct invocation *invocation)
{
    const struct command *command = NULL;
    if (invocation->argument_count > 0 && !(command = command_find(invocation->arguments[0])))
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
