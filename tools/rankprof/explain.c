/* rankprof explain: the glossary, for one term or as a whole. */
#include <string.h>

#include "analysis/advice/diff.h"
#include "analysis/glossary.h"
#include "analysis/layout.h"
#include "analysis/text.h"
#include "format/counter_sets.h"
#include "profile/utility.h"
#include "rankprof/command.h"

enum {
    TEXT_WIDTH = 80,
    LABEL_WIDTH = 12,
};

enum {
    TERM,
    MEANING,
    GOOD,
    ACTION,
};

static const struct column columns[] = {
    [TERM] = {"term", UNIT_TEXT, NULL},
    [MEANING] = {"meaning", UNIT_TEXT, NULL},
    [GOOD] = {"good", UNIT_TEXT, "Good"},
    [ACTION] = {"action", UNIT_TEXT, "What to do"},
};

static void add_entry(struct table *table, const struct glossary_entry *entry)
{
    struct cell *row = table_add_row(table);
    row[TERM] = cell_text(table, entry->term);
    row[MEANING] = cell_text(table, entry->meaning);
    row[GOOD] = cell_text(table, entry->good);
    row[ACTION] = cell_text(table, entry->action);
}

static void add_view(struct table *table, const struct view *view)
{
    struct cell *row = table_add_row(table);
    row[TERM] = cell_format(table, "--view %s", view->name);
    row[MEANING] = cell_format(table, "Shows %s. Its columns:", view->description);
    for (size_t i = 0; i < view->column_count; i++)
        row[MEANING] = cell_format(table, "%s %s%s", row[MEANING].text, view->columns[i].name,
                                   i + 1 < view->column_count ? "," : ".");
}

static void add_columns_headed(struct table *table, const char *heading, const struct column *own,
                               size_t count)
{
    for (const struct column *column = own; column < own + count; column++) {
        const char *text = column->heading ? column->heading : "";
        text += *text == '(';
        char *words = format_text("%.*s", (int)strcspn(text, "()"), text);
        bool fits = *words && (name_distance(heading, words) == 0 ||
                               name_distance(heading, column->heading) == 0);
        free(words);
        for (size_t row = 0; row < table->row_count; row++)
            fits &= strcmp(table_row(table, row)[TERM].text, column->name) != 0;
        if (fits && glossary_find(column->name))
            add_entry(table, glossary_find(column->name));
    }
}

/* Text reports head their columns with words such as "self (sum)", and readers ask for those. */
static void add_by_heading(struct table *table, const char *heading)
{
    for (size_t i = 0; view_at(i); i++)
        add_columns_headed(table, heading, view_at(i)->columns, view_at(i)->column_count);
    for (size_t i = 0; diff_view_at(i); i++)
        add_columns_headed(table, heading, diff_view_at(i)->columns, diff_view_at(i)->column_count);
}

static void add_by_title(struct table *table, const char *title)
{
    const char *term = finding_with_title(title);
    term = term ? term : factor_with_title(title);
    if (term && glossary_find(term))
        add_entry(table, glossary_find(term));
}

/* A counter's column is named after its event, perhaps with total_ before it. */
static void add_event(struct table *table, const char *term)
{
    bool inclusive = strncasecmp(term, "total_", 6) == 0;
    const char *name = term + (inclusive ? 6 : 0);
    for (const struct quantity_description *quantity = quantities;
         quantity < quantities + QUANTITY_COUNT; quantity++)
        for (const char *const *event = quantity->events; *event; event++) {
            const char *bare = strstr(*event, "::") ? strstr(*event, "::") + 2 : *event;
            if (name_distance(name, *event) != 0 && name_distance(name, bare) != 0)
                continue;
            char *meaning = glossary_of_counter(quantity->meaning, inclusive);
            struct cell *row = table_add_row(table);
            row[TERM] = cell_format(table, "%s%s", inclusive ? "total_" : "", *event);
            row[MEANING] = cell_text(table, meaning);
            free(meaning);
            return;
        }
}

/* "communication" stands for communication_efficiency, as long as no other term begins so. */
static void add_by_first_word(struct table *table, const char *word)
{
    const struct glossary_entry *entry;
    const struct glossary_entry *found = NULL;
    size_t count = 0;
    for (size_t i = 0; (entry = glossary_at(i)); i++)
        if (strncasecmp(entry->term, word, strlen(word)) == 0 && entry->term[strlen(word)] == '_') {
            found = entry;
            count++;
        }
    if (count == 1)
        add_entry(table, found);
}

static bool add_term(struct table *table, const char *term)
{
    if (glossary_find(term))
        add_entry(table, glossary_find(term));
    if (view_find(term))
        add_view(table, view_find(term));
    static void (*const fallbacks[])(struct table *, const char *) = {add_by_title, add_by_heading,
                                                                      add_event, add_by_first_word};
    for (size_t i = 0; table->row_count == 0 && i < COUNT_OF(fallbacks); i++)
        fallbacks[i](table, term);
    if (table->row_count > 0)
        return true;

    struct suggestions suggestions = {.typed = term};
    for (size_t i = 0; glossary_at(i); i++)
        suggestions_offer(&suggestions, glossary_at(i)->term);
    for (size_t i = 0; view_at(i); i++)
        suggestions_offer(&suggestions, view_at(i)->name);
    char *hint = suggestions_text(&suggestions, "; `rankprof explain` lists all terms");
    report_note("there is no entry for '%s'%s", term, hint);
    free(hint);
    return false;
}

static void print_entries(FILE *out, const struct table *table, const struct text_style *style)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);
        fprintf(out, "%s%s%s%s\n  ", row ? "\n" : "", ink(style, INK_BOLD), cells[TERM].text,
                ink(style, INK_PLAIN));
        text_wrap(out, cells[MEANING].text, 2, TEXT_WIDTH);
        for (size_t column = GOOD; column <= ACTION; column++)
            if (cells[column].kind == CELL_TEXT) {
                fprintf(out, "\n  %-*s", LABEL_WIDTH, columns[column].heading);
                text_wrap(out, cells[column].text, 2 + LABEL_WIDTH, TEXT_WIDTH);
            }
    }
}

static void print_terms(FILE *out, const struct table *table, const struct text_style *style)
{
    size_t width = 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (strlen(table_row(table, row)[TERM].text) > width)
            width = strlen(table_row(table, row)[TERM].text);
    size_t across = style->width / (width + 2);
    size_t down = (table->row_count + across - 1) / across;
    fputs("`rankprof explain TERM` explains any of these, and any view:\n\n", out);
    for (size_t line = 0; line < down; line++)
        for (size_t row = line; row < table->row_count; row += down) {
            bool last = row + down >= table->row_count;
            fprintf(out, "  %-*s%s", last ? 0 : (int)width, table_row(table, row)[TERM].text,
                    last ? "\n" : "");
        }
}

static void put_markdown(const char *text)
{
    bool in_code = false;
    for (; text && *text; text++) {
        in_code ^= *text == '`';
        if (*text == '|' || (!in_code && strchr("<*", *text)))
            putchar('\\');
        putchar(*text);
    }
}

static void print_markdown(const struct table *table)
{
    puts(
        "# Glossary\n\n"
        "`rankprof explain TERM` prints each entry. `make glossary` writes this page from the same "
        "texts.\n\n"
        "| Term | Meaning | Good | What to do |\n|---|---|---|---|");
    for (size_t row = 0; row < table->row_count; row++) {
        printf("| `%s` |", table_row(table, row)[TERM].text);
        for (size_t column = MEANING; column <= ACTION; column++) {
            const char *text = cell_as_text(table_row(table, row)[column]);
            fputs(text ? " " : "", stdout);
            put_markdown(text);
            fputs(" |", stdout);
        }
        putchar('\n');
    }
}

static int run_explain(const struct invocation *invocation)
{
    struct table *table = table_new(columns, COUNT_OF(columns));
    bool whole = invocation->argument_count == 0;
    bool found = true;
    if (whole) {
        for (size_t i = 0; glossary_at(i); i++)
            add_entry(table, glossary_at(i));
        table_sort(table, TERM, false);
    } else {
        struct cell term = cell_text(table, invocation->arguments[0]);
        for (size_t i = 1; i < invocation->argument_count; i++)
            term = cell_format(table, "%s %s", term.text, invocation->arguments[i]);
        found = add_term(table, term.text);
    }
    const char *format = option_text(invocation, "format");
    struct view view = {.name = "glossary", .print = whole ? print_terms : print_entries};
    if (found && format && strcmp(format, "markdown") == 0)
        print_markdown(table);
    else if (found)
        command_print_view(invocation, &view, table);
    table_free(table);
    return found ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_explain = {
    .name = "explain",
    .summary = "explain a metric, finding or view in plain words",
    .arguments = "[TERM]",
    .max_arguments = SIZE_MAX,
    .description = "Says what a term means, what a good value is, and what to do about a bad one. "
                   "Letter case and spacing do not matter. Without a term, lists all of them.",
    .options =
        (const struct command_option[]){
            {"format", .value = "FORMAT", .help = "how to print (default: text)",
             .choices = "text|json|csv|markdown"},
            {0},
        },
    .example = "rankprof explain load balance\nrankprof explain late_sender",
    .run = run_explain,
};
