/* Sorts, picks and cuts the rows of a table. */
#include <string.h>

#include "analysis/table.h"
#include "profile/utility.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_cells(struct cell a, struct cell b)
{
    if (a.kind == CELL_INTEGER && b.kind == CELL_INTEGER)
        return COMPARE(a.integer, b.integer);
    if (a.kind <= CELL_NUMBER && b.kind <= CELL_NUMBER)
        return COMPARE(cell_as_number(a), cell_as_number(b));
    if (a.kind != b.kind)
        return COMPARE(a.kind, b.kind);
    if (a.kind == CELL_TEXT)
        return strverscmp(a.text, b.text);
    for (size_t i = 0; i < a.length && i < b.length; i++) {
        int order = a.kind == CELL_PATH ? strverscmp(a.path[i], b.path[i])
                                        : COMPARE(a.ranks[i], b.ranks[i]);
        if (order)
            return order;
    }
    return COMPARE(a.length, b.length);
}

struct sort_key {
    struct cell cell;
    size_t row;
};

static int compare_keys(const void *first, const void *second, void *descending)
{
    const struct sort_key *a = first;
    const struct sort_key *b = second;
    int order = a->cell.kind == CELL_NUMBER && b->cell.kind == CELL_NUMBER
                    ? COMPARE(a->cell.number, b->cell.number)
                    : compare_cells(a->cell, b->cell);
    order = *(bool *)descending ? -order : order;
    return order ? order : COMPARE(a->row, b->row);
}

size_t *table_order(const struct table *table, size_t column, bool descending)
{
    struct sort_key *keys = allocate(table->row_count, sizeof *keys);
    size_t *rows = allocate(table->row_count, sizeof *rows);
    size_t count = 0, absent = 0;
    bool in_order = true;
    for (size_t row = 0; row < table->row_count; row++) {
        keys[count] = (struct sort_key){table_row(table, row)[column], row};
        if (keys[count].cell.kind == CELL_ABSENT)
            rows[absent++] = row;
        else if (count++ && in_order)
            in_order = compare_keys(&keys[count - 2], &keys[count - 1], &descending) < 0;
    }
    if (!in_order)
        qsort_r(keys, count, sizeof *keys, compare_keys, &descending);
    memmove(rows + count, rows, absent * sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = keys[i].row;
    free(keys);
    return rows;
}

void table_sort(struct table *table, size_t column, bool descending)
{
    size_t *rows = table_order(table, column, descending);
    table_pick_rows(table, rows, table->row_count);
    free(rows);
}

void table_sort_down(struct table *table, const char *column)
{
    table_sort(table, (size_t)table_find_column(table, column), true);
}

static void cut_rows(struct table *table, size_t count)
{
    table->row_count = table->row_capacity = count;
    table->cells = reallocate(table->cells, count * table->column_count, sizeof(struct cell));
}

/* In place, since fresh memory costs more than the moves. */
void table_pick_rows(struct table *table, const size_t *rows, size_t count)
{
    size_t row_size = table->column_count * sizeof(struct cell);
    struct cell *held = allocate(1, row_size);
    uint32_t *origins = allocate(count, sizeof *origins);
    bool *needed = allocate(table->row_count, sizeof *needed);
    for (size_t i = 0; i < count; i++) {
        origins[i] = table->origins[rows[i]];
        needed[rows[i]] = true;
    }
    /* Chains of moves start at a row that nobody needs; what is left after them forms cycles. */
    bool *filled = allocate(count, sizeof *filled);
    for (int cycles = 0; cycles <= 1; cycles++) {
        for (size_t start = 0; start < count; start++) {
            if (filled[start] || rows[start] == start || (needed[start] && !cycles))
                continue;
            memcpy(held, table_row(table, start), row_size);
            for (size_t row = start; row < count && !filled[row]; row = rows[row]) {
                memcpy(table_row(table, row),
                       rows[row] == start ? held : table_row(table, rows[row]), row_size);
                filled[row] = true;
            }
        }
    }
    free(filled);
    free(needed);
    free(held);
    free(table->origins);
    table->origins = origins;
    cut_rows(table, count);
}

void table_keep_first(struct table *table, size_t count)
{
    if (count >= table->row_count)
        return;
    if (table->rows_left_out != ROWS_UNCOUNTED)
        table->rows_left_out += table->row_count - count;
    cut_rows(table, count);
}
