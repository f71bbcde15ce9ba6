/* Chooses the source lines that go into a page: file by file, the one with the most time first. */
#include <math.h>
#include <string.h>

#include "rankprof/html/parts.h"

enum {
    MOST_LINES = 20000
};

struct file {
    double time;
    size_t first_row;
    size_t row_count;
};

static int compare_longer(const void *first, const void *second)
{
    const struct file *a = first;
    const struct file *b = second;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return a->first_row < b->first_row ? -1 : 1;
}

/* The view has the lines of a file together. */
static void keep_hottest_files(struct table *source)
{
    struct file *files = allocate(source->row_count, sizeof *files);
    size_t file_count = 0;
    const char *name = NULL;
    for (size_t row = 0; row < source->row_count; row++) {
        const char *next = table_cell(source, row, "file").text;
        if (!name || strcmp(name, next) != 0)
            files[file_count++].first_row = row;
        name = next;
        files[file_count - 1].time +=
            fmax(cell_as_number(table_cell(source, row, "total_time")), 0);
        files[file_count - 1].row_count++;
    }
    qsort(files, file_count, sizeof *files, compare_longer);

    size_t *rows = allocate(source->row_count, sizeof *rows);
    size_t kept = 0;
    for (size_t i = 0; i < file_count && kept < MOST_LINES; i++)
        for (size_t line = 0; line < files[i].row_count; line++)
            rows[kept++] = files[i].first_row + line;
    source->rows_left_out = source->row_count - kept;
    table_pick_rows(source, rows, kept);
    free(rows);
    free(files);
}

struct table *source_for_page(struct page *page, struct profile *profile, bool without_text)
{
    struct view_request request = {.function = "*", .all_source = !without_text};
    struct table *source = view_compute(view_find("source"), profile, &request);
    if (source && source->row_count > MOST_LINES)
        keep_hottest_files(source);
    for (size_t row = 0; source && row < source->row_count; row++) {
        if (without_text)
            table_set(source, row, "text", (struct cell){0});
        page->holds_source |= table_cell(source, row, "text").kind != CELL_ABSENT;
    }
    return source;
}
