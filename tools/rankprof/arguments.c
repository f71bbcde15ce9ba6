/* Parses a subcommand's words by its description. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "analysis/text.h"
#include "profile/utility.h"
#include "rankprof/help.h"

static const struct command_option help_option = {"help", 'h', .help = "show this help"};

const struct command_option *command_option_at(const struct command *command, size_t index)
{
    size_t count = 0;
    while (command->options && command->options[count].name)
        count++;
    if (index < count)
        return &command->options[index];
    return index == count ? &help_option : NULL;
}

int usage_error(const struct invocation *invocation, const char *format, ...)
{
    char message[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report_note("%s", message);
    report_note("see `%s%s --help`", command_prefix(invocation->command),
                invocation->command->name);
    return STATUS_USAGE;
}

static const struct given_option *last_given(const struct invocation *invocation, const char *name)
{
    for (size_t i = invocation->option_count; i-- > 0;)
        if (strcmp(invocation->options[i].option->name, name) == 0)
            return &invocation->options[i];
    return NULL;
}

const char *option_text(const struct invocation *invocation, const char *name)
{
    const struct given_option *given = last_given(invocation, name);
    return given ? given->value : NULL;
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '\0';
}

bool option_integer(const struct invocation *invocation, const char *name, int64_t min, int64_t max,
                    int64_t *value)
{
    const char *text = option_text(invocation, name);
    if (!text)
        return true;
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno || end == text || !is_blank(end) || number < min || number > max) {
        usage_error(invocation,
                    "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name,
                    min, max, text);
        return false;
    }
    *value = number;
    return true;
}

bool option_number(const struct invocation *invocation, const char *name, double min, double max,
                   double *value)
{
    const char *text = option_text(invocation, name);
    if (!text)
        return true;
    char *end;
    double number = strtod(text, &end);
    if (end > text && end[strspn(end, " ")] == '%' &&
        strcmp(last_given(invocation, name)->option->value, "PERCENT") == 0)
        end = strchr(end, '%') + 1;
    if (end == text || !is_blank(end) || !(number >= min && number <= max)) {
        usage_error(invocation, "--%s takes a number from %g to %g, not '%s'", name, min, max,
                    text);
        return false;
    }
    *value = number;
    return true;
}

/* Finds the option that a word names, and points *value at a value within the word. */
static const struct command_option *find_option(const struct invocation *invocation,
                                                const char *word, const char **value)
{
    size_t length = strcspn(word, "=");
    char *name = format_text("%.*s", (int)length, word);
    struct suggestions suggestions = {.typed = name};
    const struct command_option *option;
    const struct command_option *by_letter = NULL;
    *value = word[length] ? word + length + 1 : NULL;
    for (size_t i = 0; (option = command_option_at(invocation->command, i)); i++) {
        if (name_distance(name, option->name) == 0)
            break;
        if (word[1] == option->letter && (option->value || !word[2]))
            by_letter = option;
        suggestions_offer(&suggestions, option->name);
    }
    if (!option && by_letter) {
        option = by_letter;
        if (length > 2)
            *value = word + 2;
    } else if (!option && suggestions.count > 0) {
        usage_error(invocation, "unknown option '%s'; did you mean --%s?", name,
                    suggestions.names[0]);
    } else if (!option) {
        usage_error(invocation, "unknown option '%s'", name);
    }
    free(name);
    return option;
}

/* Returns the choice as the option spells it, to be freed, or NULL. */
static char *find_choice(const char *choices, const char *value)
{
    while (*choices) {
        size_t length = strcspn(choices, "|");
        char *choice = format_text("%.*s", (int)length, choices);
        if (name_distance(choice, value) == 0)
            return choice;
        free(choice);
        choices += length + (choices[length] == '|');
    }
    return NULL;
}

/* Reads the option at **words and moves past it. The value is to be freed. */
static bool parse_option(const struct invocation *invocation, char ***words,
                         struct given_option *given)
{
    const char *value;
    const struct command_option *option = find_option(invocation, *(*words)++, &value);
    if (!option)
        return false;
    if (option->value && !value && **words && strcmp(**words, "--") != 0)
        value = *(*words)++;
    if (option->value && !value) {
        usage_error(invocation, "--%s needs a value: %s", option->name,
                    option->choices ? option->choices : option->value);
        return false;
    }
    if (!option->value && value) {
        usage_error(invocation, "--%s takes no value", option->name);
        return false;
    }
    given->option = option;
    given->value = value && option->choices ? find_choice(option->choices, value)
                                            : copy_text(value ? value : "");
    if (!given->value)
        usage_error(invocation, "--%s takes %s, not '%s'", option->name, option->choices, value);
    return given->value != NULL;
}

static bool parse_words(struct invocation *invocation, struct given_option *options, char **words)
{
    bool options_ended = false;
    while (*words) {
        if (!options_ended && strcmp(*words, "--") == 0) {
            options_ended = true;
            words++;
        } else if (options_ended || (*words)[0] != '-' || (*words)[1] == '\0') {
            invocation->arguments[invocation->argument_count++] = *words++;
            options_ended |= invocation->command->runs_program;
        } else if (parse_option(invocation, &words, &options[invocation->option_count])) {
            invocation->option_count++;
        } else {
            return false;
        }
    }
    return true;
}

static int run_parsed(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    if (option_text(invocation, help_option.name)) {
        print_command_help(stdout, command);
        return STATUS_DONE;
    }
    if (invocation->argument_count < command->min_arguments)
        return usage_error(invocation, "an argument is missing: %s%s %s", command_prefix(command),
                           command->name, command->arguments);
    if (invocation->argument_count > command->max_arguments)
        return usage_error(invocation, "unexpected argument '%s'",
                           invocation->arguments[command->max_arguments]);
    return command->run(invocation);
}

int command_invoke(const struct command *command, int count, char **words)
{
    struct given_option *options = allocate((size_t)count + 1, sizeof *options);
    struct invocation invocation = {.command = command,
                                    .options = options,
                                    .arguments = allocate((size_t)count + 1, sizeof(char *))};
    int status = parse_words(&invocation, options, words) ? run_parsed(&invocation) : STATUS_USAGE;
    for (size_t i = 0; i < invocation.option_count; i++)
        free((char *)options[i].value);
    free(options);
    free(invocation.arguments);
    return status;
}
