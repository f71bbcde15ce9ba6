/* Reads the united rows of a table and their stored spreads. */
#include <string.h>

#include "profile/reader.h"

/* Loading a table loads those that it refers to, which never refer back. */
static size_t reference_limit(struct profile *profile, enum column_type type)
{
    if (type == TYPE_TEXT)
        return profile->texts.texts.count;
    if (type == TYPE_FRAME)
        return profile_node_count(profile);
    return profile_rows(profile, referred_table(type))->count;
}

static bool check_parents(const uint64_t *parents, size_t width, size_t count)
{
    uint16_t *depths = allocate(count + 1, sizeof *depths);
    size_t row = 0;
    for (; row < count && parents[row * width] <= row; row++) {
        depths[row + 1] = depths[parents[row * width]] + 1;
        if (depths[row + 1] > NESTING_LIMIT)
            break;
    }
    free(depths);
    return row == count;
}

bool check_cells(struct profile *profile, enum table_id table, uint64_t *cells, size_t count)
{
    const struct layout *layout = layout_of(table);
    size_t width = layout->width;
    size_t columns[COLUMN_LIMIT];
    size_t limits[COLUMN_LIMIT]; /* 0 until needed, which spares loading a table in vain */
    size_t checked = 0;
    size_t parent_column = NOT_FOUND;
    for (size_t column = 0; column < width; column++) {
        enum column_type type = layout->columns[column].type;
        if (type < TYPE_TEXT)
            continue;
        if (referred_table(type) == table)
            parent_column = column;
        limits[checked] = parent_column == column ? count : 0;
        columns[checked++] = column;
    }
    for (uint64_t *row = cells; row < cells + count * width; row += width) {
        for (size_t i = 0; i < checked; i++) {
            if (row[columns[i]] == FORMAT_UNKNOWN)
                row[columns[i]] = 0;
            if (row[columns[i]] > limits[i] && columns[i] != parent_column)
                limits[i] = reference_limit(profile, layout->columns[columns[i]].type);
            if (row[columns[i]] > limits[i])
                return false;
        }
    }
    return parent_column == NOT_FOUND || check_parents(cells + parent_column, width, count);
}

uint64_t *reader_table(struct profile *profile, enum table_id table, const char *name, size_t width,
                       size_t *count)
{
    *count = 0;
    uint64_t *copy = reader_matrix(profile, ARRAY_QUERY, (uint64_t)copy_array(table), width, count);
    if (copy)
        return copy;
    char *sql = format_text("SELECT * FROM stored_%s", name);
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(profile->database, sql, -1, &query, NULL);
    free(sql);
    /* A file from before a table was added lacks it, and columns that it lacks read as NULL. */
    if (status != SQLITE_OK && (status != SQLITE_ERROR || table == TABLE_frames))
        reader_damaged(profile);
    ARRAY(uint64_t) cells = {0};
    ARRAY_EXTEND(&cells, 0);
    for (; query && reader_step(profile, query); ++*count) {
        uint64_t *row = ARRAY_EXTEND(&cells, width);
        for (size_t column = 0; column < width; column++)
            row[column] = column_cell(query, 1 + (int)column);
    }
    sqlite3_finalize(query);
    return cells.items;
}

static void load_rows(struct profile *profile, enum table_id table, struct rows *rows)
{
    const struct layout *layout = layout_of(table);
    size_t count, stored_width = STORED_PREFIX - 1 + layout->width;
    uint64_t *cells = reader_table(profile, table, format_tables[table].name, stored_width, &count);
    uint32_t *holders = allocate(count, sizeof *holders);
    uint32_t *jobs = allocate(count, sizeof *jobs);
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *stored = cells + i * stored_width;
        sound &= stored[0] < profile->jobs.count && stored[1] <= profile->slot_count;
        jobs[i] = (uint32_t)stored[0];
        holders[i] = (uint32_t)stored[1];
        uint64_t *row = memmove(cells + i * layout->width, stored + STORED_PREFIX - 1,
                                layout->width * sizeof *row);
        for (size_t column = 0; column < layout->width; column++)
            if (layout->columns[column].type == TYPE_WORLD && row[column] != FORMAT_UNKNOWN)
                sound &= row[column] < profile->jobs.count;
    }
    if (count && !profile->failed && !(sound && check_cells(profile, table, cells, count)))
        reader_damaged(profile);
    *rows = (struct rows){profile->failed ? 0 : count, layout->width, cells, holders, jobs};
}

const struct rows *profile_rows(struct profile *profile, enum table_id table)
{
    struct loaded_table *loaded = &profile->tables[table];
    if (reader_begin_load(profile, &loaded->has_rows)) {
        load_rows(profile, table, &loaded->rows);
        reader_end_load(profile, &loaded->has_rows);
    }
    return &loaded->rows;
}

static struct spread *load_spreads(struct profile *profile, enum table_id table, size_t column)
{
    size_t count = 0;
    uint64_t *cells =
        reader_matrix(profile, ARRAY_QUERY, spreads_array(table, column), SPREAD_CELLS, &count);
    if (!cells)
        return NULL;
    bool sound = count == profile_rows(profile, table)->count;
    struct spread *spreads = allocate(profile_rows(profile, table)->count, sizeof *spreads);
    for (size_t row = 0; sound && row < count; row++) {
        const uint64_t *stored = cells + row * SPREAD_CELLS;
        sound = stored[4] <= profile->slot_count && stored[5] < profile->process_count &&
                stored[6] < profile->process_count;
        if (!sound)
            break;
        spreads[row] =
            (struct spread){stored[0],           stored[1],           stored[2],          0,
                            (uint32_t)stored[4], (uint32_t)stored[5], (uint32_t)stored[6]};
        memcpy(&spreads[row].sum_of_squares, &stored[3], sizeof(double));
    }
    free(cells);
    if (!sound)
        reader_damaged(profile);
    return spreads;
}

const struct spread *stored_spreads(struct profile *profile, enum table_id table, size_t column)
{
    struct loaded_table *loaded = &profile->tables[table];
    if (reader_begin_load(profile, &loaded->has_spreads[column])) {
        loaded->spreads[column] = load_spreads(profile, table, column);
        reader_end_load(profile, &loaded->has_spreads[column]);
    }
    return loaded->spreads[column];
}
