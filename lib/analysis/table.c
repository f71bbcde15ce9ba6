/* Tables: their memory, columns and cells. */
#include "analysis/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analysis/breakdown.h"
#include "profile/utility.h"

enum {
    BLOCK_SIZE = 64 * 1024
};

struct table_memory {
    struct table_memory *previous;
    size_t used;
    size_t size;
    uint64_t words[];
};

void *table_allocate(struct table *table, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    struct table_memory *block = table->memory;
    if (!block || size > block->size - block->used) {
        size_t block_size = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        block = allocate(1, sizeof *block + block_size);
        *block = (struct table_memory){.previous = table->memory, .size = block_size};
        table->memory = block;
    }
    block->used += size;
    return (char *)block->words + block->used - size;
}

static void *copy_bytes(struct table *table, const void *bytes, size_t size)
{
    void *copy = table_allocate(table, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

static const char *keep_text(struct table *table, const char *text)
{
    return text ? copy_bytes(table, text, strlen(text) + 1) : NULL;
}

static const char *keep_formatted(struct table *table, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = table_allocate(table, size);
    vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

struct table *table_new(const struct column *columns, size_t column_count)
{
    struct table *table = allocate(1, sizeof *table);
    for (size_t i = 0; i < column_count; i++)
        table_add_column(table, columns[i]);
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < COUNT_OF(table->sections); i++)
        table_free(table->sections[i]);
    breakdown_free(table->breakdown);
    while (table->memory) {
        struct table_memory *previous = table->memory->previous;
        free(table->memory);
        table->memory = previous;
    }
    free(table->columns);
    free(table->asked);
    free(table->notes);
    free(table->cells);
    free(table->origins);
    free(table);
}

size_t table_add_column(struct table *table, struct column column)
{
    size_t index = table->column_count++;
    table->columns = reallocate(table->columns, table->column_count, sizeof column);
    table->asked = reallocate(table->asked, table->column_count, sizeof *table->asked);
    table->asked[index] = false;
    table->columns[index] = (struct column){keep_text(table, column.name), column.unit,
                                            keep_text(table, column.heading)};
    table->cells =
        reallocate(table->cells, table->row_capacity * table->column_count, sizeof(struct cell));
    for (size_t row = table->row_count; row-- > 0;) {
        memmove(table_row(table, row), table->cells + row * index, index * sizeof(struct cell));
        table_row(table, row)[index] = (struct cell){0};
    }
    return index;
}

int table_find_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].name[0] == name[0] && strcmp(table->columns[i].name, name) == 0)
            return (int)i;
    return -1;
}

struct cell *table_add_row(struct table *table)
{
    if (table->row_count == table->row_capacity) {
        table->row_capacity = table->row_capacity * 2 + 16;
        table->cells = reallocate(table->cells, table->row_capacity * table->column_count,
                                  sizeof(struct cell));
        table->origins = reallocate(table->origins, table->row_capacity, sizeof *table->origins);
    }
    table->origins[table->row_count] = (uint32_t)table->row_count;
    return memset(table_row(table, table->row_count++), 0,
                  table->column_count * sizeof(struct cell));
}

struct cell table_cell(const struct table *table, size_t row, const char *column)
{
    int index = table_find_column(table, column);
    return index < 0 ? (struct cell){0} : table_row(table, row)[index];
}

void table_set(struct table *table, size_t row, const char *column, struct cell cell)
{
    int index = table_find_column(table, column);
    if (index >= 0)
        table_row(table, row)[index] = cell;
}

void table_hide_from(struct table *table, size_t first)
{
    for (size_t column = first; column < table->column_count; column++)
        table->columns[column].heading = NULL;
}

double table_sum(const struct table *table, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        double value = cell_as_number(table_cell(table, row, column));
        sum += isnan(value) ? 0 : value;
    }
    return sum;
}

void table_set_shares(struct table *table, const char *column, double whole)
{
    if (whole == 0)
        whole = table_sum(table, column);
    for (size_t row = 0; row < table->row_count; row++)
        table_set(table, row, "share",
                  cell_quotient(table_cell(table, row, column), cell_number(whole)));
}

void table_absent(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    table->absent = keep_formatted(table, format, arguments);
    va_end(arguments);
}

void table_note(struct table *table, const char *format, ...)
{
    table->notes = reallocate(table->notes, table->note_count + 1, sizeof *table->notes);
    va_list arguments;
    va_start(arguments, format);
    table->notes[table->note_count++] = keep_formatted(table, format, arguments);
    va_end(arguments);
}

struct cell cell_number(double value)
{
    return isfinite(value) ? (struct cell){.kind = CELL_NUMBER, .number = value} : (struct cell){0};
}

struct cell cell_rounded(double value)
{
    return fabs(value) < 0x1p63 ? cell_integer(llround(value)) : cell_number(value);
}

struct cell cell_known(uint64_t value)
{
    if (value == FORMAT_UNKNOWN)
        return (struct cell){0};
    return value <= INT64_MAX ? cell_integer((int64_t)value) : cell_number((double)value);
}

struct cell cell_quotient(struct cell dividend, struct cell divisor)
{
    return cell_number(cell_as_number(dividend) / cell_as_number(divisor));
}

struct cell cell_text(struct table *table, const char *text)
{
    return (struct cell){.kind = text ? CELL_TEXT : CELL_ABSENT, .text = keep_text(table, text)};
}

struct cell cell_format(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct cell cell = {.kind = CELL_TEXT, .text = keep_formatted(table, format, arguments)};
    va_end(arguments);
    return cell;
}

struct cell cell_ranks(struct table *table, const uint32_t *ranks, size_t count)
{
    return (struct cell){CELL_RANKS, (uint32_t)count,
                         .ranks = copy_bytes(table, ranks, count * sizeof *ranks)};
}

struct cell cell_path(struct table *table, const char *const *names, size_t count)
{
    const char **path = table_allocate(table, count * sizeof *path);
    for (size_t i = 0; i < count; i++)
        path[i] = keep_text(table, names[i] ? names[i] : "");
    return (struct cell){CELL_PATH, (uint32_t)count, .path = path};
}

double cell_as_number(struct cell cell)
{
    if (cell.kind == CELL_INTEGER)
        return (double)cell.integer;
    return cell.kind == CELL_NUMBER ? cell.number : NAN;
}

const char *cell_as_text(struct cell cell)
{
    return cell.kind == CELL_TEXT ? cell.text : NULL;
}
