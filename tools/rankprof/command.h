/* The subcommands. Each is one `const struct command command_NAME` and a line in commands.c.
 * Option parsing, --help, the man pages and shell completion all work from these descriptions. */
#ifndef RANKPROF_COMMAND_H
#define RANKPROF_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/view.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
};

struct command_option {
    const char *name;     /* "output" for --output; NULL ends the list */
    char letter;          /* 'o' for -o, or 0 */
    const char *value;    /* "DIR", "FILE", "N" and so on; NULL for an option without a value */
    const char *help;     /* a phrase, without a capital or a full stop */
    const char *choices;  /* "text|json|csv": other values are refused, and letter case is mended */
    const char *variable; /* the environment variable with the same effect, for the help */
};

/* clang-format off */
#define OPTION_LAUNCH \
    {.name = "launch", .value = "ID", .help = "which launch in the directory (default: the latest)"}
#define OPTION_FORMAT \
    {.name = "format", .value = "FORMAT", .help = "how to print (default: text)", \
     .choices = "text|json|csv"}
/* clang-format on */

struct given_option {
    const struct command_option *option;
    const char *value; /* "" for an option without a value */
};

/* A command line that fits its command's description. */
struct invocation {
    const struct command *command;
    const struct given_option *options; /* in the order given */
    size_t option_count;
    char **arguments; /* ends with NULL */
    size_t argument_count;
};

struct command {
    const char *name;
    const char *summary;   /* one line, without a capital or a full stop */
    const char *arguments; /* "PATH", "DIR...", "[--] PROGRAM [ARG...]" */
    size_t min_arguments;
    size_t max_arguments;                 /* SIZE_MAX for any number */
    bool runs_program;                    /* options end at the first argument */
    bool stands_alone;                    /* as the program rankprof-NAME */
    const char *description;              /* paragraphs, one a line; the help wraps them */
    const struct command_option *options; /* may be NULL; --help is implied */
    const char *example;                  /* command lines, one a line */
    int (*run)(const struct invocation *invocation); /* returns an enum exit_status */
};

/* The commands in the order of the help; NULL past the last. */
const struct command *command_at(size_t index);

/* The last value given for an option, or NULL. */
const char *option_text(const struct invocation *invocation, const char *name);

/* These leave *value alone if the option was not given. They return false after reporting a value
 * that is malformed or out of range; the command then returns STATUS_USAGE. */
bool option_integer(const struct invocation *invocation, const char *name, int64_t min, int64_t max,
                    int64_t *value);
bool option_number(const struct invocation *invocation, const char *name, double min, double max,
                   double *value);

/* Reports a wrong command line, points to --help, and returns STATUS_USAGE. */
int usage_error(const struct invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Opens a result directory or a merged file, as OPTION_LAUNCH says. NULL after an error report. */
struct profile *command_open_profile(const struct invocation *invocation, const char *path);

/* Prints a table on standard output, as OPTION_FORMAT says. JSON gives `name` as the view. */
void command_print_table(const struct invocation *invocation, const char *name,
                         const struct table *table);

/* The same, with the view's own text form if it has one. */
void command_print_view(const struct invocation *invocation, const struct view *view,
                        const struct table *table);

/* Whether OPTION_FORMAT asks for text, as it does by default. */
bool command_prints_text(const struct invocation *invocation);

/* How text on standard output may look: colour only on a terminal, and never under NO_COLOR. */
struct text_style command_text_style(void);

#endif
