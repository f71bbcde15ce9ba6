/* Tables as the viewer reads them. */
#include "rankprof/html/tables.h"

#include "analysis/text.h"
#include "format/rank_list.h"
#include "rankprof/render.h"

/* A longer list of ranks is cut, as in the text report. */
enum {
    LONGEST_RANK_LIST = 4096
};

void put_unit(struct page *page, enum unit unit)
{
    static const char *const names[] = {
        [UNIT_TEXT] = "text",         [UNIT_FLAG] = "flag",   [UNIT_INDEX] = "index",
        [UNIT_COUNT] = "count",       [UNIT_BYTES] = "bytes", [UNIT_SECONDS] = "seconds",
        [UNIT_FRACTION] = "fraction", [UNIT_RATE] = "rate",   [UNIT_NUMBER] = "number",
        [UNIT_RANKS] = "ranks",       [UNIT_PATH] = "path",
    };
    page_put_text(page, names[unit]);
}

static void put_cell(struct page *page, struct cell cell, enum unit unit)
{
    char folded[LONGEST_RANK_LIST];
    if (cell.kind != CELL_RANKS)
        render_json_cell(page->json, cell, unit);
    else if (rank_list_fold(folded, sizeof folded, cell.ranks, cell.length) == cell.length)
        page_put_text(page, folded);
    else
        page_put_text(page, text_ranks(cell.ranks, cell.length).text);
}

void put_spans(struct page *page, const struct table *table, const struct span *spans)
{
    bool first = true;
    fputc('{', page->json);
    for (size_t column = 0; column < table->column_count; column++) {
        if (spans[column].length == 0)
            continue;
        page_put_key(page, table->columns[column].name, first);
        page_put_span(page, spans[column]);
        first = false;
    }
    fputc('}', page->json);
}

void put_rows(struct page *page, const struct table *table, const struct span *by_rank)
{
    fputc('[', page->json);
    for (size_t row = 0; row < table->row_count; row++) {
        bool first = true;
        fputs(row ? ",{" : "{", page->json);
        for (size_t column = 0; column < table->column_count; column++) {
            struct cell cell = table_row(table, row)[column];
            if (cell.kind == CELL_ABSENT)
                continue;
            page_put_key(page, table->columns[column].name, first);
            put_cell(page, cell, table->columns[column].unit);
            first = false;
        }
        if (by_rank) {
            page_put_key(page, "by_rank", first);
            put_spans(page, table, by_rank + row * table->column_count);
        }
        fputc('}', page->json);
    }
    fputc(']', page->json);
}

void put_table(struct page *page, const char *name, const char *description,
               const struct table *table, const struct span *by_rank)
{
    fputs("{\"name\":", page->json);
    page_put_text(page, name);
    page_put_key(page, "description", false);
    page_put_text(page, description);
    page_put_key(page, "absent", false);
    page_put_text(page, table->absent);
    page_put_key(page, "rows_left_out", false);
    bool counted = table->rows_left_out != ROWS_UNCOUNTED;
    put_cell(page, counted ? cell_known(table->rows_left_out) : (struct cell){0}, UNIT_COUNT);
    page_put_key(page, "notes", false);
    struct cell notes = {CELL_PATH, (uint32_t)table->note_count, .path = table->notes};
    render_json_cell(page->json, notes, UNIT_PATH);
    fputs(",\"columns\":[", page->json);
    for (size_t column = 0; column < table->column_count; column++) {
        fputs(column ? ",{\"name\":" : "{\"name\":", page->json);
        page_put_text(page, table->columns[column].name);
        page_put_key(page, "heading", false);
        page_put_text(page, table->columns[column].heading);
        page_put_key(page, "unit", false);
        put_unit(page, table->columns[column].unit);
        fputc('}', page->json);
    }
    fputs("],\"rows\":", page->json);
    put_rows(page, table, by_rank);
    fputc('}', page->json);
}
