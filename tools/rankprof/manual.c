/* Man pages and bash completion, from the commands' descriptions. */
#include <ctype.h>
#include <string.h>

#include "analysis/glossary.h"
#include "config.h"
#include "format/counter_sets.h"
#include "profile/utility.h"
#include "rankprof/help.h"
#include "record/session/options.h"

/* Writes text for troff; `between` stands between its lines. */
static void put_troff(FILE *out, const char *text, const char *between)
{
    fputs("\\&", out);
    for (; *text; text++) {
        if (*text == '\n')
            fprintf(out, "\n%s\\&", between);
        else if (*text == '\\')
            fputs("\\e", out);
        else if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\'' || *text == '`')
            fputs(*text == '`' ? "\\(ga" : "\\(aq", out);
        else
            fputc(*text, out);
    }
}

static void put_item(FILE *out, const char *name, const char *value, const char *text)
{
    fputs(".TP\n\\fB", out);
    put_troff(out, name, "");
    fprintf(out, "\\fR%s%s%s\n", value ? " \\fI" : "", value ? value : "", value ? "\\fR" : "");
    put_troff(out, text, "");
    fputc('\n', out);
}

static void put_options(FILE *out, const struct command *command)
{
    fputs(".SH OPTIONS\n", out);
    bool lists_views = false;
    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)); i++) {
        char *name = option->letter ? format_text("-%c, --%s", option->letter, option->name)
                                    : format_text("--%s", option->name);
        char *description = option_description(option);
        put_item(out, name, option->value, description);
        free(description);
        free(name);
        lists_views |= option_takes_view(option);
    }
    if (lists_views)
        fputs(".SH VIEWS\n", out);
    for (size_t i = 0; lists_views && view_at(i); i++)
        put_item(out, view_at(i)->name, NULL, view_at(i)->description);
}

static void put_commands(FILE *out)
{
    fputs(".SH COMMANDS\n", out);
    for (size_t i = 0; command_at(i); i++)
        put_item(out, command_at(i)->name, NULL, command_at(i)->summary);
    fputs(".SH ENVIRONMENT\n", out);
    put_item(out, "NO_COLOR", NULL, "turns colour off, which is otherwise used on a terminal");
    put_item(out, "COLUMNS", NULL, "the width of text (default: the terminal's, or 100)");
}

void print_man_page(FILE *out, const struct command *command)
{
    const struct command whole = {
        .name = "COMMAND",
        .summary = PROGRAM_SUMMARY,
        .arguments = "[ARGUMENT...]",
        .description = "One run of an unmodified MPI program shows where the time went, which rank "
                       "and source line made the others wait, and what to change.",
        .example = first_steps};
    const struct command *page = command ? command : &whole;
    char *name = command ? format_text("rankprof-%s", command->name) : copy_text("rankprof");
    fputs(".TH ", out);
    for (const char *at = name; *at; at++)
        fputc(toupper((unsigned char)*at), out);
    fprintf(out, " 1 \"\" \"%s\" \"rankprof manual\"\n.nh\n.ad l\n.SH NAME\n%s \\- ",
            PACKAGE_STRING, name);
    free(name);
    put_troff(out, page->summary, "");
    fprintf(out, "\n.SH SYNOPSIS\n\\fB%s%s\\fR [OPTION...] ", command_prefix(page), page->name);
    put_troff(out, page->arguments, "");
    fputs("\n.SH DESCRIPTION\n", out);
    put_troff(out, page->description, ".PP\n");
    fputc('\n', out);
    if (command)
        put_options(out, command);
    else
        put_commands(out);
    fputs(".SH EXIT STATUS\n0 if done, 1 if it failed, 2 for wrong usage.\n", out);
    if (!command || command->runs_program)
        fputs("\\fBrankprof run\\fR ends with the status of the program.\n", out);
    fputs(".SH EXAMPLES\n.nf\n", out);
    put_troff(out, page->example, "");
    fputs("\n.fi\n.SH SEE ALSO\n", out);
    for (size_t i = 0; !command && command_at(i); i++)
        fprintf(out, ".BR rankprof\\-%s (1),\n", command_at(i)->name);
    fputs(command ? ".BR rankprof (1)\n" : ".BR rankprof\\-merge\\-mpi (1)\n", out);
}

static void put_option_value(FILE *out, const struct command_option *option)
{
    fprintf(out, "        --%s", option->name);
    if (option->letter)
        fprintf(out, " | -%c", option->letter);
    fputs(") words='", out);
    for (const char *at = option->choices; at && *at; at++)
        fputc(*at == '|' ? ' ' : *at, out);
    for (size_t i = 0; option_takes_view(option) && view_at(i); i++)
        fprintf(out, "%s ", view_at(i)->name);
    for (size_t i = 0; strcmp(option->name, "collect") == 0 && i < COLLECTION_COUNT; i++)
        fprintf(out, "%s ", collections[i].name);
    for (size_t i = 0; strcmp(option->name, "counters") == 0 && i < SET_COUNT; i++)
        fprintf(out, "%s ", counter_set_names[i]);
    fputs("' ;;\n", out);
}

static void put_command_names(FILE *out)
{
    for (size_t i = 0; command_at(i); i++)
        fprintf(out, "%s ", command_at(i)->name);
}

static void put_command_completion(FILE *out, const struct command *command)
{
    const struct command_option *option;
    fprintf(out, "    %s)\n        case $previous in\n", command->name);
    for (size_t i = 0; (option = command_option_at(command, i)); i++)
        if (option->value)
            put_option_value(out, option);
    fputs("        *) if [[ $current == -* ]]; then words='", out);
    for (size_t i = 0; (option = command_option_at(command, i)); i++)
        fprintf(out, "--%s ", option->name);
    fputs("'; else words='", out);
    if (strstr(command->arguments, "COMMAND"))
        put_command_names(out);
    for (size_t i = 0; strstr(command->arguments, "TERM") && glossary_at(i); i++)
        if (!strpbrk(glossary_at(i)->term, " '"))
            fprintf(out, "%s ", glossary_at(i)->term);
    fputs("'; fi ;;\n        esac ;;\n", out);
}

void print_bash_completion(FILE *out)
{
    fputs("# shellcheck shell=bash\n"
          "# Where no word fits, bash completes file names.\n"
          "_rankprof() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} "
          "words=\n"
          "    COMPREPLY=()\n"
          "    if [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then return; fi\n"
          "    if [[ $current == = ]]; then current=; fi\n"
          "    if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi\n"
          "    case ${COMP_WORDS[1]} in\n",
          out);
    for (size_t i = 0; command_at(i); i++)
        put_command_completion(out, command_at(i));
    fputs("    esac\n    if ((COMP_CWORD == 1)); then words='", out);
    put_command_names(out);
    fputs("--help --version'; fi\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
          "}\n"
          "complete -o default -F _rankprof rankprof\n",
          out);
}
