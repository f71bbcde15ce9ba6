/* The views of the run as a whole: its jobs and its metadata. */
#include "analysis/jobs.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* What the chosen processes of a job have in common, or at most. */
struct job_facts {
    size_t ranks;
    size_t missing;
    size_t nodes;
    const char *state;
    const struct process_row *first;
    struct text_pool programs;
    double init_time;
    double finalize_time;
    double peak_memory;
};

static struct job_facts facts_of(const struct selection *selection, const struct job *job)
{
    struct profile *profile = selection->profile;
    const struct process *processes = profile_processes(profile, &(size_t){0});
    struct job_facts facts = {
        .state = "missing", .init_time = NAN, .finalize_time = NAN, .peak_memory = NAN};
    struct key_map hosts = {.width = 1};
    const struct process_row *previous = NULL;
    for (size_t p = job->first_process; p < job->first_process + job->size; p++) {
        const struct process_row *row = processes[p].row;
        facts.ranks += selection->chosen[p];
        facts.missing += selection->chosen[p] && !row;
        if (!selection->chosen[p] || !row)
            continue;
        if (!previous)
            facts.first = row;
        if (!previous ||
            (row->state != PROCESS_FINISHED && strcmp(facts.state, "interrupted") != 0))
            facts.state = process_state_name(&processes[p]);
        if (row->host && (!previous || row->host != previous->host))
            key_map_add(&hosts, KEY(row->host));
        if (row->program && (!previous || row->program != previous->program))
            text_pool_add(&facts.programs, basename(profile_text(profile, row->program)));
        facts.init_time = fmax(facts.init_time, seconds_between(row->init_began, row->init_ended));
        facts.finalize_time =
            fmax(facts.finalize_time, seconds_between(row->finalize_began, row->finalize_ended));
        facts.peak_memory = fmax(facts.peak_memory, cell_as_number(cell_known(row->peak_memory)));
        previous = row;
    }
    facts.nodes = hosts.count;
    key_map_free(&hosts);
    return facts;
}

/* "ocean, atmosphere" for a launch of several programs. */
static struct cell programs_cell(struct table *table, const struct text_pool *programs)
{
    struct cell cell = cell_text(table, programs->texts.count ? text_pool_get(programs, 1) : NULL);
    for (size_t n = 2; n <= programs->texts.count && n <= 4; n++)
        cell = cell_format(table, "%s, %s", cell.text, n < 4 ? text_pool_get(programs, n) : "...");
    return cell;
}

static struct cell date_cell(struct table *table, uint64_t nanoseconds)
{
    time_t seconds = (time_t)(nanoseconds / 1000000000);
    struct tm parts;
    char text[40];
    bool known = nanoseconds != FORMAT_UNKNOWN && seconds > 0 && gmtime_r(&seconds, &parts) &&
                 strftime(text, sizeof text, "%FT%TZ", &parts);
    return cell_text(table, known ? text : NULL);
}

void jobs_add_row(struct table *table, const struct selection *selection,
                  const struct process_times *times, size_t job)
{
    struct profile *profile = selection->profile;
    const struct job *extent = profile_jobs(profile, &(size_t){0}) + job;
    struct job_facts facts = facts_of(selection, extent);
    struct efficiency efficiency = job_efficiency(times, extent);
    /* Processes that never started MPI did not work together. */
    if (facts.ranks > 1 && !profile_importer(profile) &&
        profile_rows(profile, TABLE_calls)->count == 0)
        efficiency.load_balance = efficiency.communication_efficiency =
            efficiency.parallel_efficiency = NAN;
    const struct process_row *first = facts.first ? facts.first : &(struct process_row){0};
    const struct {
        const char *column;
        struct cell cell;
    } cells[] = {
        {"job", cell_known(job)},
        {"program", programs_cell(table, &facts.programs)},
        {"ranks", cell_known(facts.ranks)},
        {"ranks_missing", cell_known(facts.missing)},
        {"nodes", cell_known(facts.nodes ? facts.nodes : FORMAT_UNKNOWN)},
        {"state", cell_text(table, facts.state)},
        {"elapsed", cell_number(efficiency.elapsed)},
        {"mpi_fraction", cell_number(efficiency.mpi_fraction)},
        {"load_balance", cell_number(efficiency.load_balance)},
        {"communication_efficiency", cell_number(efficiency.communication_efficiency)},
        {"parallel_efficiency", cell_number(efficiency.parallel_efficiency)},
        {"init_time", cell_number(facts.init_time)},
        {"finalize_time", cell_number(facts.finalize_time)},
        {"peak_memory", cell_rounded(facts.peak_memory)},
        {"started", date_cell(table, first->started_at)},
        {"command", cell_text(table, profile_text(profile, first->command))},
        {"label", cell_text(table, profile_text(profile, first->label))},
        {"batch_job", cell_text(table, profile_text(profile, first->batch_job))},
    };
    table_add_row(table);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        table_set(table, table->row_count - 1, cells[i].column, cells[i].cell);
    text_pool_free(&facts.programs);
}

static bool fill_jobs(struct table *table, struct profile *profile,
                      const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    struct process_times times = process_times_new(selection, request->region);
    size_t count;
    const struct job *jobs = profile_jobs(profile, &count);
    for (size_t job = 0; job < count; job++)
        if (memchr(selection->chosen + jobs[job].first_process, true, jobs[job].size))
            jobs_add_row(table, selection, &times, job);
    process_times_free(&times);
    selection_free(selection);
    return true;
}

static const struct column job_columns[] = {
    {"job", UNIT_INDEX, "job"},
    {"program", UNIT_TEXT, "program"},
    {"ranks", UNIT_COUNT, "ranks"},
    {"ranks_missing", UNIT_COUNT, NULL},
    {"nodes", UNIT_COUNT, NULL},
    {"state", UNIT_TEXT, "state"},
    {"elapsed", UNIT_SECONDS, "elapsed"},
    {"mpi_fraction", UNIT_FRACTION, "in MPI"},
    {"load_balance", UNIT_FRACTION, "balance"},
    {"communication_efficiency", UNIT_FRACTION, NULL},
    {"parallel_efficiency", UNIT_FRACTION, "efficiency"},
    {"init_time", UNIT_SECONDS, NULL},
    {"finalize_time", UNIT_SECONDS, NULL},
    {"peak_memory", UNIT_BYTES, NULL},
    {"started", UNIT_TEXT, NULL},
    {"command", UNIT_TEXT, NULL},
};

const struct view view_jobs = {
    .name = "jobs",
    .description = "the launched job and each one that it spawned",
    VIEW_COLUMNS(job_columns),
    .heeds = HEEDS_RANKS,
    .text_rows = 30,
    .fill = fill_jobs,
};

static void add_fact(struct table *table, struct key_map *keys, struct profile *profile,
                     const char *kind, const char *name, uint64_t value, uint32_t holders)
{
    size_t row = key_map_add(keys, KEY((uintptr_t)kind, (uintptr_t)name, value));
    if (row == table->row_count) {
        struct cell *cells = table_add_row(table);
        cells[0] = cell_text(table, kind);
        cells[1] = cell_text(table, name);
        cells[2] = cell_integer(0);
        cells[3] = cell_text(table, profile_text(profile, value));
    }
    table_row(table, row)[2].integer += holders;
}

static void add_process_facts(struct table *table, struct key_map *keys,
                              struct selection *selection)
{
    static const char *const kind = "launch";
    static const struct {
        const char *name;
        size_t column;
    } facts[] = {
        {"program", COLUMN_OF(process, program)},
        {"command", COLUMN_OF(process, command)},
        {"label", COLUMN_OF(process, label)},
        {"batch job", COLUMN_OF(process, batch_job)},
    };
    const struct process *processes = profile_processes(selection->profile, &(size_t){0});
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        for (size_t p = 0; p < selection->count; p++) {
            const uint64_t *cells = (const uint64_t *)processes[selection->processes[p]].row;
            if (cells && cells[facts[i].column])
                add_fact(table, keys, selection->profile, kind, facts[i].name,
                         cells[facts[i].column], 1);
        }
}

static bool fill_metadata(struct table *table, struct profile *profile,
                          const struct view_request *request)
{
    struct selection *selection =
        request_selection_in_region(profile, request, COLUMN_OF(region_times, time));
    if (!selection)
        return false;
    struct key_map keys = {.width = 3};
    add_process_facts(table, &keys, selection);
    const struct rows *attributes = selection_rows(selection, TABLE_attributes);
    for (size_t n = 1; n <= attributes->count; n++) {
        const struct attributes_row *row = ROW(attributes, attributes, n);
        if (attributes->holders[n - 1])
            add_fact(table, &keys, profile, profile_text(profile, row->kind),
                     profile_text(profile, row->name), row->value, attributes->holders[n - 1]);
    }
    const struct rows *modules = selection_rows(selection, TABLE_modules);
    /* An import's modules stand for source files. */
    size_t libraries = profile_importer(profile) ? 0 : modules->count;
    for (size_t n = 1; n <= libraries; n++) {
        const struct modules_row *row = ROW(modules, modules, n);
        if (modules->holders[n - 1] && row->path)
            add_fact(table, &keys, profile, "library", basename(profile_text(profile, row->path)),
                     row->path, modules->holders[n - 1]);
    }
    key_map_free(&keys);
    selection_free(selection);
    return true;
}

static const struct column metadata_columns[] = {
    {"kind", UNIT_TEXT, "kind"},
    {"name", UNIT_TEXT, "name"},
    {"ranks", UNIT_COUNT, "ranks"},
    {"value", UNIT_TEXT, "value"},
};

const struct view view_metadata = {
    .name = "metadata",
    .description = "what ran where: command, system, MPI, environment and libraries",
    VIEW_COLUMNS(metadata_columns),
    .heeds = HEEDS_RANKS,
    .text_rows = 200,
    .fill = fill_metadata,
};
