/* The view `locks`: waits for locks, sleeps and file I/O, by object and call path. */
#include "analysis/compute/common.h"
#include "analysis/costs.h"
#include "analysis/program_node.h"
#include "analysis/view.h"

enum {
    KIND,
    FUNCTION,
    WAITS,
    WAIT_TIME,
    BYTES,
    CALLER,
    PATH = CALLER + 3,
    HOLDER,
    HOLDER_PATH = HOLDER + 3,
    OBJECT,
};

static const struct column columns[] = {
    {"kind", UNIT_TEXT, "kind"},
    {"function", UNIT_TEXT, NULL},
    {"waits", UNIT_COUNT, "waits"},
    {"wait_time", UNIT_SECONDS, "time (sum)"},
    {"bytes", UNIT_BYTES, "bytes"},
    {"caller", UNIT_TEXT, "caller"},
    {"file", UNIT_TEXT, "where"},
    {"line", UNIT_INDEX, NULL},
    {"path", UNIT_PATH, NULL},
    {"holder_function", UNIT_TEXT, NULL},
    {"holder_file", UNIT_TEXT, "held until"},
    {"holder_line", UNIT_INDEX, NULL},
    {"holder_path", UNIT_PATH, NULL},
    {"object", UNIT_TEXT, "object"},
    {"min", UNIT_SECONDS, NULL},
    {"min_rank", UNIT_INDEX, NULL},
    {"mean", UNIT_SECONDS, NULL},
    {"max", UNIT_SECONDS, NULL},
    {"max_rank", UNIT_INDEX, NULL},
    {"deviation", UNIT_SECONDS, NULL},
};

/* Fills four cells: function, file, line and path. */
static void put_path(struct table *table, struct cell *cells, struct profile *profile,
                     uint64_t node)
{
    if (!node)
        return;
    put_place(table, cells, profile, node);
    cells[3] = node_path(table, profile, node);
}

static void choose_process(void *chosen, size_t process, size_t count, const uint32_t *numbers,
                           const void *rows)
{
    (void)count, (void)numbers, (void)rows;
    ((bool *)chosen)[process] = true;
}

/* Narrows a selection to the processes that recorded waits, which --collect-ranks may limit. */
static struct selection *collectors_among(struct selection *selection)
{
    size_t process_count;
    profile_processes(selection->profile, &process_count);
    bool *chosen = allocate(process_count, sizeof *chosen);
    selection_scan(selection, TABLE_lock_totals, EVERY_COLUMN, NULL, choose_process, chosen);
    struct selection *collectors = selection_of(selection->profile, chosen);
    free(chosen);
    selection_free(selection);
    return collectors;
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    if (!selection_has_rows(selection, TABLE_lock_totals)) {
        table_absent_for(table, selection, "locks",
                         "waits were not recorded; `rankprof run --collect locks` records them");
        selection_free(selection);
        return true;
    }
    selection = collectors_among(selection);
    breakdown_begin(table, selection);
    const struct rows *waits = selection_rows(selection, TABLE_lock_waits);
    bool *within = regions_within(profile, request->region);
    struct parts *parts = breakdown_parts(table, TABLE_lock_waits);
    struct key_map keys = {.width = 5};
    for (size_t n = 1; n <= waits->count; n++) {
        const struct lock_waits_row *wait = ROW(waits, lock_waits, n);
        if (!waits->holders[n - 1] || !within[wait->region])
            continue;
        uint64_t caller = program_node(profile, wait->frame);
        uint64_t holder = program_node(profile, wait->holder);
        size_t row = table_row_for(
            table, &keys, KEY(wait->function, wait->object, wait->variable, caller, holder));
        parts_add(parts, n, row);
        struct cell *cells = table_row(table, row);
        if (cells[KIND].kind)
            continue;
        cells[KIND] = cell_text(table, profile_text(profile, wait->kind));
        cells[FUNCTION] = cell_text(table, profile_text(profile, wait->function));
        uint64_t name =
            wait->variable ? profile_node(profile, wait->variable)->function : wait->object;
        cells[OBJECT] = cell_text(table, profile_text(profile, name));
        put_path(table, cells + CALLER, profile, caller);
        put_path(table, cells + HOLDER, profile, holder);
    }
    breakdown_sum(table, WAITS, parts, COLUMN_OF(lock_waits, waits));
    breakdown_sum(table, WAIT_TIME, parts, COLUMN_OF(lock_waits, wait_time));
    breakdown_sum(table, BYTES, parts, COLUMN_OF(lock_waits, bytes));
    key_map_free(&keys);
    free(within);
    if (!table->row_count)
        table_note(table, "No thread waited.");
    return true;
}

const struct view view_locks = {
    .name = "locks",
    .description = "waits for locks, sleeps and file I/O",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .sort = "wait_time",
    .spread = "wait_time",
    .text_rows = 20,
    .fill = fill,
};
