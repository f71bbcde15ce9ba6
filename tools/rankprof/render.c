/* Writes tables. Rows are streamed, because a matrix can have millions of them. */
#include "rankprof/render.h"

#include <math.h>
#include <string.h>

#include "analysis/layout.h"
#include "analysis/text.h"
#include "format/rank_list.h"
#include "profile/decimal.h"
#include "profile/utility.h"

static void put_decimal(FILE *out, int64_t value, int decimals)
{
    char text[DECIMAL_BYTES];
    if (value < 0)
        putc_unlocked('-', out);
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    fwrite_unlocked(text, 1, decimal_write(text, size, decimals), out);
}

/* Fifteen significant digits. */
static void put_number(FILE *out, double value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* Most numbers are whole nanoseconds. */
    double scaled = nearbyint(value * 1e9);
    if (fabs(scaled) < 1e15 && scaled / 1e9 == value) {
        put_decimal(out, (int64_t)scaled, 9);
        return;
    }
    size_t decimals = 0;
    while (decimals < COUNT_OF(powers) && fabs(value) * powers[decimals] < 1e14)
        decimals++;
    if (decimals > 0 && decimals < COUNT_OF(powers))
        put_decimal(out, llrintl((long double)value * powers[decimals]), (int)decimals);
    else
        fprintf(out, "%.15g", value);
}

/* Writes the printable ASCII characters that need no escape, and returns what follows them. */
static const char *put_plain_run(FILE *out, const char *text, bool escapes_backslash)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && !(*end == '\\' && escapes_backslash) &&
           !(*end == '<' && (end[1] == '/' || end[1] == '!')))
        end++;
    fwrite_unlocked(text, 1, (size_t)(end - text), out);
    return end;
}

void render_json_text(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    while (*(text = put_plain_run(out, text, true))) {
        uint32_t code;
        size_t length = text_character(text, &code);
        if (length == 0)
            fputs_unlocked("\\ufffd", out);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *text);
        else if (code == '<' || text_is_control(code))
            fprintf(out, "\\u%04x", code);
        else
            fwrite_unlocked(text, 1, length, out);
        text += length ? length : 1;
    }
    putc_unlocked('"', out);
}

static struct cell element(struct cell array, size_t index)
{
    if (array.kind == CELL_PATH)
        return (struct cell){.kind = CELL_TEXT, .text = array.path[index]};
    return cell_integer(array.ranks[index]);
}

void render_json_cell(FILE *out, struct cell cell, enum unit unit)
{
    if (cell.kind == CELL_ABSENT) {
        fputs_unlocked("null", out);
    } else if (cell.kind == CELL_INTEGER && unit == UNIT_FLAG) {
        fputs_unlocked(cell.integer ? "true" : "false", out);
    } else if (cell.kind == CELL_INTEGER) {
        put_decimal(out, cell.integer, 0);
    } else if (cell.kind == CELL_NUMBER) {
        put_number(out, cell.number);
    } else if (cell.kind == CELL_TEXT) {
        render_json_text(out, cell.text);
    } else {
        putc_unlocked('[', out);
        for (size_t i = 0; i < cell.length; i++) {
            fputs_unlocked(i ? ", " : "", out);
            render_json_cell(out, element(cell, i), unit);
        }
        putc_unlocked(']', out);
    }
}

void render_json(FILE *out, const char *name, const struct table *table)
{
    /* What comes before each value is the same in every row. */
    char *keys;
    size_t *ends = allocate(table->column_count + 1, sizeof *ends);
    FILE *key_stream = open_memstream(&keys, &(size_t){0});
    for (size_t column = 0; column < table->column_count; column++) {
        fputs(column ? ", " : "", key_stream);
        render_json_text(key_stream, table->columns[column].name);
        fputs(": ", key_stream);
        ends[column + 1] = (size_t)ftell(key_stream);
    }
    fclose(key_stream);

    fputs("{\"view\": ", out);
    render_json_text(out, name);
    fputs(", \"rows\": [", out);
    for (size_t row = 0; row < table->row_count; row++) {
        fputs_unlocked(row ? ",\n  {" : "\n  {", out);
        for (size_t column = 0; column < table->column_count; column++) {
            fwrite_unlocked(keys + ends[column], 1, ends[column + 1] - ends[column], out);
            render_json_cell(out, table_row(table, row)[column], table->columns[column].unit);
        }
        putc_unlocked('}', out);
    }
    fputs(table->row_count ? "\n]" : "]", out);
    if (table->absent) {
        fputs(", \"absent\": ", out);
        render_json_text(out, table->absent);
    }
    if (table->note_count > 0) {
        fputs(", \"notes\": ", out);
        render_json_cell(
            out, (struct cell){CELL_PATH, (uint32_t)table->note_count, .path = table->notes},
            UNIT_PATH);
    }
    fputs("}\n", out);
    free(keys);
    free(ends);
}

static void put_csv_characters(FILE *out, const char *text)
{
    while (*(text = put_plain_run(out, text, false))) {
        uint32_t code;
        size_t length = text_character(text, &code);
        char character[5] = "";
        memcpy(character, text, length ? length : 1);
        if (code == '"')
            fputs_unlocked("\"\"", out);
        else if (code == '\n' || code == '\t' || (length && !text_is_control(code)))
            fputs_unlocked(character, out);
        else
            text_put(out, character);
        text += length ? length : 1;
    }
}

/* Spreadsheets would run a field that starts like a formula; an apostrophe makes it text. */
static void put_csv_texts(FILE *out, const char *const *texts, size_t count)
{
    if (count == 0)
        return;
    char first = texts[0][strspn(texts[0], " \t\n")];
    bool like_formula = first && strchr("=+-@", first);
    bool quoted = count > 1 || like_formula || strpbrk(texts[0], ",;\"\n\t");
    fputs_unlocked(quoted ? "\"" : "", out);
    fputs_unlocked(like_formula ? "'" : "", out);
    for (size_t i = 0; i < count; i++) {
        fputs_unlocked(i ? " > " : "", out);
        put_csv_characters(out, texts[i]);
    }
    fputs_unlocked(quoted ? "\"" : "", out);
}

static void put_csv_cell(FILE *out, struct cell cell, enum unit unit)
{
    if (cell.kind == CELL_TEXT) {
        put_csv_texts(out, &cell.text, 1);
    } else if (cell.kind == CELL_PATH) {
        put_csv_texts(out, cell.path, cell.length);
    } else if (cell.kind == CELL_RANKS) {
        size_t size = (size_t)cell.length * 12 + 1;
        char *folded = allocate(size, 1);
        rank_list_fold(folded, size, cell.ranks, cell.length);
        fprintf(out, "\"%s\"", folded);
        free(folded);
    } else if (cell.kind != CELL_ABSENT) {
        render_json_cell(out, cell, unit);
    }
}

void render_csv_rows(FILE *out, const struct table *table)
{
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t column = 0; column < table->column_count; column++) {
            put_csv_cell(out, table_row(table, row)[column], table->columns[column].unit);
            putc_unlocked(column + 1 < table->column_count ? ',' : '\n', out);
        }
}

void render_csv(FILE *out, const struct table *table)
{
    for (size_t column = 0; column < table->column_count; column++) {
        put_csv_texts(out, &table->columns[column].name, 1);
        putc_unlocked(column + 1 < table->column_count ? ',' : '\n', out);
    }
    render_csv_rows(out, table);
    if (table->absent)
        report_note("%s", table->absent);
    for (size_t i = 0; i < table->note_count; i++)
        report_note("%s", table->notes[i]);
}

static void put_tables(FILE *out, const struct table *table, const struct text_style *style)
{
    for (size_t i = 0; i < COUNT_OF(table->sections) && table->sections[i]; i++) {
        render_text(out, NULL, table->sections[i], style);
        fputc('\n', out);
    }
    layout_table(out, table, style);
}

void render_text(FILE *out, const struct view *view, const struct table *table,
                 const struct text_style *style)
{
    if (table->absent)
        text_wrap(out, table->absent, 0, style->width);
    else if (view && view->print)
        view->print(out, table, style);
    else if (table->row_count == 0)
        fputs("No rows.\n", out);
    else
        put_tables(out, table, style);

    bool counted = table->rows_left_out != ROWS_UNCOUNTED;
    if (table->rows_left_out > 0)
        fprintf(out, "%s... and %s%smore; --top 0 shows all%s\n", ink(style, INK_FAINT),
                counted ? text_quantity((double)table->rows_left_out, UNIT_COUNT).text : "",
                counted ? " " : "", ink(style, INK_PLAIN));
    if (table->note_count > 0)
        fputc('\n', out);
    for (size_t i = 0; i < table->note_count; i++)
        text_wrap(out, table->notes[i], 0, style->width);
}
