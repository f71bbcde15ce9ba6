/* Puts the tables of `rankprof diff` into a page: all runs, and the first against each other. */
#include <math.h>

#include "rankprof/html/parts.h"
#include "rankprof/html/tables.h"

enum {
    MOST_ROWS = 3000
};

/* A flame graph needs the paths with the most time, which need not be those that changed most. */
static void sort_by_longer_side(struct table *paths)
{
    size_t column = table_add_column(paths, (struct column){"time", UNIT_SECONDS, NULL});
    for (size_t row = 0; row < paths->row_count; row++)
        table_row(paths, row)[column] =
            cell_number(fmax(cell_as_number(table_cell(paths, row, "time_before")),
                             cell_as_number(table_cell(paths, row, "time_after"))));
    table_sort(paths, column, true);
}

/* Either the table of runs, or all the others. */
static bool put_tables(struct page *page, const struct comparison *comparison, bool of_runs)
{
    const struct diff_view *view;
    bool first = true;
    fputc('{', page->json);
    for (size_t i = 0; (view = diff_view_at(i)); i++) {
        if ((view == &diff_runs) != of_runs || (view == &diff_scaling_loss && !comparison->scaling))
            continue;
        struct table *table = diff_compute(view, comparison);
        if (!table)
            return false;
        if (view == &diff_paths)
            sort_by_longer_side(table);
        table_keep_first(table, MOST_ROWS);
        page_put_key(page, view->name, first);
        put_table(page, view->name, view->description, table, NULL);
        table_free(table);
        first = false;
    }
    fputc('}', page->json);
    return true;
}

static bool put_compared(struct page *page, struct compared_run *runs, size_t count, bool weak,
                         bool of_runs)
{
    struct comparison comparison = comparison_new(runs, count, weak);
    bool written = put_tables(page, &comparison, of_runs);
    comparison_free(&comparison);
    return written;
}

bool put_comparison(struct page *page, struct compared_run *runs, size_t count, bool weak)
{
    page_put_key(page, "comparison", false);
    if (count < 2)
        fputs("{}", page->json);
    else if (!put_compared(page, runs, count, weak, true))
        return false;
    fputs(",\"differences\":[", page->json);
    for (size_t i = 1; i < count; i++) {
        struct compared_run pair[] = {{.profile = runs[0].profile, .name = runs[0].name},
                                      {.profile = runs[i].profile, .name = runs[i].name}};
        fputs(i > 1 ? "," : "", page->json);
        if (!put_compared(page, pair, COUNT_OF(pair), weak, false))
            return false;
    }
    fputc(']', page->json);
    return true;
}
