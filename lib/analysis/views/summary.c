/* The summary view: the run in one row, and for text the sections of the first screen. */
#include "analysis/summary.h"

#include <math.h>
#include <string.h>

#include "analysis/advice/ownership.h"
#include "analysis/compute/common.h"
#include "analysis/costs.h"
#include "analysis/functions.h"
#include "analysis/jobs.h"
#include "analysis/memory/coverage.h"
#include "analysis/text.h"
#include "analysis/warnings.h"

enum {
    MOST_FINDINGS = 3,
    MOST_TIMES = 7,
    MOST_PLACES = 4,
    MOST_JOBS = 5,
    CALLERS_SHOWN = 3,
};

static const double smallest_share_shown = 0.005;

/* The addresses in a stripped library say nothing to its user, so they make one row. */
static bool is_unnamed_library_code(struct profile *profile, const struct node *node)
{
    const char *module = module_name(profile, node->module);
    return module && strstr(module, ".so") && strstr(function_name(profile, node->function), "+0x");
}

/* A function of the program is one row. One of MPI or of a system library has a row for each line
 * that calls it, which includes the library's internals. */
static void place_for_overview(struct costs *costs, const struct cost *cost)
{
    struct profile *profile = costs->profile;
    uint64_t function = cost->leaf;
    uint64_t node = cost->node;
    uint64_t entry = 0;
    if (!cost->leaf) {
        struct owner owner = owner_of(costs->layout->context, node);
        entry = owner.entry;
        node = entry ? owner.frame : node;
        function = profile_node(profile, entry ? entry : node)->function;
    }
    if (!cost->leaf && !entry && is_unnamed_library_code(profile, profile_node(profile, node))) {
        costs_own(costs, costs_row(costs, KEY(0, 0, 0, profile_node(profile, node)->module)), node);
        return;
    }
    const struct node *site = profile_node(profile, cost->leaf || entry ? node : 0);
    costs_own(costs, costs_row(costs, KEY(function, site->function, site->file, site->line)), node);
}

/* "heat.c:131 converged < main" for an MPI call; "heat.c:61" or the library for a function. */
static struct cell where_cell(struct costs *costs, size_t origin)
{
    struct profile *profile = costs->profile;
    const struct node *node = profile_node(profile, costs_hottest_node(costs, origin));
    struct short_text place = text_place(profile_text(profile, node->file), (int64_t)node->line);
    struct cell cell = cell_text(costs->table, place.text);
    if (!costs_key(costs, origin)[1])
        return node->file ? cell : cell_text(costs->table, module_name(profile, node->module));
    if (node->file == node->function)
        cell.text = "";
    for (size_t i = 0; i < CALLERS_SHOWN && node->function; i++) {
        const char *joint = *cell.text ? " " : "";
        char *name = function_short_name(profile_text(profile, node->function));
        cell = cell_format(costs->table, "%s%s%s", cell.text, i ? " < " : joint, name);
        free(name);
        node = profile_node(profile, node->parent);
    }
    return cell;
}

static void add_time(struct table *table, const char *name, const char *where, double seconds,
                     const struct efficiency *job)
{
    size_t row = table->row_count;
    table_add_row(table);
    table_set(table, row, "function", cell_lasting(name));
    table_set(table, row, "share", cell_number(seconds / job->process_seconds));
    table_set(table, row, "mean", cell_number(seconds / (double)job->processes));
    table_set(table, row, "where", cell_lasting(where));
    table_sort_down(table, "share");
}

/* Samples leave out the bursts of the memory-access analysis, and a rank's time off its CPU. */
static void add_unseen_time(struct costs *costs, double counted, const struct efficiency *job)
{
    double unseen = job->process_seconds - counted;
    /* Bursts follow the clock, so a region has its share of them. */
    double share = job->process_seconds / selection_elapsed(costs->selection);
    double in_bursts = fmin(fmin(share, 1) * seconds_in_bursts(costs->selection), fmax(unseen, 0));
    if (in_bursts > smallest_share_shown * job->process_seconds)
        add_time(costs->table, "(in bursts)", "slowed by --collect memory-access", in_bursts, job);
    if (!profile_importer(costs->profile) && unseen - in_bursts > 0.1 * job->process_seconds)
        add_time(costs->table, costs->sampled ? "(not on a CPU)" : "(not sampled)",
                 costs->sampled ? "sleep, I/O or a shared core" : "outside MPI", unseen - in_bursts,
                 job);
}

static void keep_largest(struct costs *costs, const struct efficiency *job)
{
    struct table *table = costs->table;
    double counted = table_sum(table, "self_time");
    /* Threads make the times add up to more than the elapsed time. */
    table_set_shares(table, "self_time", fmax(counted, job->process_seconds));
    table_sort_down(table, "calls");
    table_sort_down(table, "self_time");
    size_t shown = 0;
    while (shown < table->row_count && shown < MOST_TIMES &&
           !(cell_as_number(table_cell(table, shown, "share")) < smallest_share_shown))
        shown++;
    table_keep_first(table, shown);
    breakdown_spread(table, (size_t)table_find_column(table, "self_time"));
    bool has_lines = false;
    for (size_t row = 0; row < table->row_count; row++) {
        const uint64_t *key = costs_key(costs, table->origins[row]);
        const char *function =
            !key[0] && key[3] ? "(code without names)" : function_name(costs->profile, key[0]);
        has_lines |=
            profile_node(costs->profile, costs_hottest_node(costs, table->origins[row]))->line > 0;
        table_set(table, row, "function", cell_lasting(function));
        table_set(table, row, "where", where_cell(costs, table->origins[row]));
    }
    if (table->row_count > 0 && !has_lines && !profile_importer(costs->profile))
        table_note(table, "source lines are missing; they need code that was compiled with -g");
    add_unseen_time(costs, counted, job);
    if (counted == 0 && profile_importer(costs->profile))
        table_absent(table, "This profile has no times; --view hotspots shows its counters.");
}

static struct table *largest_times(struct profile *profile, const struct view_request *request,
                                   const struct efficiency *job)
{
    static const struct column columns[] = {
        {"function", UNIT_TEXT, "Time per rank"}, {"self_time", UNIT_SECONDS, NULL},
        {"share", UNIT_FRACTION, "share"},        SPREAD_COLUMNS,
        {"calls", UNIT_COUNT, "calls"},           {"where", UNIT_TEXT, "where"},
    };
    struct ownership ownership = {.profile = profile};
    struct cost_layout layout = {
        .place = place_for_overview, .context = &ownership, .counts_calls = true};
    struct table *table = table_new(columns, COUNT_OF(columns));
    struct costs costs;
    if (costs_fill(&costs, table, profile, request, &layout))
        keep_largest(&costs, job);
    costs_free(&costs);
    ownership_free(&ownership);
    table_hide_from(table, COUNT_OF(columns));
    return table;
}

static bool add_sections(struct table *table, struct profile *profile,
                         const struct view_request *request, size_t job,
                         const struct efficiency *efficiency)
{
    struct view_request narrowed = view_request_filters(request);
    size_t job_count;
    profile_jobs(profile, &job_count);
    if (job_count > 1 && !request->one_job) {
        narrowed.top = MOST_JOBS;
        narrowed.sort = job_count > MOST_JOBS ? "elapsed" : NULL;
        table->sections[SECTION_JOBS] = view_compute(view_find("jobs"), profile, &narrowed);
        narrowed.sort = NULL;
    }
    if (!request->region && !table_cell(table, 0, "complete").integer &&
        profile_rows(profile, TABLE_pending)->count > 0) {
        narrowed.top = MOST_PLACES;
        table->sections[SECTION_STATUS] = view_compute(view_find("status"), profile, &narrowed);
    }
    narrowed.top = MOST_FINDINGS;
    table->sections[SECTION_FINDINGS] = view_compute(view_find("findings"), profile, &narrowed);
    if (!table->sections[SECTION_FINDINGS])
        return false;
    narrowed.one_job = true;
    narrowed.job = (uint32_t)job;
    table->sections[SECTION_TIMES] = largest_times(profile, &narrowed, efficiency);
    return true;
}

/* The smaller factor, unless the run loses too little to speak of a loss. */
static const char *main_loss(const struct table *table)
{
    if (!(cell_as_number(table_cell(table, 0, "parallel_efficiency")) < 0.95))
        return NULL;
    return cell_as_number(table_cell(table, 0, "load_balance")) <
                   cell_as_number(table_cell(table, 0, "communication_efficiency"))
               ? "load_balance"
               : "communication_efficiency";
}

static bool fill_summary(struct table *table, struct profile *profile,
                         const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    struct process_times times = process_times_new(selection, request->region);
    size_t job_count;
    const struct job *jobs = profile_jobs(profile, &job_count);
    size_t job = leading_job(profile, &times);
    if (!memchr(selection->chosen + jobs[job].first_process, true, jobs[job].size))
        job = profile_processes(profile, &(size_t){0})[selection->processes[0]].job;
    struct efficiency efficiency = job_efficiency(&times, &jobs[job]);
    jobs_add_row(table, selection, &times, job);
    process_times_free(&times);

    struct cell warnings = run_warnings(table, selection);
    table_set(table, 0, "complete", cell_integer(warnings.length == 0));
    table_set(table, 0, "warnings", warnings);
    table_set(table, 0, "limits", run_limits(table, selection));
    table_set(table, 0, "verdict",
              cell_text(table, efficiency_rating(
                                   cell_as_number(table_cell(table, 0, "parallel_efficiency")))));
    table_set(table, 0, "main_loss", cell_text(table, main_loss(table)));
    table_set(table, 0, "jobs", cell_known(job_count));
    table_set(table, 0, "region", cell_text(table, request->region));
    table_set(table, 0, "batch_system",
              cell_text(table, profile_attribute(profile, "batch", "system")));
    table_set(table, 0, "imported_from", cell_text(table, profile_importer(profile)));
    table_set(table, 0, "launch", cell_text(table, profile_launch(profile)));
    if (request->ranks)
        table_note(table, "The figures cover only the ranks %s.", request->ranks);
    selection_free(selection);
    return !request->for_text || add_sections(table, profile, request, job, &efficiency);
}

static const struct column columns[] = {
    {"ranks", UNIT_COUNT, NULL},
    {"ranks_missing", UNIT_COUNT, NULL},
    {"complete", UNIT_FLAG, NULL},
    {"elapsed", UNIT_SECONDS, NULL},
    {"mpi_fraction", UNIT_FRACTION, NULL},
    {"load_balance", UNIT_FRACTION, NULL},
    {"communication_efficiency", UNIT_FRACTION, NULL},
    {"parallel_efficiency", UNIT_FRACTION, NULL},
    {"verdict", UNIT_TEXT, NULL},
    {"main_loss", UNIT_TEXT, NULL},
    {"state", UNIT_TEXT, NULL},
    {"job", UNIT_INDEX, NULL},
    {"jobs", UNIT_COUNT, NULL},
    {"region", UNIT_TEXT, NULL},
    {"nodes", UNIT_COUNT, NULL},
    {"init_time", UNIT_SECONDS, NULL},
    {"finalize_time", UNIT_SECONDS, NULL},
    {"peak_memory", UNIT_BYTES, NULL},
    {"program", UNIT_TEXT, NULL},
    {"command", UNIT_TEXT, NULL},
    {"label", UNIT_TEXT, NULL},
    {"batch_system", UNIT_TEXT, NULL},
    {"batch_job", UNIT_TEXT, NULL},
    {"launch", UNIT_TEXT, NULL},
    {"started", UNIT_TEXT, NULL},
    {"imported_from", UNIT_TEXT, NULL},
    {"warnings", UNIT_PATH, NULL},
    {"limits", UNIT_PATH, NULL},
};

const struct view view_summary = {
    .name = "summary",
    .description = "one screen: the efficiency, what to change, and the largest times",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .fill = fill_summary,
    .print = summary_print,
};
