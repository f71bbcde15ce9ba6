/* The source view: a function's lines, with the time spent on each. */
#include <math.h>
#include <string.h>

#include "analysis/costs.h"
#include "analysis/layout.h"
#include "analysis/text.h"

enum {
    CONTEXT_LINES = 3
};

/* The key is a file and a line. */
static size_t line_row(struct costs *costs, uint64_t leaf, uint64_t n)
{
    const struct node *node = profile_node(costs->profile, n);
    bool named = node->file && node->line &&
                 (cost_filter_names(&costs->filter, node->function) ||
                  (leaf && cost_filter_names(&costs->filter, leaf)));
    return named ? costs_row(costs, KEY(node->file, node->line, 0, 0)) : NOT_FOUND;
}

static size_t line_row_of_node(struct costs *costs, uint64_t *node)
{
    return line_row(costs, 0, *node);
}

/* An MPI call's time is the own time of the line that makes it. */
static void place_on_lines(struct costs *costs, const struct cost *cost)
{
    size_t row = line_row(costs, cost->leaf, cost->node);
    if (row != NOT_FOUND)
        costs_own(costs, row, cost->node);
    costs_within_path(costs, cost->node);
}

/* Adds the stored lines around those that have costs, and gives all rows their text. */
static bool add_text(struct costs *costs, bool all_lines)
{
    struct table *table = costs->table;
    size_t measured = table->row_count;
    struct key_map files = {.width = 1};
    for (size_t row = 0; row < measured; row++)
        key_map_add(&files, costs_key(costs, row));

    bool has_text = false;
    for (size_t i = 0; i < files.count; i++) {
        size_t count;
        const struct source_line *lines = profile_source(costs->profile, files.keys[i], &count);
        for (const struct source_line *line = lines; line < lines + count; line++) {
            bool near = all_lines;
            for (int offset = -CONTEXT_LINES; offset <= CONTEXT_LINES; offset++)
                near |= key_map_find(&costs->keys, KEY(line->file, line->line + offset, 0, 0)) <
                        measured;
            if (!near)
                continue;
            size_t row = costs_row(costs, KEY(line->file, line->line, 0, 0));
            table_set(table, row, "text", cell_text(table, line->text));
            has_text = true;
        }
    }
    key_map_free(&files);
    for (size_t row = 0; row < table->row_count; row++) {
        const uint64_t *key = costs_key(costs, row);
        uint64_t function = profile_node(costs->profile, costs_hottest_node(costs, row))->function;
        table_set(table, row, "function", cell_text(table, profile_text(costs->profile, function)));
        table_set(table, row, "file", cell_text(table, profile_text(costs->profile, key[0])));
        table_set(table, row, "line", cell_known(key[1]));
    }
    return has_text;
}

/* The hottest function with line numbers, to be freed; NULL if only trifles have any. */
static char *hottest_function(const struct table *hotspots)
{
    double most = 0;
    for (size_t row = 0; row < hotspots->row_count; row++) {
        if (strcmp(table_cell(hotspots, row, "group").text, "user") != 0)
            continue;
        double time = cell_as_number(table_cell(hotspots, row, "self_time"));
        most = fmax(most, time);
        if (cell_as_text(table_cell(hotspots, row, "file")) && !(time < most / 10))
            return copy_text(table_cell(hotspots, row, "function").text);
    }
    return NULL;
}

static bool fill_function(struct table *table, struct profile *profile,
                          const struct view_request *request)
{
    static const struct cost_layout layout = {.place = place_on_lines,
                                              .row_of_node = line_row_of_node,
                                              .counts_calls = true,
                                              .needs_whole_paths = true};
    struct costs costs;
    bool filled = costs_fill(&costs, table, profile, request, &layout);
    if (filled && table->row_count == 0)
        table_absent(table,
                     "No time was seen on a known line of %s. Line numbers need a program "
                     "compiled with -g.",
                     request->function);
    else if (filled && !add_text(&costs, request->all_source) && !profile_importer(profile))
        table_note(table, "The source text was not found or was left out. `rankprof merge "
                          "--search-path DIR` adds it.");
    table_set_shares(table, "total_time", 0);
    if (request->top && !request->sort) {
        table_sort_down(table, "total_time");
        table_keep_first(table, request->top);
    }
    table_sort(table, (size_t)table_find_column(table, "line"), false);
    costs_free(&costs);
    return filled;
}

static bool fill_source(struct table *table, struct profile *profile,
                        const struct view_request *request)
{
    if (request->function)
        return fill_function(table, profile, request);
    struct view_request chosen = view_request_filters(request);
    chosen.top = 50;
    struct table *hotspots = view_compute(view_find("hotspots"), profile, &chosen);
    if (!hotspots)
        return false;
    char *function = hottest_function(hotspots);
    table_free(hotspots);
    chosen = *request;
    chosen.function = function;
    bool filled = !function || fill_function(table, profile, &chosen);
    if (function)
        table_note(
            table,
            "This is %s, the hottest function with line numbers. --function NAME shows another.",
            function);
    else
        table_absent(table, "No hot function has line numbers. They need a program compiled with "
                            "-g, and sampling, which `rankprof run --sample-rate HZ` sets.");
    free(function);
    return filled;
}

/* With tabs as blanks, to be freed. */
static char *expanded(const char *text)
{
    text = text ? text : "";
    char *result = allocate(strlen(text) + 1, 8);
    size_t length = 0;
    for (; *text; text++)
        do
            result[length++] = *text == '\t' ? ' ' : *text;
        while (*text == '\t' && length % 8 != 0);
    return result;
}

static void print_amount(FILE *out, const struct table *table, size_t row, size_t column)
{
    const struct column *description = &table->columns[column];
    double value = row == NOT_FOUND ? 0 : cell_as_number(table_row(table, row)[column]);
    struct short_text text = text_quantity(value, description->unit);
    const char *shown = row == NOT_FOUND ? description->heading : "";
    if (!isnan(value) && value != 0)
        shown = text.text;
    size_t width = (size_t)fmax(7, (double)text_put(NULL, description->heading));
    fprintf(out, "%*s", (int)fmax(0, (double)width - (double)text_put(NULL, shown)), "");
    text_put(out, shown);
    fputs("  ", out);
}

/* The amounts of a row, or their headings for NOT_FOUND. */
static void print_amounts(FILE *out, const struct table *table, size_t row)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].heading && unit_is_amount(table->columns[column].unit))
            print_amount(out, table, row, column);
}

/* The blanks that all lines begin with. */
static size_t shared_indent(const struct table *table)
{
    size_t shared = SIZE_MAX;
    for (size_t row = 0; row < table->row_count; row++) {
        char *line = expanded(cell_as_text(table_cell(table, row, "text")));
        size_t indent = strspn(line, " ");
        if (line[indent] && indent < shared)
            shared = indent;
        free(line);
    }
    return shared;
}

static void print_source(FILE *out, const struct table *table, const struct text_style *style)
{
    size_t indent = shared_indent(table);
    for (size_t row = 0; row < table->row_count; row++) {
        const char *file = table_cell(table, row, "file").text;
        int64_t line = table_cell(table, row, "line").integer;
        if (row == 0 || strcmp(file, table_cell(table, row - 1, "file").text) != 0) {
            fprintf(out, "%s%s", row ? "\n" : "", ink(style, INK_BOLD));
            print_amounts(out, table, NOT_FOUND);
            fputs(" line  ", out);
            text_put(out, file);
            fprintf(out, "%s\n", ink(style, INK_PLAIN));
        } else if (line != table_cell(table, row - 1, "line").integer + 1) {
            fputc('\n', out);
        }
        bool hot = cell_as_number(table_cell(table, row, "share")) >= 0.1;
        fputs(hot ? ink(style, INK_FAIR) : "", out);
        print_amounts(out, table, row);
        char *text = expanded(cell_as_text(table_cell(table, row, "text")));
        const char *shown = text + strnlen(text, indent);
        fprintf(out, "%5lld%s", (long long)line, *shown ? "  " : "");
        text_put(out, shown);
        fprintf(out, "%s\n", hot ? ink(style, INK_PLAIN) : "");
        free(text);
    }
}

static const struct column columns[] = {
    {"file", UNIT_TEXT, NULL},
    {"line", UNIT_INDEX, NULL},
    {"function", UNIT_TEXT, NULL},
    {"share", UNIT_FRACTION, "share"},
    {"total_time", UNIT_SECONDS, "total (sum)"},
    {"uncertainty", UNIT_FRACTION, "+-"},
    {"self_time", UNIT_SECONDS, NULL},
    {"mpi_time", UNIT_SECONDS, "in MPI"},
    {"calls", UNIT_COUNT, NULL},
    {"samples", UNIT_COUNT, NULL},
    {"total_samples", UNIT_COUNT, NULL},
    {"text", UNIT_TEXT, NULL},
};

const struct view view_source = {
    .name = "source",
    .description = "the source of the function named by --function, with the time of each line",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS | HEEDS_FUNCTION | HEEDS_GROUP,
    .sort = "file",
    .fill = fill_source,
    .print = print_source,
};
