/* Counts the threads that work, and sums their work. */
#include "analysis/advice/thread_usage.h"

#include <math.h>

#include "analysis/advice/wording.h"

/* Helper threads that mostly sleep are not counted, but an OpenMP thread is there to work. */
static double count_workers(struct selection *selection, uint32_t job)
{
    struct key_map numbers = {.width = 1};
    ARRAY(double) work = {0};
    double most = 0;
    const struct rows *samples = selection_rows(selection, TABLE_samples);
    for (size_t n = 1; n <= samples->count; n++) {
        const struct samples_row *sample = ROW(samples, samples, n);
        if (samples->jobs[n - 1] != job || !samples->holders[n - 1] ||
            sample->activity != ACTIVITY_WORK)
            continue;
        size_t index = key_map_add(&numbers, KEY(sample->thread));
        if (index >= work.count)
            ARRAY_APPEND(&work);
        work.items[index] += known_seconds(sample->cpu_time);
        most = fmax(most, work.items[index]);
    }

    double workers = 0;
    const struct rows *threads = selection_rows(selection, TABLE_threads);
    for (size_t n = 1; n <= threads->count; n++) {
        const struct threads_row *thread = ROW(threads, threads, n);
        size_t index = key_map_find(&numbers, KEY(thread->thread));
        bool works = index < work.count && work.items[index] >= most / 20;
        if (threads->jobs[n - 1] == job && (works || thread->kind == THREAD_OPENMP))
            workers += threads->holders[n - 1];
    }
    key_map_free(&numbers);
    free(work.items);
    return workers;
}

struct thread_usage thread_usage_of(const struct study *study, uint32_t job, const char *region,
                                    const bool *within, const struct efficiency *efficiency)
{
    struct selection *selection = study->chosen;
    double ranks = (double)efficiency->processes;
    struct thread_usage usage = {.threads = fmax(1, count_workers(selection, job) / ranks)};
    const struct rows *samples = selection_rows(selection, TABLE_samples);
    for (size_t n = 1; n <= samples->count; n++) {
        const struct samples_row *sample = ROW(samples, samples, n);
        if (samples->jobs[n - 1] == job && samples->holders[n - 1] && within[sample->region] &&
            sample->activity == ACTIVITY_WORK)
            usage.work += known_seconds(sample->cpu_time) / ranks;
    }
    if (!is_hybrid(&usage))
        return usage;
    struct view_request request = {
        .ranks = study->ranks, .one_job = true, .job = job, .region = region};
    struct table *sections = compute_totals(view_find("serial"), study->profile, &request);
    for (size_t row = 0; sections && row < sections->row_count; row++)
        usage.serial += number_at(sections, row, "time") / ranks;
    table_free(sections);
    return usage;
}
