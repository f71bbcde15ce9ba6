/* Collects values process by process, and writes them out row by row. */
#include "profile/block.h"

#include <string.h>

enum {
    SLOT_BITS = 8,
    PREFETCH_DISTANCE = 12,
};
_Static_assert(BLOCK_PROCESSES <= 1 << SLOT_BITS, "an entry holds its slot");

/* Nanoseconds per tick, as a whole part and a 64-bit fraction. */
struct tick_scale {
    uint64_t whole;
    uint64_t fraction;
};

static struct tick_scale tick_scale(uint64_t ticks_per_second)
{
    const uint64_t second = 1000000000;
    unsigned __int128 rest = (unsigned __int128)(second % ticks_per_second) << 64;
    return (struct tick_scale){second / ticks_per_second, (uint64_t)(rest / ticks_per_second)};
}

static inline uint64_t nanoseconds(struct tick_scale scale, uint64_t ticks)
{
    unsigned __int128 part = (unsigned __int128)ticks * scale.fraction + (UINT64_C(1) << 63);
    return ticks == FORMAT_UNKNOWN ? ticks : ticks * scale.whole + (uint64_t)(part >> 64);
}

static void convert_ticks(const struct snapshot *snapshot, enum table_id table,
                          struct tick_scale scale)
{
    const struct layout *layout = layout_of(table);
    size_t count = snapshot->row_counts[table] * layout->width;
    uint64_t *cells = snapshot->cells[table];
    for (size_t column = 0, width = layout->width; column < width; column++)
        if (layout->columns[column].type == TYPE_TICKS)
            for (size_t cell = column; cell < count; cell += width)
                cells[cell] = nanoseconds(scale, cells[cell]);
}

static void keep_values(struct block_builder *builder, enum table_id table, const uint64_t *cells,
                        size_t count, const uint32_t *numbers, size_t slot)
{
    const struct layout *layout = layout_of(table);
    size_t value_count = layout->value_count;
    size_t length = count * (value_count + 1) * sizeof *cells;
    uint64_t *entry = (uint64_t *)bytes_reserve(&builder->entries[table], length);
    builder->entries[table].count += length;
    builder->byte_count += length;
    for (size_t row = 1; row <= count; row++, cells += layout->width) {
        *entry++ = (uint64_t)(numbers[row] - 1) << SLOT_BITS | slot;
        for (size_t i = 0; i < value_count; i++)
            *entry++ = cells[layout->values[i]];
    }
}

void block_add_snapshot(struct block_builder *builder, struct united *united,
                        struct renumbering *numbers, const struct snapshot *snapshot)
{
    const struct process_row *process = SNAPSHOT_ROWS(snapshot, process);
    struct tick_scale scale = tick_scale(process->ticks_per_second);
    size_t slot = united->processes.count - builder->first_slot;
    unite_texts(united, numbers, snapshot->texts + 1, snapshot->row_counts[0]);
    for (const enum table_id *table = united_tables(); *table; table++) {
        const uint64_t *cells = snapshot->cells[*table];
        size_t count = snapshot->row_counts[*table];
        convert_ticks(snapshot, *table, scale);
        unite_rows(united, numbers, *table, cells, count, &process->world, 0);
        if (count && *table != TABLE_frames)
            keep_values(builder, *table, cells, count, numbers->tables[*table].items, slot);
    }
    convert_ticks(snapshot, TABLE_process, scale);
    unite_process(united, numbers, process);
}

/* One table of a block while it is written. */
struct table_writer {
    const struct layout *layout;
    struct united_table *rows;
    struct packer *packers;
    struct block_header header;
    const uint64_t *entries;
    const uint32_t *order; /* entries by row, and within a row by slot */
    uint64_t *columns;     /* the run at hand: layout.values and then the slots */
    size_t longest_run;
};

/* Copies a row's entries into the columns, and returns how many are left after uniting those of
 * one process. */
static size_t gather_run(const struct table_writer *writer, size_t first, size_t count)
{
    const struct layout *layout = writer->layout;
    size_t value_count = layout->value_count;
    size_t step = writer->longest_run;
    uint64_t *columns = writer->columns;
    uint64_t *slots = columns + value_count * step;
    size_t kept = 0;
    for (const uint32_t *at = writer->order + first; count; count--, at++) {
        const uint64_t *ahead = writer->entries + at[PREFETCH_DISTANCE] * (value_count + 1);
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + value_count);
        const uint64_t *entry = writer->entries + *at * (value_count + 1);
        uint64_t slot = *entry++ % (1 << SLOT_BITS);
        if (kept && slots[kept - 1] == slot && !layout->has_details) {
            for (size_t i = 0; i < value_count; i++) {
                uint64_t *value = &columns[i * step + kept - 1];
                *value = unite_values(layout->columns[layout->values[i]].role, *value, entry[i]);
            }
            continue;
        }
        for (size_t i = 0; i < value_count; i++)
            columns[i * step + kept] = entry[i];
        slots[kept++] = slot;
    }
    return kept;
}

static struct block_run write_run(const struct table_writer *writer, size_t index, size_t count)
{
    const struct layout *layout = writer->layout;
    const uint64_t *slots = writer->columns + layout->value_count * writer->longest_run;
    uint32_t holders[BLOCK_PROCESSES];
    size_t holder_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!i || slots[i] != slots[i - 1])
            holders[holder_count++] = (uint32_t)(writer->header.first_slot + slots[i]);
    writer->rows->holders.items[index] += (uint32_t)holder_count;

    for (size_t value = 0; value < layout->value_count; value++) {
        const struct format_column *column = &layout->columns[layout->values[value]];
        uint64_t *values = writer->columns + value * writer->longest_run;
        pack_run(&writer->packers[value], values, count);
        if (!has_spread(column))
            continue;
        for (size_t i = 1, holder = 0; holder_count < count && i < count; i++) {
            if (slots[i] == slots[i - 1])
                values[holder] = unite_values(column->role, values[holder], values[i]);
            else
                values[++holder] = values[i];
        }
        struct spread spread = spread_of(values, holder_count, holders);
        spread_add(&writer->rows->spreads.items[index * layout->value_count + value], &spread);
    }
    bool dense = count == holder_count && count == writer->header.slot_count;
    if (!dense)
        pack_run(&writer->packers[layout->value_count], slots, count);
    return (struct block_run){index + 1, count, dense};
}

static void write_chunk(struct table_writer *writer, struct bytes *output)
{
    for (size_t value = 0; value <= writer->layout->value_count; value++) {
        size_t start = output->count;
        field_append(output, NULL, 0);
        if (writer->packers[value].plain.count)
            packer_flush(&writer->packers[value], output);
        uint64_t length = output->count - start - sizeof length;
        memcpy(output->items + start, &length, sizeof length);
        bytes_append(output, KEY(0), -length % sizeof length);
    }
    writer->header.chunk_count++;
}

static void write_table(struct table_writer *writer, size_t entry_count, struct bytes *output)
{
    size_t stride = writer->layout->value_count + 1;
    size_t row_count = writer->rows->holders.count;
    uint32_t *ends = allocate(row_count + 1, sizeof *ends);
    uint32_t *order = allocate(entry_count + PREFETCH_DISTANCE, sizeof *order);
    for (size_t i = 0; i < entry_count; i++)
        ends[(writer->entries[i * stride] >> SLOT_BITS) + 1]++;
    size_t run_count = 0;
    for (size_t row = 1; row <= row_count; row++) {
        run_count += ends[row] > 0;
        writer->longest_run = ends[row] > writer->longest_run ? ends[row] : writer->longest_run;
        ends[row] += ends[row - 1];
    }
    for (size_t i = 0; i < entry_count; i++)
        order[ends[writer->entries[i * stride] >> SLOT_BITS]++] = (uint32_t)i;
    writer->order = order;
    /* Columns a power of two apart would evict each other from the cache. */
    writer->longest_run |= 8;
    writer->columns = reallocate(NULL, writer->longest_run, stride * sizeof(uint64_t));

    struct block_run *runs = allocate(run_count, sizeof *runs);
    size_t header_start = output->count + sizeof(uint64_t);
    field_append(output, &writer->header, sizeof writer->header);
    size_t runs_start = output->count + sizeof(uint64_t);
    field_append(output, runs, run_count * sizeof *runs);
    size_t in_chunk = 0;
    for (size_t row = 0, first = 0, run = 0; row < row_count; first = ends[row++]) {
        if (ends[row] == first)
            continue;
        runs[run] = write_run(writer, row, gather_run(writer, first, ends[row] - first));
        in_chunk += runs[run++].count;
        if (in_chunk >= CHUNK_VALUES || run == run_count) {
            write_chunk(writer, output);
            in_chunk = 0;
        }
    }
    memcpy(output->items + header_start, &writer->header, sizeof writer->header);
    memcpy(output->items + runs_start, runs, run_count * sizeof *runs);
    free(runs);
    free(writer->columns);
    free(order);
    free(ends);
}

void block_flush(struct block_builder *builder, struct united *united, struct bytes *output)
{
    for (const enum table_id *table = united_tables(); *table; table++) {
        struct bytes *entries = &builder->entries[*table];
        struct table_writer writer = {
            .layout = layout_of(*table),
            .rows = &united->tables[*table],
            .packers = builder->packers,
            .header = {*table, builder->first_slot, united->processes.count - builder->first_slot,
                       0},
            .entries = (const uint64_t *)entries->items,
        };
        size_t entry_bytes = (writer.layout->value_count + 1) * sizeof(uint64_t);
        if (entries->count)
            write_table(&writer, entries->count / entry_bytes, output);
        entries->count = 0;
    }
    builder->byte_count = 0;
    builder->first_slot = united->processes.count;
}

void block_builder_free(struct block_builder *builder)
{
    for (size_t table = 0; table < TABLE_LIMIT; table++)
        free(builder->entries[table].items);
    for (size_t i = 0; i < COUNT_OF(builder->packers); i++)
        packer_free(&builder->packers[i]);
    memset(builder, 0, sizeof *builder);
}
