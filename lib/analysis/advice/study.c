/* Chooses the job to study and groups its MPI calls into sites. */
#include "analysis/advice/study.h"

#include <string.h>

static void add_to_site(struct site *site, size_t number, const struct call_model *model,
                        const struct calls_row *call)
{
    double wait = call_waiting(model, call);
    site->calls += known(call->calls);
    site->time += known_seconds(call->time);
    site->wait += wait;
    site->noise += known(call->calls) * model->noise;
    site->payload += known(call->calls) * model->payload;
    site->empty_polls += known(call->empty_polls);
    if (!site->heaviest_row || wait > site->heaviest_wait) {
        site->heaviest_row = number;
        site->heaviest_wait = wait;
        site->kind = model->kind;
    }
}

static void group_sites(struct study *study)
{
    const struct rows *chosen = selection_rows(study->chosen, TABLE_calls);
    struct key_map keys = {.width = 3};
    for (size_t n = 1; n <= study->calls->count; n++) {
        const struct calls_row *call = ROW(study->calls, calls, n);
        uint32_t job = study->calls->jobs[n - 1];
        const char *function = profile_text(study->profile, call->function);
        struct call_model *model = &study->models[n - 1];
        model->site = key_map_add(&keys, KEY(job, call->frame, call->function));
        if (model->site == study->sites.count)
            *ARRAY_APPEND(&study->sites) = (struct site){
                .job = job, .frame = call->frame, .function = function ? function : ""};
        if (n <= chosen->count && chosen->holders[n - 1] && study->within[call->region])
            add_to_site(&study->sites.items[model->site], n, model, ROW(chosen, calls, n));
    }
    key_map_free(&keys);
}

static void weigh_sites(struct study *study, size_t column)
{
    size_t count = study->calls->count;
    struct member *members = allocate(count, sizeof *members);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (struct member){i + 1, i};
    struct spread *spreads =
        selection_spreads(study->everyone, GROUPING(calls, column, members, count, count));
    for (size_t i = 0; i < count; i++) {
        struct site *site = &study->sites.items[study->models[i].site];
        /* Nobody waits for what comes before they have started. */
        bool starts =
            strncmp(site->function, "MPI_Comm_spawn", strlen("MPI_Comm_spawn")) == 0 ||
            (study->models[i].kind != WAIT_FINALIZE && call_starts_or_ends_mpi(site->function));
        if (!starts)
            site->weight += known_seconds(spreads[i].max);
    }
    free(spreads);
    free(members);
}

bool study_begin(struct study *study, struct profile *profile, const struct view_request *request)
{
    *study = (struct study){.profile = profile, .ranks = request->ranks, .region = request->region};
    study->chosen = request_selection(profile, request);
    if (!study->chosen)
        return false;
    study->processes = profile_processes(profile, &study->process_count);
    study->jobs = profile_jobs(profile, &study->job_count);
    study->everyone = study->chosen->count == study->process_count
                          ? study->chosen
                          : selection_new(profile, EVERY_JOB, NULL);
    study->times = process_times_new(study->chosen, request->region);
    study->all_time = study->everyone == study->chosen && !request->region
                          ? study->times
                          : process_times_new(study->everyone, NULL);
    study->ownership = allocate(1, sizeof *study->ownership);
    study->ownership->profile = profile;
    study->within = regions_within(profile, request->region);

    study->job = request->one_job ? request->job : (uint32_t)leading_job(profile, &study->times);
    study->efficiency = job_efficiency(&study->times, &study->jobs[study->job]);

    study->calls = selection_rows(study->everyone, TABLE_calls);
    study->models = allocate(study->calls->count, sizeof *study->models);
    model_calls(study);
    group_sites(study);
    weigh_sites(study, COLUMN_OF(calls, time));
    weigh_sites(study, COLUMN_OF(calls, gap));
    return true;
}

void study_end(struct study *study)
{
    ownership_free(study->ownership);
    free(study->ownership);
    free(study->sites.items);
    free(study->models);
    free(study->within);
    if (study->all_time.elapsed != study->times.elapsed)
        process_times_free(&study->all_time);
    process_times_free(&study->times);
    if (study->everyone != study->chosen)
        selection_free(study->everyone);
    selection_free(study->chosen);
}

double communicator_size(const struct study *study, size_t row)
{
    uint64_t communicator = ROW(study->calls, calls, row)->communicator;
    const struct rows *all = profile_rows(study->profile, TABLE_communicators);
    if (communicator && ROW(all, communicators, communicator)->size != FORMAT_UNKNOWN)
        return known(ROW(all, communicators, communicator)->size);
    return (double)study->jobs[study->calls->jobs[row - 1]].size;
}

double *site_column(const struct study *study, size_t site, size_t column)
{
    ARRAY(struct member) members = {0};
    for (uint32_t i = 0; i < study->calls->count; i++)
        if (study->models[i].site == site)
            *ARRAY_APPEND(&members) = (struct member){i + 1, 0};
    uint64_t *cells =
        selection_values(study->everyone, GROUPING(calls, column, members.items, members.count, 1));
    double unit = format_tables[TABLE_calls].columns[column].type == TYPE_TICKS ? 1e-9 : 1;
    double *values = allocate(study->process_count, sizeof *values);
    for (size_t p = 0; p < study->process_count; p++)
        values[p] = known(cells[p]) * unit;
    free(cells);
    free(members.items);
    return values;
}

struct table *compute_totals(const struct view *view, struct profile *profile,
                             const struct view_request *request)
{
    struct view totals = *view;
    totals.spread = NULL;
    return view_compute(&totals, profile, request);
}

void scan_process(struct profile *profile, size_t process, enum table_id table, uint64_t columns,
                  const bool *wanted, scan_visitor *visit, void *context)
{
    size_t count;
    profile_processes(profile, &count);
    bool *chosen = allocate(count, sizeof *chosen);
    chosen[process] = true;
    struct selection *selection = selection_of(profile, chosen);
    selection_scan(selection, table, columns, wanted, visit, context);
    selection_free(selection);
    free(chosen);
}
