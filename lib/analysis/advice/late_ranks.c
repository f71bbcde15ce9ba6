/* Finds all the ranks that share a delay. */
#include <math.h>

#include "analysis/advice/delays.h"

static double *delay_per_process(const struct study *study, const struct delay *delay)
{
    if (delay->in_call)
        return site_column(study, delay->site, COLUMN_OF(calls, time));
    double *gaps = site_column(study, delay->site, COLUMN_OF(calls, gap));
    if (delay->shape == DELAY_ROTATING) {
        double *calls = site_column(study, delay->site, COLUMN_OF(calls, calls));
        double *shortest = site_column(study, delay->site, COLUMN_OF(calls, min_gap));
        for (size_t p = 0; p < study->process_count; p++)
            gaps[p] -= calls[p] * shortest[p];
        free(calls);
        free(shortest);
    }
    return gaps;
}

void move_to_latest(const struct study *study, struct delay *delay)
{
    if (delay->shape != DELAY_EXCESS || delay->in_call || !work_is_shared(delay))
        return;
    double *gaps = site_column(study, delay->site, COLUMN_OF(calls, gap));
    size_t latest = delay->late;
    for (size_t p = 0; p < study->process_count; p++)
        if (gaps[p] > gaps[latest] && useful_time(study, p) > useful_time(study, delay->late))
            latest = p;
    delay->amount += gaps[latest] - gaps[delay->late];
    delay->late = latest;
    free(gaps);
}

void find_late_ranks(const struct study *study, struct delay *delay)
{
    double *amounts = delay_per_process(study, delay);
    bool excess = delay->shape == DELAY_EXCESS;
    double least = (amounts[delay->late] + (excess ? amounts[delay->waiter] : 0)) / 2;
    if (excess && delay->in_call)
        least = fmin(least, amounts[delay->late]);

    /* Ranks that take another path to their MPI calls have their ordinary work in another gap. So
     * where the late process is busier in all, its fellows have to be too. */
    double lead = useful_time(study, delay->late) - useful_time(study, delay->waiter);
    double least_useful = excess && lead >= delay->amount / 4
                              ? useful_time(study, delay->waiter) + fmin(lead, delay->amount) / 2
                              : -INFINITY;

    const struct job *job = study->jobs + study->processes[delay->late].job;
    for (uint32_t rank = 0; rank < job->size; rank++) {
        size_t p = job->first_process + rank;
        if (p == delay->late || (amounts[p] >= least && useful_time(study, p) >= least_useful))
            *ARRAY_APPEND(&delay->ranks) = rank;
    }
    free(amounts);
}

bool find_overall_excess(const struct study *study, struct delay *delay)
{
    const struct job *job = study->jobs + study->job;
    const double *elapsed = study->times.elapsed + job->first_process;
    const double *mpi_time = study->times.mpi_time + job->first_process;
    double mean = study->efficiency.mean_useful;
    double most = study->efficiency.max_useful;
    if (!(most > mean))
        return false;

    /* The waiter is the rank nearest below the mean, which stands for the ordinary ones. */
    *delay = (struct delay){.site = NOT_FOUND, .late = NOT_FOUND, .waiter = NOT_FOUND};
    double latest = -INFINITY;
    for (uint32_t rank = 0; rank < job->size; rank++) {
        double useful = elapsed[rank] - mpi_time[rank];
        if (useful >= (mean + most) / 2)
            *ARRAY_APPEND(&delay->ranks) = rank;
        if (useful > latest) {
            latest = useful;
            delay->late = job->first_process + rank;
        }
        if (useful < mean && useful >= delay->waiter_amount) {
            delay->waiter_amount = useful;
            delay->waiter = job->first_process + rank;
        }
    }
    if (delay->waiter == NOT_FOUND) {
        free(delay->ranks.items);
        return false;
    }
    delay->amount = most - delay->waiter_amount;
    return true;
}

static int compare_ranks(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

bool delay_has_rank(const struct study *study, const struct delay *delay, size_t process)
{
    return study->processes[process].job == study->processes[delay->late].job &&
           bsearch(&study->processes[process].rank, delay->ranks.items, delay->ranks.count,
                   sizeof(uint32_t), compare_ranks);
}
