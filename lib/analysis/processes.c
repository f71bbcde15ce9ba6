/* Elapsed and MPI time per process, and the efficiencies of a job. */
#include "analysis/processes.h"

#include <math.h>
#include <string.h>

struct selection *request_selection(struct profile *profile, const struct view_request *request)
{
    return selection_new(profile, request->one_job ? (int)request->job : EVERY_JOB, request->ranks);
}

const char *profile_attribute(struct profile *profile, const char *kind, const char *name)
{
    const struct rows *attributes = profile_rows(profile, TABLE_attributes);
    uint64_t kind_cell = profile_find_text(profile, kind);
    uint64_t name_cell = profile_find_text(profile, name);
    for (size_t n = 1; kind_cell && name_cell && n <= attributes->count; n++) {
        const struct attributes_row *row = ROW(attributes, attributes, n);
        if (row->kind == kind_cell && row->name == name_cell)
            return profile_text(profile, row->value);
    }
    return NULL;
}

const char *profile_importer(struct profile *profile)
{
    return profile_attribute(profile, "import", "tool");
}

bool call_starts_or_ends_mpi(const char *function)
{
    static const char *const names[] = {"Init", "Init_thread", "Finalize", "Session_init",
                                        "Session_finalize"};
    if (!function || strncmp(function, "MPI_", 4) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (function[4] == names[i][0] && strcmp(function + 4, names[i]) == 0)
            return true;
    return false;
}

double seconds_between(uint64_t earlier, uint64_t later)
{
    if (earlier == FORMAT_UNKNOWN || later == FORMAT_UNKNOWN)
        return NAN;
    return later > earlier ? (double)(later - earlier) / 1e9 : 0;
}

double process_elapsed(const struct process_row *row)
{
    if (!row || row->init_ended == FORMAT_UNKNOWN)
        return NAN;
    uint64_t end = row->finalize_began != FORMAT_UNKNOWN ? row->finalize_began : row->saved;
    return seconds_between(row->init_ended + (row->paused == FORMAT_UNKNOWN ? 0 : row->paused),
                           end);
}

const char *process_state_name(const struct process *process)
{
    if (!process->row)
        return "missing";
    if (process->row->state == PROCESS_RUNNING)
        return "running";
    return process->row->state == PROCESS_INTERRUPTED ? "interrupted" : "finished";
}

/* The rows that make up a time, grouped by thread. */
struct thread_rows {
    enum table_id table;
    size_t column;
    struct key_map threads;
    ARRAY(struct member) members;
};

static void add_thread_row(struct thread_rows *rows, size_t number, uint64_t thread)
{
    uint32_t group = (uint32_t)key_map_add(&rows->threads, KEY(thread));
    *ARRAY_APPEND(&rows->members) = (struct member){(uint32_t)number, group};
}

/* Sets seconds[process] where the process has such rows, and releases them. Where a process's
 * threads may overlap, the thread with the most stands for all. */
static void unite_threads(struct selection *selection, struct thread_rows *rows,
                          bool always_overlap, double *seconds)
{
    size_t count;
    const struct process *processes = profile_processes(selection->profile, &count);
    struct grouping grouping = {.table = rows->table,
                                .column = rows->column,
                                .members = rows->members.items,
                                .member_count = rows->members.count,
                                .group_count = rows->threads.count};
    uint64_t *values = selection_values(selection, &grouping);
    for (size_t thread = 0; thread < rows->threads.count; thread++)
        for (size_t p = 0; p < count; p++) {
            if (values[thread * count + p] == FORMAT_UNKNOWN || !processes[p].row)
                continue;
            double time = (double)values[thread * count + p] / 1e9;
            bool overlap = always_overlap || processes[p].row->concurrent_calls == 1;
            seconds[p] = overlap || isnan(seconds[p]) ? fmax(seconds[p], time) : seconds[p] + time;
        }
    free(values);
    free(rows->members.items);
    key_map_free(&rows->threads);
}

static void whole_run_times(struct selection *selection, struct process_times *times)
{
    size_t count;
    const struct process *processes = profile_processes(selection->profile, &count);
    for (size_t i = 0; i < selection->count; i++) {
        size_t p = selection->processes[i];
        times->elapsed[p] = process_elapsed(processes[p].row);
    }
    const struct rows *threads = profile_rows(selection->profile, TABLE_threads);
    struct thread_rows mpi = {TABLE_threads, COLUMN_OF(threads, mpi_time), .threads.width = 1};
    for (size_t n = 1; n <= threads->count; n++)
        add_thread_row(&mpi, n, ROW(threads, threads, n)->thread);
    unite_threads(selection, &mpi, false, times->mpi_time);
}

static void region_times(struct selection *selection, const char *region,
                         struct process_times *times)
{
    struct profile *profile = selection->profile;
    const struct process *processes = profile_processes(profile, &(size_t){0});
    for (size_t i = 0; i < selection->count; i++) {
        size_t p = selection->processes[i];
        if (processes[p].row)
            times->elapsed[p] = times->mpi_time[p] = 0;
    }

    bool *within = regions_within(profile, region);
    bool *outermost = regions_outermost(profile, region);
    const struct rows *visits = profile_rows(profile, TABLE_region_times);
    struct thread_rows elapsed = {TABLE_region_times, COLUMN_OF(region_times, elapsed),
                                  .threads.width = 1};
    /* An older profile has only the whole time. */
    if (visits->count && ROW(visits, region_times, 1)->elapsed == FORMAT_UNKNOWN)
        elapsed.column = COLUMN_OF(region_times, time);
    for (size_t n = 1; n <= visits->count; n++) {
        const struct region_times_row *visit = ROW(visits, region_times, n);
        if (outermost[visit->region])
            add_thread_row(&elapsed, n, visit->thread);
    }
    unite_threads(selection, &elapsed, true, times->elapsed);

    const struct rows *calls = profile_rows(profile, TABLE_calls);
    struct thread_rows mpi = {TABLE_calls, COLUMN_OF(calls, time), .threads.width = 1};
    for (size_t n = 1; n <= calls->count; n++) {
        const struct calls_row *call = ROW(calls, calls, n);
        if (within[call->region] && !call_starts_or_ends_mpi(profile_text(profile, call->function)))
            add_thread_row(&mpi, n, call->thread);
    }
    unite_threads(selection, &mpi, false, times->mpi_time);
    free(outermost);
    free(within);
}

struct process_times process_times_new(struct selection *selection, const char *region)
{
    size_t count;
    profile_processes(selection->profile, &count);
    struct process_times times = {allocate(count, sizeof(double)), allocate(count, sizeof(double))};
    for (size_t p = 0; p < count; p++)
        times.elapsed[p] = times.mpi_time[p] = NAN;
    if (region)
        region_times(selection, region, &times);
    else
        whole_run_times(selection, &times);
    for (size_t p = 0; p < count; p++)
        if (times.mpi_time[p] > times.elapsed[p])
            times.mpi_time[p] = times.elapsed[p];
    return times;
}

double process_times_sum(const struct selection *selection, const double *seconds)
{
    double sum = 0;
    for (size_t i = 0; i < selection->count; i++)
        sum += fmax(seconds[selection->processes[i]], 0);
    return sum;
}

void process_times_free(struct process_times *times)
{
    free(times->elapsed);
    free(times->mpi_time);
}

struct efficiency job_efficiency(const struct process_times *times, const struct job *job)
{
    struct efficiency result = {.elapsed = NAN, .max_useful = NAN};
    size_t with_mpi_time = 0;
    double useful = 0;
    for (size_t p = job->first_process; p < job->first_process + job->size; p++) {
        if (isnan(times->elapsed[p]))
            continue;
        result.processes++;
        result.elapsed = fmax(result.elapsed, times->elapsed[p]);
        result.process_seconds += times->elapsed[p];
        if (isnan(times->mpi_time[p]))
            continue;
        with_mpi_time++;
        result.mpi_time += times->mpi_time[p];
        useful += times->elapsed[p] - times->mpi_time[p];
        result.max_useful = fmax(result.max_useful, times->elapsed[p] - times->mpi_time[p]);
    }
    if (result.processes == 0)
        result.process_seconds = NAN;
    if (with_mpi_time == 0)
        result.mpi_time = NAN;
    result.mean_useful = useful / (double)with_mpi_time;
    result.mpi_fraction = result.mpi_time / (result.mpi_time + useful);
    result.load_balance = result.mean_useful / result.max_useful;
    result.communication_efficiency = result.max_useful / result.elapsed;
    result.parallel_efficiency = result.mean_useful / result.elapsed;
    return result;
}

size_t leading_job(const struct profile *profile, const struct process_times *times)
{
    size_t count;
    const struct job *jobs = profile_jobs(profile, &count);
    size_t leading = 0;
    double most = -1;
    for (size_t job = 0; job < count; job++) {
        double seconds = job_efficiency(times, &jobs[job]).process_seconds;
        if (seconds > most) {
            most = seconds;
            leading = job;
        }
    }
    return leading;
}

const char *efficiency_rating(double efficiency)
{
    if (isnan(efficiency))
        return NULL;
    if (efficiency >= 0.8)
        return "good";
    return efficiency >= 0.65 ? "fair" : "poor";
}
