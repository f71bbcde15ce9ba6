/* Turns the columns of a block back into the rows of each process. */
#include <string.h>

#include "profile/columns.h"

static void fill_run(struct scanned_block *scanned, const struct rows *rows,
                     const bool *chosen_slots, uint64_t columns)
{
    struct run_cursor *cursor = &scanned->cursor;
    const struct layout *layout = cursor->layout;
    size_t width = layout->width;
    uint64_t pattern[COLUMN_LIMIT];
    memcpy(pattern, rows->cells + (cursor->run->row - 1) * width, width * sizeof *pattern);
    const uint64_t *values[COLUMN_LIMIT];
    size_t targets[COLUMN_LIMIT];
    size_t target_count = 0;
    for (size_t i = 0; i < layout->value_count; i++) {
        size_t column = layout->values[i];
        pattern[column] = FORMAT_UNKNOWN;
        if (columns >> column & 1 || layout->columns[column].role == ROLE_DETAIL) {
            values[target_count] = cursor_values(cursor, column);
            targets[target_count++] = column;
        }
    }
    const uint64_t *slots = cursor_slots(cursor);
    for (size_t i = 0; !cursor->profile->failed && i < cursor->run->count; i++) {
        if (!chosen_slots[slots[i]])
            continue;
        size_t index = scanned->ends[slots[i]]++;
        scanned->numbers.items[index] = (uint32_t)cursor->run->row;
        uint64_t *row = memcpy(scanned->cells.items + index * width, pattern, width * sizeof *row);
        for (size_t target = 0; target < target_count; target++)
            row[targets[target]] = values[target][i];
    }
}

void scan_block(struct scanned_block *scanned, struct profile *profile, enum table_id table,
                struct stored_block *block, const bool *chosen, uint64_t columns,
                const bool *wanted)
{
    const struct rows *rows = profile_rows(profile, table);
    struct run_cursor *cursor = &scanned->cursor;
    size_t counts[BLOCK_PROCESSES] = {0};
    for (cursor_start(cursor, profile, table, block); cursor_next(cursor);) {
        if (wanted && !wanted[cursor->run->row - 1])
            continue;
        const uint64_t *slots = cursor_slots(cursor);
        for (size_t i = 0; i < cursor->run->count; i++)
            counts[slots[i]]++;
    }
    bool chosen_slots[BLOCK_PROCESSES];
    size_t total = 0;
    for (size_t slot = 0; slot < block->slot_count; slot++) {
        chosen_slots[slot] = chosen[profile->process_of_slot[block->first_slot + slot]];
        scanned->ends[slot] = total;
        total += chosen_slots[slot] ? counts[slot] : 0;
    }
    if (scanned->numbers.count < total)
        ARRAY_EXTEND(&scanned->numbers, total - scanned->numbers.count);
    if (scanned->cells.count < total * rows->width)
        ARRAY_EXTEND(&scanned->cells, total * rows->width - scanned->cells.count);
    for (cursor_start(cursor, profile, table, block); total && cursor_next(cursor);)
        if (!wanted || wanted[cursor->run->row - 1])
            fill_run(scanned, rows, chosen_slots, columns);
    if (profile->failed)
        memset(scanned->ends, 0, sizeof scanned->ends);
}

void scanned_block_free(struct scanned_block *scanned)
{
    free(scanned->numbers.items);
    free(scanned->cells.items);
    cursor_free(&scanned->cursor);
}

void selection_scan(struct selection *selection, enum table_id table, uint64_t columns,
                    const bool *wanted, scan_visitor *visit, void *context)
{
    struct profile *profile = selection->profile;
    struct scanned_block scanned = {0};
    size_t count;
    struct stored_block *blocks = table_blocks(profile, table, &count);
    for (struct stored_block *block = blocks; count--; block++) {
        if (!block_is_chosen(profile, block, selection->chosen))
            continue;
        scan_block(&scanned, profile, table, block, selection->chosen, columns, wanted);
        for (size_t slot = 0, first = 0; slot < block->slot_count; first = scanned.ends[slot++])
            if (scanned.ends[slot] > first)
                visit(context, profile->process_of_slot[block->first_slot + slot],
                      scanned.ends[slot] - first, scanned.numbers.items + first,
                      scanned.cells.items + first * layout_of(table)->width);
    }
    scanned_block_free(&scanned);
}
