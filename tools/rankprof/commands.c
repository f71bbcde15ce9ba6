/* The list of subcommands, and what they share: opening a profile and printing a table. */
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/text.h"
#include "profile/profile.h"
#include "rankprof/help.h"
#include "rankprof/render.h"

/* clang-format off */
#define COMMANDS(C) \
    C(run)          \
    C(report)       \
    C(html)         \
    C(explain)      \
    C(diff)         \
    C(status)       \
    C(list)         \
    C(merge)        \
    C(query)        \
    C(import)       \
    C(export)       \
    C(doctor)       \
    C(help)
/* clang-format on */

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,
COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(ADDRESS)};

const struct command *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const struct command *command_find(const char *name)
{
    struct suggestions suggestions = {.typed = name};
    for (size_t i = 0; command_at(i); i++) {
        if (name_distance(name, command_at(i)->name) == 0)
            return command_at(i);
        suggestions_offer(&suggestions, command_at(i)->name);
    }
    const char *otherwise =
        access(name, F_OK) == 0
            ? "; `rankprof run` profiles a program, `rankprof report` reads a result"
            : "; `rankprof --help` lists them";
    char *hint = suggestions_text(&suggestions, otherwise);
    report_note("there is no command '%s'%s", name, hint);
    free(hint);
    return NULL;
}

struct profile *command_open_profile(const struct invocation *invocation, const char *path)
{
    struct profile_options options = {.launch = option_text(invocation, "launch")};
    return profile_open(path, &options);
}

bool command_prints_text(const struct invocation *invocation)
{
    const char *format = option_text(invocation, "format");
    return !format || strcmp(format, "text") == 0;
}

void command_print_view(const struct invocation *invocation, const struct view *view,
                        const struct table *table)
{
    struct text_style style = command_text_style();
    if (command_prints_text(invocation))
        render_text(stdout, view, table, &style);
    else if (strcmp(option_text(invocation, "format"), "json") == 0)
        render_json(stdout, view->name, table);
    else
        render_csv(stdout, table);
}

void command_print_table(const struct invocation *invocation, const char *name,
                         const struct table *table)
{
    command_print_view(invocation, &(struct view){.name = name}, table);
}

struct text_style command_text_style(void)
{
    struct text_style style = {.width = 100};
    struct winsize window;
    const char *columns = getenv("COLUMNS");
    long asked = columns ? strtol(columns, NULL, 10) : 0;
    if (asked > 0 && asked <= UINT16_MAX)
        style.width = (unsigned)asked;
    else if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        style.width = window.ws_col;
    if (style.width < 60)
        style.width = 60;

    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    style.colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && terminal &&
                   strcmp(terminal, "dumb") != 0;
    return style;
}
