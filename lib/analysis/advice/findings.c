/* The findings view: the table of rules, and what they have in common. */
#include "analysis/advice/findings.h"

#include <math.h>
#include <string.h>

#include "analysis/compute/common.h"
#include "analysis/glossary.h"
#include "analysis/summary.h"

/* Their advice depends on the loop, and comes with the memory-access view. */
#define MEMORY_RULE(kind, title)                                                 \
    {                                                                            \
        kind, title, 0.03, 0.03, "memory-access", look_for_memory_patterns, NULL \
    }

/* A rule that explains a call's time takes it away from the rules below. */
static const struct finding_rule rules[] = {
    {"slow_startup", "Slow start-up", 0.10, 0.5, "ranks", look_for_slow_startup,
     "Before MPI_Init: read input after it, on one rank, and broadcast it; keep libraries and "
     "Python modules on a local disk. In MPI_Init: ask your site for the fastest launcher "
     "settings."},
    {"oversubscription", "More threads than cores", 0.05, 0.03, "binding",
     look_for_oversubscription,
     "Start fewer ranks or threads on each node, or give each its own cores, as with "
     "mpirun --map-by slot:PE=THREADS --bind-to core."},
    {"shared_cores", "Waiting for a core", 0.2, 0.03, "ranks", look_for_shared_cores,
     "Ask for whole nodes, and look for stray processes on them. Until then, trust no time in this "
     "profile."},
    {"polling", "Polling", 0.05, 0.03, "sites", look_for_polling,
     "Test less often and do useful work between the tests. If there is none, use a blocking call "
     "such as MPI_Wait, and make the sender send sooner."},
    {"small_io", "Small file accesses", 0.05, 0.03, "sites", look_for_small_io,
     "Gather the data in memory and read or write a megabyte or more at a time, or use one "
     "collective call such as MPI_File_write_all."},
    {"small_messages", "Many small messages", 0.10, 0.03, "sizes", look_for_small_messages,
     "Pack the values for each destination into one buffer, and pass them in one call. If a step "
     "sends only one such message, the ranks have too little work: use fewer."},
    {"many_barriers", "Many barriers", 0.10, 0.03, "sites", look_for_many_barriers,
     "Remove the barriers that the result does not need, for messages keep their own order. "
     "Otherwise do more work between two of them."},
    {"repeated_setup", "Repeated set-up", 0.05, 0.03, "sites", look_for_repeated_setup,
     "Create the communicator, datatype or window once, before the loop, and keep it."},
    {"load_imbalance", "Load imbalance", 0.05, 0.03, "waits", look_for_delays,
     "Share this work evenly over all ranks: divide it by its cost, not by its count."},
    {"late_sender", "Late sender", 0.05, 0.03, "waits", look_for_delays,
     "Send as soon as the data is ready and do the other work afterwards, or give the receivers "
     "work to do between MPI_Irecv and MPI_Wait."},
    {"late_receiver", "Late receiver", 0.05, 0.03, "waits", look_for_delays,
     "Receive before this work, or let the sender go on with MPI_Isend and wait later."},
    {"rank_bottleneck", "One rank is a bottleneck", 0.05, 0.03, "waits", look_for_delays,
     "Move this work to the ranks that wait, or spread it over several serving ranks."},
    {"slow_node", "Slow node", 0.05, 0.03, "ranks", look_for_delays,
     "Run again without this node. If the same ranks are still slow, they have more work; if not, "
     "tell your site about the node."},
    {"polling", "Sleeping between polls", 0.05, 0.03, "waits", look_for_delays,
     "A message that comes during a sleep is noticed late. Use a blocking call such as MPI_Wait or "
     "MPI_Probe, or sleep for less."},
    {"serial_io", "Serialised I/O", 0.05, 0.03, "waits", look_for_delays,
     "Let all ranks read or write their parts at the same time, with collective MPI-IO or a "
     "library such as parallel HDF5."},
    {"file_io", "File I/O", 0.10, 0.03, "tree", look_for_file_io,
     "Keep files open, move large blocks in binary instead of text, and write less often. "
     "--collect locks shows the files, and the time spent waiting for them."},
    {"serial_section", "Serial section", 0.05, 0.03, "waits", look_for_delays,
     "Divide this work among the ranks and combine the parts, for example with MPI_Allgather."},
    {"serial_section", "Serial section", 0.05, 0.03, "concurrency", look_for_serial_sections,
     "Put this code into a parallel region, or run more ranks with fewer threads each."},
    {"lock_contention", "Lock contention", 0.05, 0.03, "locks", look_for_lock_contention,
     "Do less while holding the lock, or give each thread its own data and combine it at the end."},
    {"thread_imbalance", "Imbalance between threads", 0.10, 0.03, "concurrency",
     look_for_thread_imbalance,
     "Give the threads equal work, for example with schedule(dynamic) or schedule(guided)."},
    {"openmp_overhead", "Parallel regions are too small", 0.10, 0.03, "concurrency",
     look_for_openmp_overhead,
     "Give each parallel region more work: parallelise an outer loop, or join neighbouring "
     "regions. Run short loops on one thread."},
    MEMORY_RULE("line_utilization", "Poor use of fetched cache lines"),
    MEMORY_RULE("writeback_utilization", "Poor use of written cache lines"),
    MEMORY_RULE("loop_order", "Wrong loop order"),
    MEMORY_RULE("random_access", "Random memory access"),
    MEMORY_RULE("blocking", "Data is evicted before its reuse"),
    MEMORY_RULE("loop_fusion", "Loops that could be fused"),
    MEMORY_RULE("non_temporal", "Data that is never reused"),
    MEMORY_RULE("useless_prefetch", "Useless prefetches"),
    MEMORY_RULE("false_sharing", "False sharing"),
    MEMORY_RULE("true_sharing", "Data passed between threads"),
    MEMORY_RULE("transfer_utilization", "Poor use of shared cache lines"),
    {"cache_misses", "Many cache misses", 0.05, 0.03, "hotspots", look_for_cache_misses,
     "Run with --collect memory-access to learn which loops waste the cache, and how to mend "
     "them."},
    {"low_ipc", "Few instructions per cycle", 0.05, 0.03, "hotspots", look_for_low_ipc,
     "The core mostly waits, most often for memory: run with --collect memory-access. If that "
     "finds nothing, look for divisions and unpredictable branches."},
};

enum {
    KIND,
    TITLE,
    FUNCTION,
    FILE_NAME,
    LINE,
    JOB,
    RANKS,
    GAIN,
    GAIN_FRACTION,
    MESSAGE,
    ADVICE,
    EVIDENCE,
};

static const struct column columns[] = {
    [KIND] = {"kind", UNIT_TEXT, "kind"},
    [TITLE] = {"title", UNIT_TEXT, NULL},
    [FUNCTION] = {"function", UNIT_TEXT, "function"},
    [FILE_NAME] = {"file", UNIT_TEXT, "where"},
    [LINE] = {"line", UNIT_INDEX, NULL},
    [JOB] = {"job", UNIT_INDEX, NULL},
    [RANKS] = {"ranks", UNIT_RANKS, "ranks"},
    [GAIN] = {"gain", UNIT_SECONDS, "gain"},
    [GAIN_FRACTION] = {"gain_fraction", UNIT_FRACTION, "share"},
    [MESSAGE] = {"message", UNIT_TEXT, NULL},
    [ADVICE] = {"advice", UNIT_TEXT, NULL},
    [EVIDENCE] = {"evidence", UNIT_TEXT, NULL},
};

const char *finding_kind_at(size_t index)
{
    return index < COUNT_OF(rules) ? rules[index].kind : NULL;
}

const char *finding_with_title(const char *title)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (name_distance(title, rules[i].title) == 0)
            return rules[i].kind;
    return NULL;
}

bool worth_reporting(const struct advisor *advisor, double gain)
{
    return gain >= advisor->rule->least_seconds &&
           gain >= advisor->rule->least_share * advisor->study->efficiency.elapsed;
}

void report_finding(struct advisor *advisor, const struct finding *finding)
{
    struct table *table = advisor->table;
    const struct finding_rule *rule = advisor->rule;
    double whole = advisor->study->efficiency.elapsed + (finding->before_start ? finding->gain : 0);
    whole /= fmax(finding->slowdown, 1);
    struct cell *row = table_add_row(table);
    row[KIND] = cell_text(table, rule->kind);
    row[TITLE] = cell_text(table, rule->title);
    put_place(table, &row[FUNCTION], advisor->study->profile, finding->frame);
    if (finding->function) {
        row[FUNCTION] = cell_text(table, finding->function);
        row[FILE_NAME] = cell_text(table, finding->file);
        row[LINE] = finding->line > 0 ? cell_rounded(finding->line) : (struct cell){0};
    }
    row[JOB] = cell_integer(finding->job);
    if (finding->rank_count)
        row[RANKS] = cell_ranks(table, finding->ranks, finding->rank_count);
    row[GAIN] = cell_number(fmin(finding->gain, whole));
    row[GAIN_FRACTION] = cell_number(fmin(finding->gain / whole, 1));
    row[MESSAGE] = cell_text(table, finding->message);
    row[ADVICE] = cell_text(table, finding->advice ? finding->advice : rule->advice);
    row[EVIDENCE] = cell_text(table, rule->evidence);
}

bool has_reported(const struct advisor *advisor, const char *kind)
{
    for (size_t row = 0; row < advisor->table->row_count; row++)
        if (strcmp(table_row(advisor->table, row)[KIND].text, kind) == 0)
            return true;
    return false;
}

void blame_largest(const struct advisor *advisor, const double *values, struct finding *finding)
{
    const struct study *study = advisor->study;
    const struct job *job = study->jobs + study->job;
    const bool *chosen = study->chosen->chosen + job->first_process;
    values += job->first_process;
    double largest = 0;
    for (size_t rank = 0; rank < job->size; rank++)
        if (chosen[rank] && values[rank] > largest)
            largest = values[rank];
    uint32_t *ranks = table_allocate(advisor->table, job->size * sizeof *ranks);
    finding->ranks = ranks;
    finding->rank_count = 0;
    for (uint32_t rank = 0; rank < job->size; rank++)
        if (chosen[rank] && values[rank] >= largest / 2)
            ranks[finding->rank_count++] = rank;
}

void blame_rows(const struct advisor *advisor, const struct grouping *grouping,
                struct finding *finding)
{
    uint64_t *cells = selection_values(advisor->study->chosen, grouping);
    double *values = allocate(advisor->study->process_count, sizeof *values);
    for (size_t p = 0; p < advisor->study->process_count; p++)
        values[p] = known(cells[p]);
    blame_largest(advisor, values, finding);
    free(values);
    free(cells);
}

struct table *consult(struct advisor *advisor, const char *name)
{
    const struct view *view = view_find(name);
    if (!view)
        return NULL;
    for (size_t i = 0; i < advisor->consulted.count; i++)
        if (advisor->consulted.items[i].view == view)
            return advisor->consulted.items[i].table;
    struct view_request request = {.ranks = advisor->request->ranks,
                                   .one_job = true,
                                   .job = advisor->study->job,
                                   .region = advisor->request->region,
                                   .cache_bytes = advisor->request->cache_bytes};
    struct table *table = compute_totals(view, advisor->study->profile, &request);
    *ARRAY_APPEND(&advisor->consulted) = (struct consulted){view, table};
    return table;
}

struct finding finding_at_row(const struct advisor *advisor, const struct table *table, size_t row)
{
    return (struct finding){.job = advisor->study->job,
                            .function = text_at(table, row, "function"),
                            .file = text_at(table, row, "file"),
                            .line = number_at(table, row, "line")};
}

static bool has_idle_controller(const struct advisor *advisor)
{
    return advisor->delays.list.count > 0 && advisor->delays.list.items[0].of_workers;
}

static void note_costliest_call(const struct advisor *advisor)
{
    const struct study *study = advisor->study;
    const struct site *worst = NULL;
    for (size_t i = 0; i < study->sites.count; i++) {
        const struct site *site = &study->sites.items[i];
        if (site->job == study->job && !call_starts_or_ends_mpi(site->function) &&
            site->time > (worst ? worst->time : 0))
            worst = site;
    }
    if (!worst)
        return;
    struct table *table = advisor->table;
    bool moves_data = worst->payload >= 1024 * worst->calls && worst->wait <= worst->noise;
    table_note(table, "MPI takes %s of the time, most of all in %s. %s",
               SAY_SHARE(study->efficiency.mpi_fraction),
               say_call(table, study->profile, worst->function, worst->frame),
               moves_data ? SAY(table,
                                "The time goes to moving data, %s in each call, and not to late "
                                "ranks. Move less, or overlap it with work.",
                                SAY_BYTES(worst->payload / worst->calls))
                          : "No single cause stands out; the waits and sizes views show more.");
}

/* Silence would pass for health. */
static void note_what_is_unexplained(const struct advisor *advisor)
{
    const struct study *study = advisor->study;
    struct table *table = advisor->table;
    bool efficient = !(study->efficiency.parallel_efficiency < 0.8);
    if (study->efficiency.elapsed < 0.1)
        table_note(table, "This is too short a time to judge by. Profile some seconds at least.");
    else if (!efficient && selection_has_rows(study->chosen, TABLE_pending))
        table_note(table, "Some ranks are in MPI calls that have not returned. `rankprof status` "
                          "shows what they wait for, and names a deadlock.");
    else if (!efficient && has_idle_controller(advisor))
        table_note(table, "One rank hands out tasks and waits for its workers, which lowers the "
                          "efficiency. The workers have about equal work.");
    else if (!efficient)
        note_costliest_call(advisor);
}

static void apply_rules(struct table *table, const struct study *study,
                        const struct view_request *request)
{
    struct advisor advisor = {
        .study = study,
        .request = request,
        .delays = delays_find(study, false, 6),
        .explained = allocate(study->sites.count, sizeof(bool)),
        .threads =
            thread_usage_of(study, study->job, study->region, study->within, &study->efficiency),
        .table = table,
    };
    for (advisor.rule = rules; advisor.rule < rules + COUNT_OF(rules); advisor.rule++)
        advisor.rule->look(&advisor);
    if (table->row_count == 0)
        note_what_is_unexplained(&advisor);
    else if (!study->region && is_crowded(&advisor) && !has_reported(&advisor, "oversubscription"))
        table_note(table,
                   "Threads outnumber cores in this run (--view binding), which may lengthen "
                   "its waits.");
    for (size_t i = 0; i < advisor.consulted.count; i++)
        table_free(advisor.consulted.items[i].table);
    free(advisor.consulted.items);
    free(advisor.overall_excess.ranks.items);
    free(advisor.problems);
    free(advisor.explained);
    delays_free(&advisor.delays);
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct study study;
    if (!study_begin(&study, profile, request))
        return false;
    if (isnan(study.efficiency.elapsed))
        table_absent(table, "No chosen rank has an elapsed time to judge by.");
    else
        apply_rules(table, &study, request);
    study_end(&study);
    return true;
}

const struct view view_findings = {
    .name = "findings",
    .description = "what to change, the largest gain first",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS | HEEDS_CACHE_SIZE,
    .sort = "gain",
    .fill = fill,
    .print = findings_print,
};
