/* The ranks view: one row for each process. */
#include <math.h>
#include <string.h>

#include "analysis/compute/metrics.h"
#include "analysis/costs.h"
#include "analysis/program_node.h"
#include "analysis/text.h"
#include "analysis/values.h"
#include "analysis/warnings.h"

enum {
    FOLD_ABOVE = 32, /* rows, above which text also shows the ranks in groups */
    MOST_GROUPS = 12,
};

enum {
    JOB,
    RANK,
    HOST,
    STATE,
    ELAPSED,
    COMPUTE_TIME,
    MPI_TIME,
    MPI_FRACTION,
    CALLS,
    BYTES_SENT,
    BYTES_RECEIVED,
    PEAK_MEMORY,
    CPUS,
    IN_CALL,
    ENDING,
    CALLER,
    SOURCE_FILE,
    LINE,
    INIT_TIME,
    FINALIZE_TIME,
    USER_TIME,
    SYSTEM_TIME,
    VOLUNTARY_SWITCHES,
    FORCED_SWITCHES,
    PID,
    PROGRAM,
};

static const struct column columns[] = {
    [JOB] = {"job", UNIT_INDEX, "job"},
    [RANK] = {"rank", UNIT_INDEX, "rank"},
    [HOST] = {"host", UNIT_TEXT, "host"},
    [STATE] = {"state", UNIT_TEXT, "state"},
    [ELAPSED] = {"elapsed", UNIT_SECONDS, "elapsed"},
    [COMPUTE_TIME] = {"compute_time", UNIT_SECONDS, "compute"},
    [MPI_TIME] = {"mpi_time", UNIT_SECONDS, "MPI"},
    [MPI_FRACTION] = {"mpi_fraction", UNIT_FRACTION, "(share)"},
    [CALLS] = {"calls", UNIT_COUNT, NULL},
    [BYTES_SENT] = {"bytes_sent", UNIT_BYTES, NULL},
    [BYTES_RECEIVED] = {"bytes_received", UNIT_BYTES, NULL},
    [PEAK_MEMORY] = {"peak_memory", UNIT_BYTES, "memory"},
    [CPUS] = {"cpus", UNIT_TEXT, "CPUs"},
    [IN_CALL] = {"in_call", UNIT_TEXT, "in call"},
    [ENDING] = {"ending", UNIT_TEXT, "ending"},
    [CALLER] = {"caller", UNIT_TEXT, NULL},
    [SOURCE_FILE] = {"file", UNIT_TEXT, "at"},
    [LINE] = {"line", UNIT_INDEX, NULL},
    [INIT_TIME] = {"init_time", UNIT_SECONDS, NULL},
    [FINALIZE_TIME] = {"finalize_time", UNIT_SECONDS, NULL},
    [USER_TIME] = {"user_time", UNIT_SECONDS, NULL},
    [SYSTEM_TIME] = {"system_time", UNIT_SECONDS, NULL},
    [VOLUNTARY_SWITCHES] = {"voluntary_switches", UNIT_COUNT, NULL},
    [FORCED_SWITCHES] = {"forced_switches", UNIT_COUNT, NULL},
    [PID] = {"pid", UNIT_INDEX, NULL},
    [PROGRAM] = {"program", UNIT_TEXT, NULL},
};

static void set_place(struct cell *row, struct profile *profile, uint64_t frame)
{
    const struct node *node = profile_node(profile, frame);
    row[CALLER] = cell_lasting(profile_text(profile, node->function));
    row[SOURCE_FILE] = cell_lasting(profile_text(profile, node->file));
    row[LINE] = node->line ? cell_known(node->line) : (struct cell){0};
}

static void add_process(struct table *table, struct profile *profile, const struct process *process,
                        double elapsed, double mpi_time)
{
    struct cell *row = table_add_row(table);
    row[JOB] = cell_integer(process->job);
    row[RANK] = cell_integer(process->rank);
    row[STATE] = cell_lasting(process_state_name(process));
    const struct process_row *about = process->row;
    if (!about) {
        row[ENDING] = cell_text(table, process->problem);
        return;
    }
    row[HOST] = cell_lasting(profile_text(profile, about->host));
    row[ELAPSED] = cell_number(elapsed);
    row[COMPUTE_TIME] = cell_number(round((elapsed - mpi_time) * 1e9) / 1e9);
    row[MPI_TIME] = cell_number(mpi_time);
    row[MPI_FRACTION] = cell_number(mpi_time / elapsed);
    row[PEAK_MEMORY] = cell_known(about->peak_memory);
    row[CPUS] = cell_lasting(profile_text(profile, about->cpus));
    row[ENDING] = cell_lasting(profile_text(profile, about->ending));
    row[INIT_TIME] = cell_number(seconds_between(about->init_began, about->init_ended));
    row[FINALIZE_TIME] = cell_number(seconds_between(about->finalize_began, about->finalize_ended));
    row[USER_TIME] = cell_number(seconds_between(0, about->user_time));
    row[SYSTEM_TIME] = cell_number(seconds_between(0, about->system_time));
    row[VOLUNTARY_SWITCHES] = cell_known(about->voluntary_switches);
    row[FORCED_SWITCHES] = cell_known(about->forced_switches);
    row[PID] = cell_known(about->pid);
    row[PROGRAM] = cell_lasting(profile_text(profile, about->program));
    if (about->ending_frame)
        set_place(row, profile, program_line(profile, about->ending_frame));
}

struct pending_search {
    struct table *table;
    struct selection *selection;
    size_t row; /* processes are visited in the order of the rows */
};

/* Where threads are in several calls, the oldest is shown. */
static void set_in_call(void *context, size_t process, size_t count, const uint32_t *numbers,
                        const void *rows)
{
    (void)numbers;
    struct pending_search *search = context;
    struct profile *profile = search->selection->profile;
    const struct pending_row *oldest = NULL;
    for (const struct pending_row *row = rows; count-- > 0; row++)
        if (row->call && (!oldest || row->time > oldest->time))
            oldest = row;
    if (!oldest)
        return;
    while (search->selection->processes[search->row] != process)
        search->row = (search->row + 1) % search->selection->count;
    struct cell *row = table_row(search->table, search->row);
    const struct calls_row *call = ROW(profile_rows(profile, TABLE_calls), calls, oldest->call);
    row[IN_CALL] = cell_lasting(profile_text(profile, call->function));
    if (row[CALLER].kind == CELL_ABSENT)
        set_place(row, profile, call->frame);
}

/* Totals are exact for the whole run; within a region there are only the sampled increments. */
static void add_counter_totals(struct table *table, struct selection *selection)
{
    const struct rows *counters = selection_rows(selection, TABLE_counters);
    struct key_map events = {.width = 1};
    ARRAY(struct member) members = {0};
    for (size_t n = 1; n <= counters->count; n++)
        if (counters->holders[n - 1] && ROW(counters, counters, n)->event)
            *ARRAY_APPEND(&members) = (struct member){
                (uint32_t)n,
                (uint32_t)key_map_add(&events, KEY(ROW(counters, counters, n)->event))};
    struct grouping grouping = {.table = TABLE_counters,
                                .column = COLUMN_OF(counters, total),
                                .members = members.items,
                                .member_count = members.count,
                                .group_count = events.count};
    uint64_t *totals = selection_values(selection, &grouping);
    size_t process_count;
    profile_processes(selection->profile, &process_count);
    for (size_t i = 0; i < events.count; i++) {
        const char *event = profile_text(selection->profile, events.keys[i]);
        size_t column = table_add_column(table, (struct column){event, UNIT_COUNT, NULL});
        for (size_t row = 0; row < table->row_count; row++)
            table_row(table, row)[column] =
                cell_known(totals[i * process_count + selection->processes[row]]);
    }
    free(totals);
    free(members.items);
    key_map_free(&events);
}

struct rank_group {
    const struct cell *first;
    ARRAY(uint32_t) ranks;
    double elapsed;
    double mpi_time;
};

static uint64_t text_key(struct text_pool *pool, struct cell cell)
{
    return text_pool_add(pool, cell_as_text(cell));
}

static void add_group_row(struct table *groups, const struct rank_group *group)
{
    double count = (double)group->ranks.count;
    struct cell cells[] = {
        group->first[JOB],
        cell_ranks(groups, group->ranks.items, group->ranks.count),
        cell_number(count),
        group->first[STATE],
        cell_number(group->elapsed / count),
        cell_number(group->mpi_time / count),
        cell_number(group->mpi_time / group->elapsed),
        group->first[IN_CALL],
    };
    memcpy(table_add_row(groups), cells, sizeof cells);
}

/* Ranks in the same state whose MPI shares lie within a tenth of the run form a group. The steps
 * are centred on the mean, so that noise does not split the typical ranks. */
static struct table *folded_ranks(const struct table *table)
{
    static const struct column group_columns[] = {
        {"job", UNIT_INDEX, "job"},
        {"rank_list", UNIT_RANKS, "ranks"},
        {"ranks", UNIT_COUNT, "count"},
        {"state", UNIT_TEXT, "state"},
        {"elapsed", UNIT_SECONDS, "elapsed (mean)"},
        {"mpi_time", UNIT_SECONDS, "MPI (mean)"},
        {"mpi_fraction", UNIT_FRACTION, "(share)"},
        {"in_call", UNIT_TEXT, "in call"},
    };
    double mean = 0;
    for (size_t row = 0; row < table->row_count; row++)
        mean += fmax(cell_as_number(table_row(table, row)[MPI_FRACTION]), 0) / table->row_count;

    struct text_pool texts = {0};
    struct key_map keys = {.width = 4};
    ARRAY(struct rank_group) groups = {0};
    for (const struct cell *row = table->cells; row < table_row(table, table->row_count);
         row += table->column_count) {
        double step = round((cell_as_number(row[MPI_FRACTION]) - mean) * 10) + 20;
        size_t index =
            key_map_add(&keys, KEY((uint64_t)row[JOB].integer, (uint64_t)fmax(step, 0),
                                   text_key(&texts, row[STATE]), text_key(&texts, row[IN_CALL])));
        if (index == groups.count)
            ARRAY_APPEND(&groups)->first = row;
        *ARRAY_APPEND(&groups.items[index].ranks) = (uint32_t)row[RANK].integer;
        groups.items[index].elapsed += cell_as_number(row[ELAPSED]);
        groups.items[index].mpi_time += cell_as_number(row[MPI_TIME]);
    }
    struct table *result = table_new(group_columns, COUNT_OF(group_columns));
    for (size_t i = 0; i < groups.count; i++) {
        add_group_row(result, &groups.items[i]);
        free(groups.items[i].ranks.items);
    }
    table_sort_down(result, "ranks");
    if (result->row_count > MOST_GROUPS) {
        table_note(result, "%zu smaller groups are left out.", result->row_count - MOST_GROUPS);
        result->row_count = MOST_GROUPS;
    }
    free(groups.items);
    key_map_free(&keys);
    text_pool_free(&texts);
    return result;
}

static bool fill_ranks(struct table *table, struct profile *profile,
                       const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    const struct process *processes = profile_processes(profile, &(size_t){0});
    struct process_times times = process_times_new(selection, request->region);
    for (size_t i = 0; i < selection->count; i++) {
        size_t p = selection->processes[i];
        add_process(table, profile, &processes[p], times.elapsed[p], times.mpi_time[p]);
    }
    process_times_free(&times);
    selection_scan(selection, TABLE_pending, COLUMN_BIT(pending, time), NULL, set_in_call,
                   &(struct pending_search){table, selection, 0});
    if (request->for_text && table->row_count > FOLD_ABOVE)
        table->sections[0] = folded_ranks(table);

    if (!request->region)
        add_counter_totals(table, selection);
    bool filled = values_add_to_processes(table, selection, request);
    counter_metrics_add(table);
    note_multiplexing(table, selection);
    table_hide_from(table, COUNT_OF(columns));
    selection_free(selection);
    return filled;
}

const struct view view_ranks = {
    .name = "ranks",
    .description = "each process: its host, state, times, memory and counters",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .text_rows = FOLD_ABOVE,
    .fill = fill_ranks,
};
