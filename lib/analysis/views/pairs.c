/* The matrix view: who sends how much to whom. */
#include <math.h>

#include "analysis/matrix.h"
#include "analysis/text.h"

enum {
    LARGEST_GRID = 8, /* ranks whose whole matrix fits a terminal */
    DISTANCES_SHOWN = 8,
};

enum {
    SOURCE_JOB,
    SOURCE,
    DESTINATION_JOB,
    DESTINATION,
    MESSAGES,
    BYTES,
};

static const struct column columns[] = {
    [SOURCE_JOB] = {"source_job", UNIT_INDEX, "from job"},
    [SOURCE] = {"source", UNIT_INDEX, "from rank"},
    [DESTINATION_JOB] = {"destination_job", UNIT_INDEX, "to job"},
    [DESTINATION] = {"destination", UNIT_INDEX, "to rank"},
    [MESSAGES] = {"messages", UNIT_COUNT, "messages"},
    [BYTES] = {"bytes", UNIT_BYTES, "bytes"},
};

struct distance_sum {
    uint64_t pairs;
    uint64_t messages;
    uint64_t bytes;
};

struct collector {
    struct table *table;
    const struct process *processes;
    size_t process_count;
    size_t top;      /* if not 0, only this many of the heaviest pairs are needed */
    size_t weight;   /* the column that says which those are */
    double lightest; /* of those so far */
    bool has_unknown_peers;
    struct table *grid;
    struct distance_sum *distances; /* by destination - source + process_count */
};

static struct table *grid_new(size_t ranks)
{
    struct table *grid = table_new(&(struct column){"source", UNIT_INDEX, "bytes from rank"}, 1);
    for (size_t rank = 0; rank < ranks; rank++) {
        char *heading = format_text("to %zu", rank);
        table_add_column(grid, (struct column){heading, UNIT_BYTES, heading});
        free(heading);
    }
    for (size_t rank = 0; rank < ranks; rank++)
        table_add_row(grid)[0] = cell_integer((int64_t)rank);
    return grid;
}

/* A regular pattern, such as a halo exchange, folds into a few rows by distance between ranks. */
static struct table *distances_table(const struct collector *collector)
{
    static const struct column distance_columns[] = {
        {"distance", UNIT_TEXT, "to rank"},   {"pairs", UNIT_COUNT, "pairs"},
        {"messages", UNIT_COUNT, "messages"}, {"bytes", UNIT_BYTES, "bytes"},
        {"share", UNIT_FRACTION, ""},
    };
    struct table *table = table_new(distance_columns, COUNT_OF(distance_columns));
    for (size_t i = 0; i < 2 * collector->process_count; i++) {
        const struct distance_sum *sum = &collector->distances[i];
        if (!sum->pairs)
            continue;
        struct cell *row = table_add_row(table);
        row[0] = cell_format(table, "own %+td", (ptrdiff_t)(i - collector->process_count));
        row[1] = cell_known(sum->pairs);
        row[2] = sum->messages ? cell_known(sum->messages) : (struct cell){0};
        row[3] = cell_known(sum->bytes);
    }
    table_set_shares(table, "bytes", 0);
    table_sort(table, 3, true);
    if (table->row_count > DISTANCES_SHOWN) {
        table_note(table, "These are the heaviest of %s distances.",
                   text_quantity((double)table->row_count, UNIT_COUNT).text);
        table->row_count = DISTANCES_SHOWN;
    }
    return table;
}

static void add_to_overview(struct collector *collector, const struct traffic *traffic)
{
    if (traffic->source == NOT_FOUND || traffic->destination == NOT_FOUND) {
        collector->has_unknown_peers = true;
    } else if (collector->grid) {
        table_row(collector->grid, traffic->source)[traffic->destination + 1] =
            cell_known(traffic->bytes);
    } else if (collector->distances) {
        struct distance_sum *sum =
            &collector
                 ->distances[collector->process_count + traffic->destination - traffic->source];
        sum->pairs++;
        sum->messages += traffic->messages == FORMAT_UNKNOWN ? 0 : traffic->messages;
        sum->bytes += traffic->bytes == FORMAT_UNKNOWN ? 0 : traffic->bytes;
    }
}

static void keep_heaviest(struct collector *collector)
{
    table_sort(collector->table, collector->weight, true);
    table_keep_first(collector->table, collector->top);
    if (collector->table->row_count == collector->top)
        collector->lightest =
            cell_as_number(table_row(collector->table, collector->top - 1)[collector->weight]);
}

static void set_end(struct cell *job, const struct collector *collector, size_t process)
{
    if (process == NOT_FOUND)
        return;
    job[0] = cell_integer(collector->processes[process].job);
    job[1] = cell_integer(collector->processes[process].rank);
}

static void collect(void *context, const struct traffic *traffic)
{
    struct collector *collector = context;
    add_to_overview(collector, traffic);
    uint64_t weight = collector->weight == BYTES ? traffic->bytes : traffic->messages;
    if ((double)weight <= collector->lightest) {
        collector->table->rows_left_out++;
        return;
    }
    struct cell *row = table_add_row(collector->table);
    set_end(&row[SOURCE_JOB], collector, traffic->source);
    set_end(&row[DESTINATION_JOB], collector, traffic->destination);
    row[MESSAGES] = cell_known(traffic->messages);
    row[BYTES] = cell_known(traffic->bytes);
    if (collector->top && collector->table->row_count > 2 * collector->top + 1000)
        keep_heaviest(collector);
}

static bool fill_matrix(struct table *table, struct profile *profile,
                        const struct view_request *request)
{
    bool by_messages = request->sort && name_distance(request->sort, "messages") == 0;
    bool by_bytes = !request->sort || name_distance(request->sort, "bytes") == 0;
    struct collector collector = {.table = table,
                                  .top = by_messages || by_bytes ? request->top : 0,
                                  .weight = by_messages ? MESSAGES : BYTES,
                                  .lightest = NAN};
    collector.processes = profile_processes(profile, &collector.process_count);
    size_t job_count;
    profile_jobs(profile, &job_count);
    if (request->for_text && job_count == 1 && collector.process_count <= LARGEST_GRID)
        collector.grid = table->sections[0] = grid_new(collector.process_count);
    else if (request->for_text && job_count == 1)
        collector.distances = allocate(2 * collector.process_count, sizeof *collector.distances);

    bool filled = matrix_visit(profile, request, collect, &collector);
    if (collector.top)
        keep_heaviest(&collector);
    if (collector.distances)
        table->sections[0] = distances_table(&collector);
    free(collector.distances);
    if (collector.has_unknown_peers)
        table_note(table, "A pair without a rank stands for peers outside this launch, or past the "
                          "limit on the peers of one rank.");
    if (profile_importer(profile) && profile_rows(profile, TABLE_peers)->count == 0)
        table_absent(table, "This profile holds no peers.");
    else if (table->row_count == 0)
        table_note(table, "The matrix holds point-to-point and one-sided traffic, and no "
                          "collectives.");
    return filled;
}

const struct view view_matrix = {
    .name = "matrix",
    .description = "point-to-point and one-sided traffic between each pair of ranks",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS | HEEDS_FUNCTION | HEEDS_GROUP,
    .text_rows = 16,
    .fill = fill_matrix,
};
