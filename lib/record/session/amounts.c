/* Adds up the threads' calls, visits and counts by region. */
#include "record/session/amounts.h"

#include <string.h>
#include <sys/param.h>

#include "record/regions.h"
#include "record/sampling/sampling.h"
#include "record/session/state.h"
#include "record/threads.h"

static struct amounts by_region[MAX_REGIONS + 1];
static struct measurement latest = {.by_region = by_region};

/* Where threads may do the same at once, the one with the most stands for the process. */
static void add_thread(const struct thread_state *thread, uint64_t now, bool calls_overlap)
{
    static struct mpi_totals mpi[MAX_REGIONS + 1];
    static uint64_t times[MAX_REGIONS + 1];
    thread_mpi_totals(thread, now, mpi, latest.count);
    thread_region_times(thread, now, times, latest.count);
    for (size_t region = 0; region < latest.count; region++) {
        uint64_t *sum = by_region[region].of;
        sum[AMOUNT_REGION_TIME] = MAX(sum[AMOUNT_REGION_TIME], times[region]);
        sum[AMOUNT_MPI_TIME] = calls_overlap ? MAX(sum[AMOUNT_MPI_TIME], mpi[region].ticks)
                                             : sum[AMOUNT_MPI_TIME] + mpi[region].ticks;
        sum[AMOUNT_CALLS] += mpi[region].calls;
        sum[AMOUNT_BYTES_SENT] += mpi[region].bytes_sent;
        sum[AMOUNT_BYTES_RECEIVED] += mpi[region].bytes_received;
    }
}

static void add_sampled_count(uint32_t region, size_t event, uint64_t count)
{
    for (; region && region < latest.count && event < latest.event_count;
         region = region_parent(region))
        by_region[region].of[AMOUNT_FIRST_EVENT + event] += count;
}

/* The process's counts are exact; a region's are those of its samples. */
static void add_counts(void)
{
    struct counter_total totals[TIMELINE_EVENTS];
    latest.event_count = counters_totals(totals, TIMELINE_EVENTS);
    for (size_t event = 0; event < latest.event_count; event++) {
        latest.events[event] = totals[event].event;
        by_region[0].of[AMOUNT_FIRST_EVENT + event] = totals[event].total;
    }
    if (latest.count > 1 && latest.event_count)
        counters_visit_samples(add_sampled_count);
}

const struct measurement *amounts_measure(uint64_t now)
{
    latest.count = regions_count() + 1;
    memset(by_region, 0, latest.count * sizeof *by_region);
    bool calls_overlap = session.init_ended && session.identity->world.concurrent_calls;
    for (const struct thread_state *thread = threads_first(); thread; thread = thread->next)
        add_thread(thread, now, calls_overlap);
    add_counts();
    return &latest;
}
