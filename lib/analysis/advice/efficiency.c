/* The efficiency view: the POP hierarchy of each job, for the run and for each region. A factor is
 * the product of those one level below it. */
#include <math.h>
#include <string.h>

#include "analysis/advice/study.h"
#include "analysis/advice/thread_usage.h"
#include "analysis/glossary.h"
#include "analysis/layout.h"
#include "analysis/text.h"

enum {
    JOB,
    REGION,
    ELAPSED,
    FACTOR,
    TITLE,
    DEPTH,
    VALUE,
    RATING,
    MAIN_LOSS,
    ESTIMATED,
    MOST_REGIONS = 100,
};

static const struct column columns[] = {
    [JOB] = {"job", UNIT_INDEX, "job"},           [REGION] = {"region", UNIT_TEXT, "region"},
    [ELAPSED] = {"elapsed", UNIT_SECONDS, NULL},  [FACTOR] = {"factor", UNIT_TEXT, "factor"},
    [TITLE] = {"title", UNIT_TEXT, NULL},         [DEPTH] = {"depth", UNIT_INDEX, NULL},
    [VALUE] = {"value", UNIT_FRACTION, "value"},  [RATING] = {"rating", UNIT_TEXT, "rating"},
    [MAIN_LOSS] = {"main_loss", UNIT_FLAG, NULL}, [ESTIMATED] = {"estimated", UNIT_FLAG, NULL},
};

enum factor {
    HYBRID,
    PARALLEL,
    LOAD_BALANCE,
    BETWEEN_NODES,
    WITHIN_NODES,
    COMMUNICATION,
    SERIALISATION,
    TRANSFER,
    THREADS,
    SERIAL_REGIONS,
    PARALLEL_REGIONS,
    FACTOR_COUNT,
};

static const struct {
    const char *name;
    const char *title;
    int depth; /* in a hybrid run; otherwise one less */
    bool estimated;
} factors[FACTOR_COUNT] = {
    [HYBRID] = {"hybrid_efficiency", "Hybrid efficiency", 0, true},
    [PARALLEL] = {"parallel_efficiency", "Parallel efficiency", 1, false},
    [LOAD_BALANCE] = {"load_balance", "Load balance", 2, false},
    [BETWEEN_NODES] = {"balance_between_nodes", "Between nodes", 3, false},
    [WITHIN_NODES] = {"balance_within_nodes", "Within nodes", 3, false},
    [COMMUNICATION] = {"communication_efficiency", "Communication", 2, false},
    [SERIALISATION] = {"serialisation_efficiency", "Serialisation", 3, true},
    [TRANSFER] = {"transfer_efficiency", "Transfer", 3, true},
    [THREADS] = {"thread_efficiency", "Thread efficiency", 1, true},
    [SERIAL_REGIONS] = {"serial_region_efficiency", "Serial regions", 2, true},
    [PARALLEL_REGIONS] = {"parallel_region_efficiency", "Parallel regions", 2, true},
};

const char *factor_with_title(const char *title)
{
    for (size_t i = 0; i < FACTOR_COUNT; i++)
        if (name_distance(title, factors[i].title) == 0)
            return factors[i].name;
    return NULL;
}

/* The whole run, or one region. */
struct scope {
    const char *region;
    const char *title;
    const bool *within;
    const struct process_times *times;
};

/* The largest mean of the time outside MPI that any node has; NAN if a host is unknown. */
static double busiest_node(const struct study *study, const struct process_times *times,
                           const struct job *job)
{
    struct key_map hosts = {.width = 1};
    ARRAY(struct {
        double useful;
        double ranks;
    })
    nodes = {0};
    for (size_t p = job->first_process; p < job->first_process + job->size; p++) {
        double useful = times->elapsed[p] - times->mpi_time[p];
        if (isnan(useful))
            continue;
        size_t index = key_map_add(&hosts, KEY(study->processes[p].row->host));
        if (index >= nodes.count)
            ARRAY_APPEND(&nodes);
        nodes.items[index].useful += useful;
        nodes.items[index].ranks++;
    }
    double busiest = NAN;
    for (size_t i = 0; key_map_find(&hosts, KEY(0)) == NOT_FOUND && i < nodes.count; i++)
        busiest = fmax(busiest, nodes.items[i].useful / nodes.items[i].ranks);
    key_map_free(&hosts);
    free(nodes.items);
    return busiest;
}

/* Time in MPI that is not waiting, summed over the ranks; NAN if that cannot be told. */
static double transfer_time(const struct study *study, const struct scope *scope, uint32_t job)
{
    const struct rows *calls = selection_rows(study->chosen, TABLE_calls);
    double transfer = 0;
    for (size_t n = 1; n <= calls->count && n <= study->calls->count; n++) {
        const struct calls_row *call = ROW(calls, calls, n);
        const struct call_model *model = &study->models[n - 1];
        if (calls->jobs[n - 1] != job || !calls->holders[n - 1] || !scope->within[call->region] ||
            call_starts_or_ends_mpi(study->sites.items[model->site].function))
            continue;
        if (call->min_time == FORMAT_UNKNOWN && known(call->calls) > 0)
            return NAN;
        /* Waiting within the usual variation of a call is no other rank's doing. */
        transfer += known_seconds(call->time) -
                    fmax(0, call_waiting(model, call) - known(call->calls) * model->noise);
    }
    return transfer;
}

static void compute_factors(const struct study *study, const struct scope *scope, uint32_t job,
                            const struct efficiency *efficiency, double values[FACTOR_COUNT])
{
    double node = busiest_node(study, scope->times, study->jobs + job);
    values[PARALLEL] = efficiency->parallel_efficiency;
    values[LOAD_BALANCE] = efficiency->load_balance;
    values[BETWEEN_NODES] = efficiency->mean_useful / node;
    values[WITHIN_NODES] = node / efficiency->max_useful;
    values[COMMUNICATION] = efficiency->communication_efficiency;

    double transfer = transfer_time(study, scope, job) / (double)efficiency->processes;
    values[TRANSFER] = 1 - transfer / efficiency->elapsed;
    if (values[TRANSFER] < values[COMMUNICATION] || isnan(values[COMMUNICATION]))
        values[TRANSFER] = values[COMMUNICATION];
    values[SERIALISATION] = values[COMMUNICATION] / values[TRANSFER];

    struct thread_usage usage =
        thread_usage_of(study, job, scope->region, scope->within, efficiency);
    values[HYBRID] = values[THREADS] = values[SERIAL_REGIONS] = values[PARALLEL_REGIONS] = NAN;
    if (!is_hybrid(&usage) || !(efficiency->mean_useful > 0))
        return;
    double idle = fmin(usage.serial, efficiency->mean_useful) * (1 - 1 / usage.threads);
    values[SERIAL_REGIONS] = 1 - idle / efficiency->mean_useful;
    values[THREADS] =
        fmin(values[SERIAL_REGIONS], usage.work / usage.threads / efficiency->mean_useful);
    values[PARALLEL_REGIONS] = values[THREADS] / values[SERIAL_REGIONS];
    values[HYBRID] = values[PARALLEL] * values[THREADS];
}

/* Goes down the tree by the lowest factor at each level. FACTOR_COUNT if nothing is worth naming.
 */
static enum factor main_loss(const double values[FACTOR_COUNT])
{
    enum factor loss = isnan(values[HYBRID]) ? PARALLEL : HYBRID;
    if (!(values[loss] < 0.9))
        return FACTOR_COUNT;
    for (;;) {
        enum factor lowest = loss;
        for (enum factor f = loss + 1; f < FACTOR_COUNT && factors[f].depth > factors[loss].depth;
             f++)
            if (factors[f].depth == factors[loss].depth + 1 && !isnan(values[f]) &&
                (lowest == loss || values[f] < values[lowest]))
                lowest = f;
        if (lowest == loss)
            return loss;
        loss = lowest;
    }
}

static void add_job(struct table *table, const struct study *study, const struct scope *scope,
                    uint32_t job)
{
    struct efficiency efficiency = job_efficiency(scope->times, study->jobs + job);
    if (!(efficiency.elapsed > 0))
        return;
    double values[FACTOR_COUNT];
    compute_factors(study, scope, job, &efficiency, values);
    bool hybrid = !isnan(values[HYBRID]);
    enum factor loss = main_loss(values);
    for (enum factor f = hybrid ? HYBRID : PARALLEL; f < (hybrid ? FACTOR_COUNT : THREADS); f++) {
        if (isnan(values[f]) && f != PARALLEL)
            continue;
        struct cell *row = table_add_row(table);
        row[JOB] = cell_integer(job);
        row[REGION] = cell_text(table, scope->title);
        row[ELAPSED] = cell_number(efficiency.elapsed);
        row[FACTOR] = cell_text(table, factors[f].name);
        row[TITLE] = cell_text(table, factors[f].title);
        row[DEPTH] = cell_integer(factors[f].depth - !hybrid);
        row[VALUE] = cell_number(values[f]);
        row[RATING] = cell_text(table, efficiency_rating(values[f]));
        row[MAIN_LOSS] = cell_integer(f == loss);
        row[ESTIMATED] = cell_integer(factors[f].estimated);
    }
}

static void add_scope(struct table *table, const struct study *study, const struct scope *scope)
{
    add_job(table, study, scope, study->job);
    for (uint32_t job = 0; job < study->job_count; job++)
        if (job != study->job)
            add_job(table, study, scope, job);
}

static void add_regions(struct table *table, const struct study *study)
{
    const struct rows *regions = profile_rows(study->profile, TABLE_regions);
    size_t shown = 0;
    for (size_t n = 1; n <= regions->count; n++) {
        if (!study->within[n] ||
            (study->region && !study->within[ROW(regions, regions, n)->parent]))
            continue;
        if (shown++ == MOST_REGIONS) {
            table_note(table, "Only the first %d regions are shown; --region chooses any.",
                       MOST_REGIONS);
            return;
        }
        char *path = region_path(study->profile, n);
        bool *within = regions_within(study->profile, path);
        struct process_times times = process_times_new(study->chosen, path);
        add_scope(table, study, &(struct scope){path, path + 1, within, &times});
        process_times_free(&times);
        free(within);
        free(path);
    }
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct study study;
    if (!study_begin(&study, profile, request))
        return false;
    add_scope(table, &study,
              &(struct scope){study.region, study.region, study.within, &study.times});
    add_regions(table, &study);
    if (table->row_count == 0)
        table_absent(table, "No chosen rank has an elapsed time.");
    study_end(&study);
    return true;
}

static void print_heading(FILE *out, const struct table *table, size_t row, bool several_jobs,
                          const struct text_style *style)
{
    const struct cell *cells = table_row(table, row);
    const char *region = cell_as_text(cells[REGION]);
    fprintf(out, "%s%s%s", row ? "\n" : "", ink(style, INK_BOLD), region ? "Region " : "Whole run");
    text_put(out, region ? region : "");
    if (several_jobs)
        fprintf(out, ", job %lld", (long long)cells[JOB].integer);
    fprintf(out, "%s   %s\n", ink(style, INK_PLAIN),
            text_quantity(cell_as_number(cells[ELAPSED]), UNIT_SECONDS).text);
}

static void print(FILE *out, const struct table *table, const struct text_style *style)
{
    bool several_jobs = false;
    for (size_t row = 0; row < table->row_count; row++)
        several_jobs |= table_row(table, row)[JOB].integer != 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);
        int indent = 2 * (int)cells[DEPTH].integer;
        double value = cell_as_number(cells[VALUE]);
        if (indent == 0)
            print_heading(out, table, row, several_jobs, style);
        fprintf(out, "%*s%-*s %c%7s  ", indent, "", 25 - indent, cells[TITLE].text,
                cells[ESTIMATED].integer ? '~' : ' ', text_quantity(value, UNIT_FRACTION).text);
        if (!isnan(value))
            layout_bar(out, value, 20, '.');
        if (indent == 0 && !isnan(value))
            fprintf(out, "   %s", cells[RATING].text);
        fputs(cells[MAIN_LOSS].integer ? "   <- the main loss\n" : "\n", out);
    }
    fputs("\nEach factor is the product of those below it. ~ marks an estimate.\n", out);
}

const struct view view_efficiency = {
    .name = "efficiency",
    .description = "where parallel efficiency is lost, in the run and in each region",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .fill = fill,
    .print = print,
};
