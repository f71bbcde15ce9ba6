/* The views `serial` and `openmp`: where threads stand idle, outside parallel regions and in them.
 */
#include "analysis/compute/common.h"
#include "analysis/view.h"
#include "format/libraries.h"

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    TIME,
    SAMPLES,
    SHARE, /* of `serial` */
    THREADS,
    IMBALANCE = SHARE, /* of `openmp` */
    IMBALANCE_SHARE,
};

static const struct column serial_columns[] = {
    {"function", UNIT_TEXT, "function"}, {"file", UNIT_TEXT, "where"},
    {"line", UNIT_INDEX, NULL},          {"time", UNIT_SECONDS, "serial (sum)"},
    {"samples", UNIT_COUNT, "samples"},  {"share", UNIT_FRACTION, "of elapsed"},
    {"threads", UNIT_COUNT, NULL},       SPREAD_COLUMNS,
};

static const struct column openmp_columns[] = {
    {"function", UNIT_TEXT, "parallel region"},
    {"file", UNIT_TEXT, "where"},
    {"line", UNIT_INDEX, NULL},
    {"time", UNIT_SECONDS, "elapsed (sum)"},
    {"samples", UNIT_COUNT, "samples"},
    {"imbalance", UNIT_SECONDS, "imbalance (sum)"},
    {"imbalance_share", UNIT_FRACTION, "(share)"},
};

/* Returns for each node, to be freed, the body of the outermost parallel region around it, or 0. */
static uint64_t *parallel_regions(struct profile *profile)
{
    size_t count = profile_node_count(profile);
    uint64_t *regions = allocate(count + 1, sizeof *regions);
    bool *in_runtime = allocate(count + 1, sizeof *in_runtime);
    for (size_t n = 1; n <= count; n++) {
        const struct node *node = profile_node(profile, n);
        in_runtime[n] = library_is_openmp_runtime(node_library(profile, node));
        regions[n] = regions[node->parent];
        if (!regions[n] && in_runtime[node->parent] && !in_runtime[n])
            regions[n] = n;
    }
    free(in_runtime);
    return regions;
}

/* The line that stands for a row. */
struct best_place {
    uint64_t node;
    uint64_t merit;
};

/* Makes a row for each serial function, at its hottest line, or for each region, at its first. */
static struct parts *add_sections(struct table *table, struct selection *selection,
                                  const char *region, bool parallel)
{
    struct profile *profile = selection->profile;
    const struct rows *shares = selection_rows(selection, TABLE_thread_shares);
    bool *within = regions_within(profile, region);
    uint64_t *regions = parallel_regions(profile);
    struct parts *parts = breakdown_parts(table, TABLE_thread_shares);
    struct key_map functions = {.width = 3};
    ARRAY(struct best_place) places = {0};
    for (size_t n = 1; n <= shares->count; n++) {
        const struct thread_shares_row *share = ROW(shares, thread_shares, n);
        if (!shares->holders[n - 1] || !share->frame || !within[share->region] ||
            (regions[share->frame] != 0) != parallel || (!parallel && !share->serial_time))
            continue;
        struct best_place place = {parallel ? regions[share->frame] : share->frame,
                                   share->serial_time};
        const struct node *node = profile_node(profile, place.node);
        if (parallel)
            place.merit = -node->line;
        size_t row =
            table_row_for(table, &functions, KEY(node->function, node->file, node->module));
        if (row >= places.count)
            *ARRAY_APPEND(&places) = place;
        else if (place.merit > places.items[row].merit)
            places.items[row] = place;
        parts_add(parts, n, row);
    }
    for (size_t row = 0; row < places.count; row++)
        put_place(table, table_row(table, row), profile, places.items[row].node);
    breakdown_sum(table, SAMPLES, parts,
                  parallel ? COLUMN_OF(thread_shares, samples)
                           : COLUMN_OF(thread_shares, serial_samples));
    free(places.items);
    key_map_free(&functions);
    free(regions);
    free(within);
    return parts;
}

static uint64_t most_busy_threads(struct selection *selection)
{
    const struct rows *rows = selection_rows(selection, TABLE_concurrency);
    uint64_t most = 1;
    for (size_t n = 1; n <= rows->count; n++) {
        if (rows->holders[n - 1] && ROW(rows, concurrency, n)->busy_threads > most)
            most = ROW(rows, concurrency, n)->busy_threads;
    }
    return most;
}

static bool fill_serial(struct table *table, struct profile *profile,
                        const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    breakdown_begin(table, selection);
    if (!selection_has_rows(selection, TABLE_thread_shares)) {
        table_absent_for(table, selection, "sampling", "no rank with several threads was sampled");
        return true;
    }
    const struct parts *parts = add_sections(table, selection, request->region, false);
    breakdown_sum(table, TIME, parts, COLUMN_OF(thread_shares, serial_time));
    double elapsed = selection_elapsed(selection);
    uint64_t threads = most_busy_threads(selection);
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        cells[SHARE] = cell_number(cell_as_number(cells[TIME]) / elapsed);
        cells[THREADS] = cell_integer((int64_t)threads);
    }
    return true;
}

static bool fill_openmp(struct table *table, struct profile *profile,
                        const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    breakdown_begin(table, selection);
    const struct parts *parts = add_sections(table, selection, request->region, true);
    breakdown_sum(table, TIME, parts, COLUMN_OF(thread_shares, elapsed));
    breakdown_sum(table, IMBALANCE, parts, COLUMN_OF(thread_shares, imbalance));
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        cells[IMBALANCE_SHARE] =
            cell_number(cell_as_number(cells[IMBALANCE]) / cell_as_number(cells[TIME]));
    }
    if (!table->row_count)
        table_absent_for(table, selection, "sampling",
                         "no sample fell in an OpenMP parallel region with several threads");
    return true;
}

const struct view view_serial = {
    .name = "serial",
    .description = "functions that run while a rank's other threads are idle",
    VIEW_COLUMNS(serial_columns),
    .heeds = HEEDS_RANKS,
    .sort = "time",
    .spread = "time",
    .text_rows = 20,
    .fill = fill_serial,
};

const struct view view_openmp = {
    .name = "openmp",
    .description = "time and imbalance of each OpenMP parallel region",
    VIEW_COLUMNS(openmp_columns),
    .heeds = HEEDS_RANKS,
    .sort = "imbalance",
    .text_rows = 20,
    .fill = fill_openmp,
};
