/* Chooses the cells that get values by rank, and takes those from the view's breakdown. */
#include "rankprof/html/by_rank.h"

#include <string.h>

#include "analysis/breakdown.h"

enum {
    /* How many values by bin a page may hold. Those of shared bins hardly compress. */
    MOST_VALUES = 12 << 20,
    MOST_SHARED_VALUES = 1 << 20,
    /* A spread needs the value of every process, which takes long where bins are shared. */
    ROWS_WITH_SPREAD = 12,
};

struct choice {
    const struct table *table;
    size_t column;
    size_t *rows;
    size_t count;
};

static int compare_heavier(const void *first, const void *second, void *context)
{
    const struct choice *choice = context;
    size_t rows[] = {*(const size_t *)first, *(const size_t *)second};
    double a = cell_as_number(table_row(choice->table, rows[0])[choice->column]);
    double b = cell_as_number(table_row(choice->table, rows[1])[choice->column]);
    if (a != b)
        return a > b ? -1 : 1;
    return rows[0] < rows[1] ? -1 : 1;
}

/* The rows that have the most in a column. Free its `rows`. */
static struct choice heaviest(const struct table *table, size_t column, size_t limit)
{
    struct choice choice = {table, column, allocate(table->row_count, sizeof *choice.rows), 0};
    for (size_t row = 0; row < table->row_count; row++)
        if (table_row(table, row)[column].kind != CELL_ABSENT)
            choice.rows[choice.count++] = row;
    qsort_r(choice.rows, choice.count, sizeof *choice.rows, compare_heavier, &choice);
    choice.count = choice.count < limit ? choice.count : limit;
    return choice;
}

static void add_spreads(struct page *page, const struct bins *bins, struct choice choice,
                        struct span *spans)
{
    size_t count = choice.count < ROWS_WITH_SPREAD ? choice.count : ROWS_WITH_SPREAD;
    double *values = breakdown_values(choice.table, choice.column, choice.rows, count);
    for (size_t i = 0; i < count; i++)
        spans[choice.rows[i] * choice.table->column_count + choice.column] =
            bins_fold(bins, page, values + i * bins->process_count);
    free(values);
}

static void add_means(struct page *page, struct bins *bins, struct choice choice, size_t column,
                      struct span *spans)
{
    const struct table *table = choice.table;
    struct grouping *grouping = breakdown_grouping(table, column, choice.rows, choice.count);
    double *sums = binned_sums(&bins->sums, grouping);
    breakdown_grouping_free(grouping);
    double stored_per_unit = table->columns[column].unit == UNIT_SECONDS ? 1e9 : 1;
    for (size_t i = 0; i < choice.count; i++) {
        struct span *span = &spans[choice.rows[i] * table->column_count + column];
        if (span->length > 0 || table_row(table, choice.rows[i])[column].kind == CELL_ABSENT)
            continue;
        /* A bin of missing ranks gets 0 / 0, which is the NAN that stands for unknown. */
        double *means = sums + i * bins->count;
        for (size_t bin = 0; bin < bins->count; bin++)
            means[bin] /= stored_per_unit * bins->present[bin];
        *span = page_add_numbers(page, means, bins->count);
    }
    free(sums);
}

static bool is_taken(const struct table *table, const struct rank_detail *detail, size_t column)
{
    const char *name = table->columns[column].name;
    bool is_wanted = detail->as_metrics ? !strstr(name, "samples") : !strcmp(name, detail->column);
    return is_wanted && breakdown_covers(table, column);
}

struct span *add_by_rank(struct page *page, struct bins *bins, const struct table *table,
                         const struct rank_detail *detail)
{
    int leading = detail->column ? table_find_column(table, detail->column) : -1;
    if (leading < 0 || !breakdown_covers(table, (size_t)leading))
        return NULL;
    size_t row_values = 1;
    for (size_t column = 0; column < table->column_count; column++)
        row_values += is_taken(table, detail, column) ? bins->count : 0;
    size_t values = bins_are_shared(bins) ? MOST_SHARED_VALUES : MOST_VALUES;
    size_t room = values / 100 * detail->percent / page->run_count / row_values;

    struct choice choice = heaviest(table, (size_t)leading, room + 1);
    struct span *spans = allocate(table->row_count * table->column_count, sizeof *spans);
    if (detail->as_metrics && bins_are_shared(bins))
        add_spreads(page, bins, choice, spans);
    for (size_t column = 0; column < table->column_count; column++)
        if (is_taken(table, detail, column))
            add_means(page, bins, choice, column, spans);
    free(choice.rows);
    return spans;
}
