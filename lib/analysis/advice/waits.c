/* The waits view: each call path's waiting, with the ranks and the line that cause it. */
#include <math.h>

#include "analysis/advice/delays.h"
#include "analysis/advice/wording.h"
#include "analysis/compute/common.h"
#include "analysis/costs.h"

enum {
    JOB,
    KIND,
    FUNCTION,
    CALLER,
    FILE_NAME,
    LINE,
    PATH,
    CALLS,
    TIME,
    WAIT_TIME,
    TRANSFER_TIME,
    AWAITED_RANK,
    LATE_JOB,
    LATE_RANKS,
    ROTATING,
    CAUSE_FUNCTION,
    CAUSE_FILE,
    CAUSE_LINE,
    CAUSE_PATH,
    CAUSE_SEEN,
};

static const struct column columns[] = {
    [JOB] = {"job", UNIT_INDEX, "job"},
    [KIND] = {"kind", UNIT_TEXT, "kind"},
    [FUNCTION] = {"function", UNIT_TEXT, "call"},
    [CALLER] = {"caller", UNIT_TEXT, NULL},
    [FILE_NAME] = {"file", UNIT_TEXT, "where"},
    [LINE] = {"line", UNIT_INDEX, NULL},
    [PATH] = {"path", UNIT_PATH, NULL},
    [CALLS] = {"calls", UNIT_COUNT, NULL},
    [TIME] = {"time", UNIT_SECONDS, NULL},
    [WAIT_TIME] = {"wait_time", UNIT_SECONDS, "waiting (sum)"},
    [TRANSFER_TIME] = {"transfer_time", UNIT_SECONDS, "transfer (sum)"},
    [AWAITED_RANK] = {"awaited_rank", UNIT_INDEX, NULL},
    [LATE_JOB] = {"late_job", UNIT_INDEX, NULL},
    [LATE_RANKS] = {"late_ranks", UNIT_RANKS, "late"},
    [ROTATING] = {"rotating", UNIT_FLAG, NULL},
    [CAUSE_FUNCTION] = {"cause_function", UNIT_TEXT, "cause"},
    [CAUSE_FILE] = {"cause_file", UNIT_TEXT, "at"},
    [CAUSE_LINE] = {"cause_line", UNIT_INDEX, NULL},
    [CAUSE_PATH] = {"cause_path", UNIT_PATH, NULL},
    [CAUSE_SEEN] = {"cause_seen", UNIT_FLAG, NULL},
};

static void fill_cause(struct table *table, struct cell *row, const struct study *study,
                       const struct delay *delay)
{
    row[LATE_JOB] = cell_integer(study->processes[delay->late].job);
    row[LATE_RANKS] = cell_ranks(table, delay->ranks.items, delay->ranks.count);
    row[ROTATING] = cell_integer(delay->shape == DELAY_ROTATING);
    put_place(table, &row[CAUSE_FUNCTION], study->profile, delay->cause.frame);
    if (delay->in_call)
        row[CAUSE_FUNCTION] = cell_text(table, study->sites.items[delay->site].function);
    row[CAUSE_PATH] = node_path(table, study->profile, delay->cause.frame);
    row[CAUSE_SEEN] = cell_integer(delay->cause.exact);
}

static struct cell *add_site(struct table *table, const struct study *study,
                             const struct site *site)
{
    struct cell *row = table_add_row(table);
    row[JOB] = cell_integer(site->job);
    row[KIND] = cell_text(table, wait_kind_name(site->kind));
    row[FUNCTION] = cell_text(table, site->function);
    put_place(table, &row[CALLER], study->profile, site->frame);
    row[PATH] = node_path(table, study->profile, site->frame);
    row[CALLS] = cell_rounded(site->calls);
    row[TIME] = cell_number(site->time);
    row[WAIT_TIME] = cell_number(site->wait);
    row[TRANSFER_TIME] = cell_number(fmax(0, site->time - site->wait));
    return row;
}

static void add_sites(struct table *table, const struct study *study)
{
    struct delays delays = delays_find(study, true, 24);
    bool unseen = false;
    bool has_lines = false;
    for (size_t i = 0; i < study->sites.count; i++) {
        const struct site *site = &study->sites.items[i];
        const struct trace *trace = &delays.traces[i];
        /* MPI_Finalize has work of its own, which takes longer on some ranks than on others. */
        if (site->wait <= 0 || (site->kind == WAIT_FINALIZE && trace->delay == NOT_FOUND))
            continue;
        struct cell *row = add_site(table, study, site);
        has_lines |= row[LINE].kind != CELL_ABSENT;
        if (trace->delay == NOT_FOUND)
            continue;
        if (trace->awaited != NOT_FOUND)
            row[AWAITED_RANK] = cell_integer(study->processes[trace->awaited].rank);
        fill_cause(table, row, study, &delays.list.items[trace->delay]);
        unseen |= !delays.list.items[trace->delay].cause.exact;
    }
    /* Without line numbers, the caller is all that tells the call paths apart. */
    if (!has_lines)
        table->columns[CALLER].heading = "caller";
    table_note(table, "Waiting is an estimate: the time above that of the shortest like call.");
    if (unseen)
        table_note(table, "Where no sample fell into a delay, its cause is the MPI call at which "
                          "it ends. --collect locks shows sleeps and file I/O.");
    delays_free(&delays);
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct study study;
    if (!study_begin(&study, profile, request))
        return false;
    bool timed = false;
    for (size_t n = 1; n <= study.calls->count; n++)
        timed |= ROW(study.calls, calls, n)->min_time != FORMAT_UNKNOWN;
    if (timed)
        add_sites(table, &study);
    else
        table_absent(table, "This profile has no MPI calls with their shortest times, from which "
                            "waiting is estimated.");
    study_end(&study);
    return true;
}

const struct view view_waits = {
    .name = "waits",
    .description = "where ranks wait, for whom, and why",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .sort = "wait_time",
    .text_rows = 15,
    .fill = fill,
};
