/* The --help of one command, from its description. */
#include <ctype.h>
#include <string.h>

#include "analysis/text.h"
#include "profile/utility.h"
#include "rankprof/help.h"

enum {
    HELP_WIDTH = 80,
    HELP_INDENT = 24,
};

void print_entry(FILE *out, size_t indent, const char *name, const char *text)
{
    size_t used = (size_t)fprintf(out, "  %s", name);
    if (used + 2 > indent) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s", (int)(indent - used), "");
    text_wrap(out, text, indent, HELP_WIDTH);
}

void print_lines(FILE *out, const char *text, bool as_paragraphs)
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

const char *command_prefix(const struct command *command)
{
    return command->stands_alone ? "rankprof-" : "rankprof ";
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
    fprintf(out, "Usage: %s%s [OPTION...]%s%s\n\n%c%s.\n", command_prefix(command), command->name,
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
