/* The files view: MPI-IO by file. */
#include "analysis/breakdown.h"
#include "analysis/processes.h"

enum {
    NAME,
    OPENS,
    READS,
    BYTES_READ,
    READ_TIME,
    READ_RATE,
    WRITES,
    BYTES_WRITTEN,
    WRITE_TIME,
    WRITE_RATE,
    TIME,
};

static const struct column columns[] = {
    [NAME] = {"name", UNIT_TEXT, "file"},
    [OPENS] = {"opens", UNIT_COUNT, "opens"},
    [READS] = {"reads", UNIT_COUNT, "reads"},
    [BYTES_READ] = {"bytes_read", UNIT_BYTES, "read"},
    [READ_TIME] = {"read_time", UNIT_SECONDS, NULL},
    [READ_RATE] = {"read_rate", UNIT_RATE, "per rank"},
    [WRITES] = {"writes", UNIT_COUNT, "writes"},
    [BYTES_WRITTEN] = {"bytes_written", UNIT_BYTES, "written"},
    [WRITE_TIME] = {"write_time", UNIT_SECONDS, NULL},
    [WRITE_RATE] = {"write_rate", UNIT_RATE, "per rank"},
    [TIME] = {"time", UNIT_SECONDS, "time (sum)"},
};

static const struct {
    size_t column;
    size_t source;
} sums[] = {
    {OPENS, COLUMN_OF(files, opens)},           {READS, COLUMN_OF(files, reads)},
    {BYTES_READ, COLUMN_OF(files, bytes_read)}, {READ_TIME, COLUMN_OF(files, read_time)},
    {WRITES, COLUMN_OF(files, writes)},         {BYTES_WRITTEN, COLUMN_OF(files, bytes_written)},
    {WRITE_TIME, COLUMN_OF(files, write_time)}, {TIME, COLUMN_OF(files, read_time)},
    {TIME, COLUMN_OF(files, write_time)},
};

static bool fill_files(struct table *table, struct profile *profile,
                       const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    breakdown_begin(table, selection);
    const struct rows *files = selection_rows(selection, TABLE_files);
    struct parts *parts = breakdown_parts(table, TABLE_files);
    bool *regions = regions_within(profile, request->region);
    struct key_map names = {.width = 1};
    for (size_t n = 1; n <= files->count; n++) {
        if (!files->holders[n - 1] || !regions[ROW(files, files, n)->region])
            continue;
        uint64_t name = ROW(files, files, n)->name;
        size_t row = key_map_add(&names, KEY(name));
        if (row == table->row_count)
            table_add_row(table)[NAME] = cell_text(table, profile_text(profile, name));
        parts_add(parts, n, row);
    }
    key_map_free(&names);
    free(regions);
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        breakdown_sum(table, sums[i].column, parts, sums[i].source);
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        cells[READ_RATE] = cell_quotient(cells[BYTES_READ], cells[READ_TIME]);
        cells[WRITE_RATE] = cell_quotient(cells[BYTES_WRITTEN], cells[WRITE_TIME]);
    }
    if (files->count == 0)
        table_absent(table, "No file was opened through MPI-IO. `rankprof run --collect locks` "
                            "shows other file I/O in the locks view.");
    return true;
}

const struct view view_files = {
    .name = "files",
    .description = "bytes, time and rate of MPI-IO on each file",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .sort = "time",
    .text_rows = 30,
    .fill = fill_files,
};
