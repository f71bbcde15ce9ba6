/* Reads a column into sums by row and bin, and adds those up by group. */
#include "profile/binned.h"

#include "profile/columns.h"

static void add_run(const struct binned *binned, struct run_cursor *cursor, size_t column,
                    double *sums)
{
    const uint32_t *processes = binned->profile->process_of_slot + cursor->block->first_slot;
    const uint64_t *values = cursor_values(cursor, column);
    const uint64_t *slots = cursor_slots(cursor);
    /* Neighbours mostly share a bin, so their sum stays in a register. */
    for (size_t i = 0, count = cursor->run->count; i < count;) {
        uint32_t bin = binned->bin_of[processes[slots[i]]];
        uint64_t sum = 0;
        for (; i < count && binned->bin_of[processes[slots[i]]] == bin; i++)
            sum += values[i] == FORMAT_UNKNOWN ? 0 : values[i];
        sums[bin] += (double)sum;
    }
}

static double *read_column(const struct binned *binned, enum table_id table, size_t column)
{
    size_t row_count = profile_rows(binned->profile, table)->count;
    double *sums = allocate(row_count, binned->bin_count * sizeof *sums);
    size_t block_count;
    struct stored_block *blocks = table_blocks(binned->profile, table, &block_count);
    struct run_cursor cursor = {0};
    for (size_t i = 0; i < block_count; i++) {
        cursor_start(&cursor, binned->profile, table, &blocks[i]);
        while (cursor_next(&cursor))
            add_run(binned, &cursor, column, sums + (cursor.run->row - 1) * binned->bin_count);
    }
    cursor_free(&cursor);
    return sums;
}

double *binned_sums(struct binned *binned, const struct grouping *grouping)
{
    size_t width = binned->bin_count;
    double *sums = allocate(grouping->group_count, width * sizeof *sums);
    binned->columns.width = 2;
    for (; grouping; grouping = grouping->plus) {
        if (grouping->member_count == 0)
            continue;
        size_t known = key_map_add(&binned->columns, KEY(grouping->table, grouping->column));
        if (known == binned->sums.count)
            *ARRAY_APPEND(&binned->sums) = read_column(binned, grouping->table, grouping->column);
        for (size_t i = 0; i < grouping->member_count; i++) {
            struct member member = grouping->members[i];
            const double *row = binned->sums.items[known] + (member.row - 1) * width;
            for (size_t bin = 0; bin < width; bin++)
                sums[member.group * width + bin] += row[bin];
        }
    }
    return sums;
}

void binned_free(struct binned *binned)
{
    for (size_t i = 0; i < binned->sums.count; i++)
        free(binned->sums.items[i]);
    free((void *)binned->sums.items);
    key_map_free(&binned->columns);
}
