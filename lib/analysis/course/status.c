/* The status view: the ranks of a running, hung or dead job, grouped by where they are. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "analysis/course/whereabouts.h"
#include "analysis/layout.h"
#include "analysis/processes.h"
#include "analysis/program_node.h"
#include "analysis/text.h"

#define NANOSECOND 1e-9

enum {
    CYCLE_STEPS_SHOWN = 8,
};

enum {
    JOB,
    RANK_LIST,
    RANKS,
    STATE,
    ENDING,
    FUNCTION,
    WAITS_FOR,
    CALLER,
    FILE_NAME,
    LINE,
    WAIT_TIME,
    AGE,
    DEADLOCKED,
};

static const struct column columns[] = {
    [JOB] = {"job", UNIT_INDEX, NULL},
    [RANK_LIST] = {"rank_list", UNIT_RANKS, NULL},
    [RANKS] = {"ranks", UNIT_COUNT, NULL},
    [STATE] = {"state", UNIT_TEXT, NULL},
    [ENDING] = {"ending", UNIT_TEXT, NULL},
    [FUNCTION] = {"function", UNIT_TEXT, NULL},
    [WAITS_FOR] = {"waits_for", UNIT_TEXT, NULL},
    [CALLER] = {"caller", UNIT_TEXT, NULL},
    [FILE_NAME] = {"file", UNIT_TEXT, NULL},
    [LINE] = {"line", UNIT_INDEX, NULL},
    [WAIT_TIME] = {"time_in_call", UNIT_SECONDS, NULL},
    [AGE] = {"snapshot_age", UNIT_SECONDS, NULL},
    [DEADLOCKED] = {"deadlocked", UNIT_FLAG, NULL},
};

struct group {
    ARRAY(uint32_t) ranks;
    size_t first_process;
    const struct node *place;
    char *waits_for;
    bool peers_differ, deadlocked;
    double wait_time, age;
};

static const struct node *place_of(const struct whereabouts_list *list, size_t process)
{
    const struct process_row *row = list->processes[process].row;
    const struct calls_row *call = list->of[process].call;
    uint64_t frame = call ? call->frame : 0;
    if (!call && row && row->state != PROCESS_FINISHED)
        frame = row->ending_frame ? row->ending_frame : row->last_frame;
    return profile_node(list->profile, program_line(list->profile, frame));
}

/* "from 5, tag 7"; NULL if the call is not point-to-point. */
static char *describe_waits(const struct whereabouts_list *list, size_t process)
{
    char *text = NULL;
    size_t size;
    const struct whereabouts *where = &list->of[process];
    FILE *out = where->wait_count ? open_memstream(&text, &size) : NULL;
    for (size_t i = 0; out && i < where->wait_count; i++) {
        const struct pending_row *wait = &list->waits.items[where->first_wait + i];
        fprintf(out, "%s%s ", i ? " and " : "",
                wait->direction == PEER_AWAITED_SENDER ? "from" : "to");
        if (wait->rank == FORMAT_UNKNOWN)
            fputs("any rank", out);
        else
            fprintf(out, "%" PRIu64, wait->rank);
        if (wait->world != FORMAT_UNKNOWN && wait->world != list->processes[process].job)
            fprintf(out, " of job %" PRIu64, wait->world);
        if (wait->tag != FORMAT_UNKNOWN)
            fprintf(out, ", tag %" PRIu64, wait->tag);
    }
    if (out)
        fclose(out);
    return text;
}

static void join_group(struct group *group, const struct whereabouts_list *list, size_t process)
{
    const struct process_row *row = list->processes[process].row;
    char *waits_for = group->peers_differ ? NULL : describe_waits(list, process);
    if (!group->ranks.count) {
        *group = (struct group){.first_process = process,
                                .place = place_of(list, process),
                                .waits_for = waits_for,
                                .wait_time = NAN,
                                .age = NAN};
    } else {
        group->peers_differ |=
            strcmp(waits_for ? waits_for : "", group->waits_for ? group->waits_for : "") != 0;
        free(waits_for);
    }
    *ARRAY_APPEND(&group->ranks) = list->processes[process].rank;
    if (list->of[process].call)
        group->wait_time = fmax(group->wait_time, (double)list->of[process].time * NANOSECOND);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (row && row->started_at != FORMAT_UNKNOWN && row->saved != FORMAT_UNKNOWN) {
        double age = (double)now.tv_sec +
                     ((double)now.tv_nsec - (double)(row->started_at + row->saved)) * NANOSECOND;
        group->age = fmax(group->age, fmax(age, 0));
    }
}

static void add_row(struct table *table, const struct whereabouts_list *list,
                    const struct group *group)
{
    struct profile *profile = list->profile;
    const struct process *process = &list->processes[group->first_process];
    const struct calls_row *call = list->of[group->first_process].call;
    struct cell *row = table_add_row(table);
    row[JOB] = cell_integer(process->job);
    row[RANK_LIST] = cell_ranks(table, group->ranks.items, group->ranks.count);
    row[RANKS] = cell_integer((int64_t)group->ranks.count);
    row[STATE] = cell_text(table, process_state_name(process));
    if (process->row)
        row[ENDING] = cell_text(table, profile_text(profile, process->row->ending));
    if (call)
        row[FUNCTION] = cell_text(table, profile_text(profile, call->function));
    row[WAITS_FOR] =
        cell_text(table, group->peers_differ ? "with various peers" : group->waits_for);
    row[CALLER] = cell_text(table, profile_text(profile, group->place->function));
    row[FILE_NAME] = cell_text(table, profile_text(profile, group->place->file));
    if (group->place->line)
        row[LINE] = cell_integer((int64_t)group->place->line);
    row[WAIT_TIME] = cell_number(group->wait_time);
    row[AGE] = cell_number(group->age);
    row[DEADLOCKED] = cell_integer(group->deadlocked);
}

static void note_cycle(struct table *table, const struct whereabouts_list *list,
                       const size_t *cycle, size_t length)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    for (size_t step = 0; step <= length; step++) {
        if (step == CYCLE_STEPS_SHOWN && step < length) {
            fprintf(out, ", and so on through %zu ranks, the last of", length);
            fprintf(out, " which waits for rank %" PRIu32, list->processes[cycle[0]].rank);
            break;
        }
        const struct process *process = &list->processes[cycle[step < length ? step : 0]];
        fprintf(out, "%srank %" PRIu32,
                step > 1 ? ", which waits for "
                : step   ? " waits for "
                         : "",
                process->rank);
        if (process->job)
            fprintf(out, " of job %" PRIu32, process->job);
    }
    fclose(out);
    table_note(table,
               "Likely deadlock: %s. None of them can go on. Post the receives first with "
               "MPI_Irecv, or use MPI_Sendrecv, and check that the tags match.",
               text);
    free(text);
}

static void note_nobody_in_region(struct table *table, struct profile *profile)
{
    const struct rows *visits = profile_rows(profile, TABLE_region_times);
    if (visits->count && ROW(visits, region_times, 1)->open == FORMAT_UNKNOWN)
        table_absent(table,
                     "The rankprof that made this profile did not record which regions are open.");
    else
        table_note(table, "No rank was in this region at its last snapshot.");
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct selection *selection =
        request_selection_in_region(profile, request, COLUMN_OF(region_times, open));
    struct whereabouts_list list;
    if (!selection)
        return false;
    if (!whereabouts_read(&list, profile)) {
        selection_free(selection);
        return false;
    }
    size_t length;
    size_t *cycle = whereabouts_find_cycle(&list, &length);
    bool *in_cycle = allocate(list.count, sizeof *in_cycle);
    for (size_t i = 0; i < length; i++)
        in_cycle[cycle[i]] = true;

    struct key_map keys = {.width = 8};
    ARRAY(struct group) groups = {0};
    for (size_t i = 0; i < selection->count; i++) {
        size_t process = selection->processes[i];
        const struct process_row *row = list.processes[process].row;
        const struct calls_row *call = list.of[process].call;
        const struct node *place = place_of(&list, process);
        /* Ranks that compute are together as long as they are in the same function. */
        uint64_t line = call || (row && row->ending_frame) ? place->line : 0;
        size_t number =
            key_map_add(&keys, KEY(list.processes[process].job, row ? row->state : FORMAT_UNKNOWN,
                                   row ? row->ending : 0, call ? call->function : 0,
                                   place->function, place->file, line, in_cycle[process]));
        struct group *group = number < groups.count ? &groups.items[number] : ARRAY_APPEND(&groups);
        join_group(group, &list, process);
        group->deadlocked = in_cycle[process];
    }
    for (size_t i = 0; i < groups.count; i++) {
        add_row(table, &list, &groups.items[i]);
        free(groups.items[i].ranks.items);
        free(groups.items[i].waits_for);
    }
    if (!selection->count)
        note_nobody_in_region(table, profile);
    if (cycle)
        note_cycle(table, &list, cycle, length);
    free(groups.items);
    key_map_free(&keys);
    free(in_cycle);
    free(cycle);
    whereabouts_free(&list);
    selection_free(selection);
    return true;
}

static void put_cell(FILE *out, const char *before, struct cell cell)
{
    if (cell_as_text(cell)) {
        fputs(before, out);
        text_put(out, cell.text);
    }
}

static void print_place(FILE *out, const struct cell *row)
{
    bool in_call = cell_as_text(row[FUNCTION]);
    const char *tag =
        in_call && cell_as_text(row[WAITS_FOR]) ? strchr(row[WAITS_FOR].text, ',') : 0;
    put_cell(out, "", row[FUNCTION]);
    put_cell(out, " ", row[WAITS_FOR]);
    if (!in_call)
        fputs("outside MPI", out);
    if (!in_call || !cell_as_text(row[FILE_NAME]))
        put_cell(out, tag || !in_call ? ", in " : " in ", row[CALLER]);
    if (cell_as_text(row[FILE_NAME])) {
        fputs(tag ? ", at " : " at ", out);
        text_put(out, text_place(row[FILE_NAME].text, row[LINE].integer).text);
    }
    if (in_call)
        fprintf(out, " for %s", text_quantity(cell_as_number(row[WAIT_TIME]), UNIT_SECONDS).text);
}

static void print(FILE *out, const struct table *table, const struct text_style *style)
{
    double oldest = NAN;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct cell *row = table_row(table, i);
        const char *state = row[STATE].text;
        fputs(ink(style, INK_BOLD), out);
        if (row[JOB].integer)
            fprintf(out, "job %" PRId64 ", ", row[JOB].integer);
        fprintf(out, "rank%s %s%s: ", row[RANKS].integer > 1 ? "s" : "",
                text_ranks(row[RANK_LIST].ranks, row[RANK_LIST].length).text,
                ink(style, INK_PLAIN));
        if (strcmp(state, "finished") == 0 || strcmp(state, "missing") == 0) {
            fprintf(out, "%s\n", state);
            continue;
        }
        print_place(out, row);
        if (strcmp(state, "running") == 0)
            oldest = fmax(oldest, cell_as_number(row[AGE]));
        else if (cell_as_text(row[ENDING]))
            put_cell(out, "; ended by ", row[ENDING]);
        else
            fputs("; killed after this snapshot", out);
        fputc('\n', out);
    }
    if (!isnan(oldest))
        fprintf(out, "The job is running. Its snapshots are at most %s old.\n",
                text_quantity(oldest, UNIT_SECONDS).text);
}

const struct view view_status = {
    .name = "status",
    .description = "where the ranks are, or were when the job ended; the odd ones first",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .sort = "ranks:asc",
    .text_rows = 40,
    .fill = fill,
    .print = print,
};
