/* What main, the parser and the help need of each other. Subcommands need only command.h. */
#ifndef RANKPROF_HELP_H
#define RANKPROF_HELP_H

#include "rankprof/command.h"

#define PROGRAM_SUMMARY "profile MPI programs, and say what to change"

/* Returns NULL after reporting that there is no such command. */
const struct command *command_find(const char *name);

/* Parses the words after the command's name, runs it, and returns the exit status. */
int command_invoke(const struct command *command, int count, char **words);

/* A command's options, then --help; NULL past the last. */
const struct command_option *command_option_at(const struct command *command, size_t index);

/* What stands before the command's name on a command line. */
const char *command_prefix(const struct command *command);

/* Whether the option's value is the name of a view. */
bool option_takes_view(const struct command_option *option);

/* The option's help with its choices and variable, to be freed. */
char *option_description(const struct command_option *option);

/* The commands of a first session, one a line. */
extern const char first_steps[];

/* A name, and its text wrapped from a column on. */
void print_entry(FILE *out, size_t indent, const char *name, const char *text);

/* Each line as a wrapped paragraph, or else indented. */
void print_lines(FILE *out, const char *text, bool as_paragraphs);

void print_overview(FILE *out);
void print_version(FILE *out);
void print_command_help(FILE *out, const struct command *command);

/* The page of one command, or rankprof(1) for NULL. */
void print_man_page(FILE *out, const struct command *command);
void print_bash_completion(FILE *out);

#endif
