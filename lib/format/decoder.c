/* Decodes and checks a snapshot, so that later code can trust every reference in it. */
#include "format/decoder.h"

#include <stdlib.h>
#include <string.h>

#include "format/varint.h"

static const char malformed[] = "its snapshot is malformed";
static const char too_large[] = "its snapshot is past the size limit";
static const char out_of_memory[] = "there is not enough memory to read it";

struct section {
    uint64_t table;
    uint64_t column_count;
    uint64_t row_count;
    const unsigned char *start;
    const unsigned char *end;
};

enum table_id referred_table(enum column_type type)
{
    static const enum table_id tables[] = {
        [TYPE_MODULE] = TABLE_modules,
        [TYPE_FRAME] = TABLE_frames,
        [TYPE_COMMUNICATOR] = TABLE_communicators,
        [TYPE_REGION] = TABLE_regions,
        [TYPE_CALL] = TABLE_calls,
    };
    return tables[type];
}

static bool read_section(const unsigned char **cursor, const unsigned char *end,
                         struct section *section)
{
    uint64_t length;
    if (!varint_read(cursor, end, &section->table) ||
        !varint_read(cursor, end, &section->column_count) ||
        !varint_read(cursor, end, &section->row_count) || !varint_read(cursor, end, &length) ||
        length > (uint64_t)(end - *cursor))
        return false;
    section->start = *cursor;
    section->end = *cursor += length;
    /* Every text and every cell takes at least a byte. */
    uint64_t row_bytes = section->table ? section->column_count : 1;
    return row_bytes && section->row_count <= length / row_bytes;
}

static const char *decode_texts(struct snapshot *snapshot, const struct section *section)
{
    if (snapshot->capacities[0] <= section->row_count) {
        free((void *)snapshot->texts);
        snapshot->texts = (const char **)calloc(section->row_count + 1, sizeof(char *));
        snapshot->capacities[0] = snapshot->texts ? section->row_count + 1 : 0;
        if (!snapshot->texts)
            return out_of_memory;
    }
    const unsigned char *at = section->start;
    for (size_t text = 1; text <= section->row_count; text++) {
        const unsigned char *end = at < section->end ? memchr(at, 0, section->end - at) : NULL;
        if (!end)
            return malformed;
        if (end - at > TEXT_BYTE_LIMIT)
            return too_large;
        snapshot->texts[text] = (const char *)at;
        at = end + 1;
    }
    return at == section->end ? NULL : malformed;
}

static const char *decode_rows(struct snapshot *snapshot, const struct section *section)
{
    size_t width = format_tables[section->table].column_count;
    size_t count = section->row_count * width;
    if (snapshot->capacities[section->table] < count) {
        free(snapshot->cells[section->table]);
        snapshot->cells[section->table] = malloc(count * sizeof(uint64_t));
        snapshot->capacities[section->table] = snapshot->cells[section->table] ? count : 0;
        if (!snapshot->cells[section->table])
            return out_of_memory;
    }
    size_t stored = section->column_count;
    size_t known = stored < width ? stored : width;
    const unsigned char *at = section->start;
    const unsigned char *end = section->end;
    uint64_t *row = snapshot->cells[section->table];
    for (size_t left = section->row_count; left; left--, row += width) {
        uint64_t value;
        for (size_t column = 0; column < known; column++) {
            if (!varint_read(&at, end, &value))
                return malformed;
            row[column] = value - 1;
        }
        for (size_t column = known; column < width; column++)
            row[column] = FORMAT_UNKNOWN;
        for (size_t column = known; column < stored; column++)
            if (!varint_read(&at, end, &value))
                return malformed;
    }
    return at == end ? NULL : malformed;
}

static const char *check_nesting(struct snapshot *snapshot, enum table_id table, size_t column)
{
    size_t count = snapshot->row_counts[table];
    uint16_t *depths = realloc(snapshot->depths, (count + 1) * sizeof *depths);
    if (!depths)
        return out_of_memory;
    snapshot->depths = depths;
    depths[0] = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t parent = snapshot->cells[table][row * format_tables[table].column_count + column];
        if (parent > row)
            return malformed;
        depths[row + 1] = depths[parent] + 1;
        if (depths[row + 1] > NESTING_LIMIT)
            return "its call paths or regions are nested past the limit";
    }
    return NULL;
}

static const char *check_references(struct snapshot *snapshot, enum table_id table, uint64_t tables)
{
    size_t width = format_tables[table].column_count;
    size_t count = snapshot->row_counts[table] * width;
    uint64_t *cells = snapshot->cells[table];
    for (size_t column = 0; count && column < width; column++) {
        enum column_type type = format_tables[table].columns[column].type;
        if (type < TYPE_TEXT)
            continue;
        enum table_id target = referred_table(type);
        bool left_out = !(tables & TABLE_BIT(target));
        size_t last = snapshot->row_counts[target];
        for (size_t cell = column; cell < count; cell += width) {
            if (left_out || cells[cell] == FORMAT_UNKNOWN)
                cells[cell] = 0;
            else if (cells[cell] > last)
                return malformed;
        }
        const char *problem = target == table ? check_nesting(snapshot, table, column) : NULL;
        if (problem)
            return problem;
    }
    return NULL;
}

static const char *check_meaning(const struct snapshot *snapshot)
{
    if (snapshot->row_counts[TABLE_process] != 1)
        return malformed;
    const struct process_row *process = SNAPSHOT_ROWS(snapshot, process);
    if (process->size > WORLD_SIZE_LIMIT)
        return "its number of ranks is past the limit";
    if (process->rank >= process->size || process->state > PROCESS_INTERRUPTED ||
        process->world == FORMAT_UNKNOWN || !process->ticks_per_second ||
        process->ticks_per_second == FORMAT_UNKNOWN)
        return malformed;
    for (size_t row = 0; row < snapshot->row_counts[TABLE_frames]; row++)
        if (SNAPSHOT_ROWS(snapshot, frames)[row].kind > FRAME_NAMED)
            return malformed;
    return NULL;
}

const char *snapshot_decode(struct snapshot *snapshot, const void *bytes, size_t length,
                            uint64_t tables)
{
    tables |= TABLE_BIT(0) | TABLE_BIT(TABLE_process);
    memset(snapshot->row_counts, 0, sizeof snapshot->row_counts);
    const unsigned char *cursor = bytes;
    const unsigned char *end = cursor + length;
    const char *problem = decode_texts(snapshot, &(struct section){0});
    size_t cell_count = 0;
    for (uint64_t lowest = 0; !problem && cursor < end;) {
        struct section section;
        if (!read_section(&cursor, end, &section) || section.table < lowest ||
            section.table >= TABLE_LIMIT)
            return malformed;
        lowest = section.table + 1;
        if (!(tables & TABLE_BIT(section.table)) ||
            (section.table && !format_tables[section.table].name))
            continue;
        size_t width = section.table ? format_tables[section.table].column_count : 1;
        cell_count += section.row_count * width;
        if (cell_count > SNAPSHOT_CELL_LIMIT)
            return too_large;
        problem = (section.table ? decode_rows : decode_texts)(snapshot, &section);
        snapshot->row_counts[section.table] = section.row_count;
    }
    for (enum table_id table = 1; !problem && table < TABLE_LIMIT; table++)
        problem = check_references(snapshot, table, tables);
    return problem ? problem : check_meaning(snapshot);
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t table = 0; table < TABLE_LIMIT; table++)
        free(snapshot->cells[table]);
    free((void *)snapshot->texts);
    free(snapshot->depths);
    memset(snapshot, 0, sizeof *snapshot);
}
