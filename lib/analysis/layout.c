/* Aligned columns that fit a terminal. */
#include "analysis/layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/functions.h"
#include "analysis/text.h"
#include "profile/utility.h"

enum {
    READABLE_NAME = 28,
    NARROWEST_NAME = 20,
    BAR_WIDTH = 20,
    WIDE_LEVELS = 4, /* of a tree are indented by two blanks, and deeper ones by one */
    DEEPEST_INDENT = 24,
};

const char *ink(const struct text_style *style, enum ink ink)
{
    static const char *const codes[] = {
        [INK_PLAIN] = "\033[0m", [INK_BOLD] = "\033[1m",  [INK_FAINT] = "\033[2m",
        [INK_GOOD] = "\033[32m", [INK_FAIR] = "\033[33m", [INK_POOR] = "\033[31m",
    };
    return style->colour ? codes[ink] : "";
}

void layout_bar(FILE *out, double fraction, size_t width, char rest)
{
    for (size_t i = 0; i < width; i++)
        if ((double)i + 0.5 <= fraction * (double)width)
            fputc('#', out);
        else if (rest)
            fputc(rest, out);
}

/* A column as it is shown. */
struct field {
    size_t column;
    const char *heading;
    int line_column;  /* or -1 */
    int depth_column; /* or -1 */
    bool attached;    /* in parentheses, next to the field before */
    bool left_aligned;
    bool names;         /* holds function names */
    bool may_cut;       /* to fit */
    bool shortened;     /* shows them without parameters and outer namespaces */
    double longest_bar; /* 0 unless the values are drawn as bars */
    size_t width;
    char **texts; /* by row */
};

static bool ends_with(const char *name, const char *word)
{
    size_t length = strlen(name);
    size_t word_length = strlen(word);
    return length >= word_length && strcmp(name + length - word_length, word) == 0 &&
           (length == word_length || name[length - word_length - 1] == '_');
}

/* For X_file, the column X_line; else -1. */
static int line_column_of(const struct table *table, const char *name)
{
    if (!ends_with(name, "file"))
        return -1;
    char *line = format_text("%.*sline", (int)strlen(name) - 4, name);
    int column = table_find_column(table, line);
    free(line);
    return column;
}

static bool is_shown(const struct table *table, size_t column)
{
    const struct column *description = &table->columns[column];
    if (!description->heading || table->asked[column] || table->verbatim)
        return description->heading;
    for (size_t other = 0; other < table->column_count; other++)
        if (table->columns[other].heading && !table->asked[other] &&
            line_column_of(table, table->columns[other].name) == (int)column)
            return false;
    bool is_job = ends_with(description->name, "job") && description->unit == UNIT_INDEX;
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell cell = table_row(table, row)[column];
        if (cell.kind != CELL_ABSENT && !(is_job && cell_as_number(cell) == 0))
            return true;
    }
    return table->column_count == 1;
}

static char *name_text(const char *name, bool shortened)
{
    return shortened ? function_short_name(name) : copy_text(name);
}

/* Innermost first, so that shortening takes away the least telling end. */
static char *path_text(struct cell cell, bool shortened)
{
    char *text;
    FILE *out = open_memstream(&text, &(size_t){0});
    for (size_t i = 0; i < cell.length; i++) {
        char *name = name_text(cell.path[cell.length - 1 - i], shortened);
        fprintf(out, "%s%s", i ? " < " : "", name);
        free(name);
    }
    fclose(out);
    return text;
}

static char *field_text(const struct table *table, const struct field *field, size_t row)
{
    const struct cell *cells = table_row(table, row);
    struct cell cell = cells[field->column];
    if (field->longest_bar > 0) {
        double length = ceil(BAR_WIDTH * fmax(cell_as_number(cell), 0) / field->longest_bar);
        return memset(allocate(BAR_WIDTH + 1, 1), '#', (size_t)fmin(length, BAR_WIDTH));
    }
    switch (cell.kind) {
    case CELL_ABSENT:
        return copy_text(field->left_aligned ? "" : "-");
    case CELL_RANKS:
        return copy_text(text_ranks(cell.ranks, cell.length).text);
    case CELL_PATH:
        return path_text(cell, field->shortened);
    case CELL_TEXT:
        if (field->line_column >= 0) {
            struct cell line = cells[field->line_column];
            return copy_text(
                text_place(cell.text, line.kind == CELL_INTEGER ? line.integer : 0).text);
        }
        double depth = field->depth_column < 0 ? 0 : cell_as_number(cells[field->depth_column]);
        char *name = name_text(cell.text, field->shortened);
        double indent = fmin(fmax(depth, 0) + fmin(depth, WIDE_LEVELS), DEEPEST_INDENT);
        char *text = format_text("%*s%s", (int)indent, "", name);
        free(name);
        return text;
    default:
        if (table->verbatim && cell.kind == CELL_INTEGER)
            return format_text("%" PRId64, cell.integer);
        return format_text(
            field->attached ? "(%s)" : "%s",
            text_quantity(cell_as_number(cell), table->columns[field->column].unit).text);
    }
}

static void make_texts(const struct table *table, struct field *field)
{
    field->width = text_put(NULL, field->heading);
    for (size_t row = 0; row < table->row_count; row++) {
        free(field->texts[row]);
        field->texts[row] = field_text(table, field, row);
        size_t width = text_put(NULL, field->texts[row]);
        if (width > field->width)
            field->width = width;
    }
}

/* What a column's name and heading ask for. */
static void apply_conventions(const struct table *table, struct field *field)
{
    size_t column = field->column;
    const char *name = table->columns[column].name;
    field->line_column = table->asked[column] ? -1 : line_column_of(table, name);
    field->depth_column = strcmp(name, "function") == 0 ? table_find_column(table, "depth") : -1;
    field->attached = field->heading[0] == '(';
    field->names = table->columns[column].unit == UNIT_PATH || ends_with(name, "function") ||
                   ends_with(name, "caller");
    for (size_t row = 0; !*field->heading && row < table->row_count; row++)
        field->longest_bar =
            fmax(field->longest_bar, cell_as_number(table_row(table, row)[column]));
    field->may_cut = field->names || strcmp(name, "where") == 0;
    field->left_aligned |= field->attached || field->longest_bar > 0;
}

static struct field field_new(const struct table *table, size_t column)
{
    enum unit unit = table->columns[column].unit;
    struct field field = {
        .column = column,
        .heading = table->columns[column].heading,
        .line_column = -1,
        .depth_column = -1,
        .left_aligned = unit == UNIT_TEXT || unit >= UNIT_RANKS,
        .texts = allocate(table->row_count, sizeof(char *)),
    };
    if (!table->verbatim)
        apply_conventions(table, &field);
    make_texts(table, &field);
    return field;
}

static size_t gap_before(const struct field *fields, size_t index)
{
    if (index == 0)
        return 0;
    return fields[index].attached ? 1 : 2;
}

static size_t total_width(const struct field *fields, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += gap_before(fields, i) + fields[i].width;
    return total;
}

/* Narrows the widest names until the fields fit, or none is wider than `narrowest`. */
static void cut_names(struct field *fields, size_t count, size_t width, size_t narrowest)
{
    for (size_t total = total_width(fields, count); total > width; total--) {
        struct field *widest = NULL;
        for (size_t i = 0; i < count; i++)
            if (fields[i].may_cut && (!widest || fields[i].width > widest->width))
                widest = &fields[i];
        if (!widest || widest->width <= narrowest)
            return;
        widest->width--;
    }
}

static void field_free(const struct table *table, struct field *field)
{
    for (size_t row = 0; row < table->row_count; row++)
        free(field->texts[row]);
    free(field->texts);
}

/* Drops a column that the others imply or that matters least, if there is one. A table keeps the
 * first of its times. */
static bool drop_field(const struct table *table, struct field *fields, size_t *count)
{
    static const char *const dispensable[] = {"bytes_received", "self_time", "total_time", "mean",
                                              "calls"};
    size_t first_time = 0;
    while (first_time < *count && table->columns[fields[first_time].column].unit != UNIT_SECONDS)
        first_time++;
    for (size_t name = 0; name < COUNT_OF(dispensable); name++)
        for (size_t i = first_time + 1; i < *count; i++)
            if (strcmp(table->columns[fields[i].column].name, dispensable[name]) == 0 &&
                !table->asked[fields[i].column]) {
                field_free(table, &fields[i]);
                memmove(&fields[i], &fields[i + 1], (--*count - i) * sizeof *fields);
                return true;
            }
    return false;
}

static void fit_fields(const struct table *table, struct field *fields, size_t *count, size_t width)
{
    if (total_width(fields, *count) <= width)
        return;
    size_t spare = 0; /* what cutting names to a readable width would gain */
    for (struct field *field = fields; field < fields + *count; field++) {
        field->shortened = field->names;
        if (field->names)
            make_texts(table, field);
        if (field->may_cut && field->width > READABLE_NAME)
            spare += field->width - READABLE_NAME;
    }
    while (total_width(fields, *count) > width + spare && drop_field(table, fields, count))
        continue;
    cut_names(fields, *count, width, NARROWEST_NAME);
}

/* Writes one row, or the headings for a row of -1. Blanks are owed until a text follows them. */
static void put_line(FILE *out, const struct field *fields, size_t count, ptrdiff_t row)
{
    size_t blanks = 0;
    for (size_t i = 0; i < count; i++) {
        const char *text = row < 0 ? fields[i].heading : fields[i].texts[row];
        size_t spare = fields[i].width - text_put_within(NULL, text, fields[i].width);
        blanks += gap_before(fields, i) + (fields[i].left_aligned ? 0 : spare);
        if (*text) {
            fprintf(out, "%*s", (int)blanks, "");
            text_put_within(out, text, fields[i].width);
            blanks = 0;
        }
        blanks += fields[i].left_aligned ? spare : 0;
    }
}

void layout_table(FILE *out, const struct table *table, const struct text_style *style)
{
    struct field *fields = allocate(table->column_count, sizeof *fields);
    size_t count = 0;
    for (size_t column = 0; column < table->column_count; column++)
        if (is_shown(table, column))
            fields[count++] = field_new(table, column);
    fit_fields(table, fields, &count, style->width);

    fputs(ink(style, INK_BOLD), out);
    put_line(out, fields, count, -1);
    fprintf(out, "%s\n", ink(style, INK_PLAIN));
    for (size_t row = 0; row < table->row_count; row++) {
        put_line(out, fields, count, (ptrdiff_t)row);
        fputc('\n', out);
    }
    for (size_t i = 0; i < count; i++)
        field_free(table, &fields[i]);
    free(fields);
}
