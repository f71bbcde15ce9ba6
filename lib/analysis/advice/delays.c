/* Traces the sites with the most waiting, and gathers the delays that they lead to. */
#include "analysis/advice/delays.h"

#include <string.h>

#include "analysis/advice/tracer.h"
#include "analysis/functions.h"

enum {
    /* Up to this many processes, reading one's details costs next to nothing. */
    FEW_PROCESSES = 512,
};

static size_t find_same_delay(const struct delays *delays, const struct study *study,
                              const struct delay *delay)
{
    for (size_t i = 0; i < delays->list.count; i++) {
        const struct delay *earlier = &delays->list.items[i];
        if (earlier->site == delay->site && earlier->in_call == delay->in_call &&
            delay_has_rank(study, earlier, delay->late))
            return i;
    }
    return NOT_FOUND;
}

static size_t add_delay(struct delays *delays, const struct study *study, struct delay *delay)
{
    size_t index = find_same_delay(delays, study, delay);
    if (index == NOT_FOUND) {
        move_to_latest(study, delay);
        index = find_same_delay(delays, study, delay);
    }
    if (index >= delays->list.count) {
        compare_workers(study, delay);
        find_late_ranks(study, delay);
        delay->cause = find_cause(study, delay);
        *ARRAY_APPEND(&delays->list) = *delay;
        return delays->list.count - 1;
    }
    /* A delay that ends in a send is first of all a late send, whoever else waits later. */
    struct delay *earlier = &delays->list.items[index];
    if (wait_is_for_peer(delay->wait_kind) && !wait_is_for_peer(earlier->wait_kind) &&
        !work_is_shared(earlier) &&
        strcmp(mpi_function_group(study->sites.items[delay->site].function), "point-to-point") ==
            0) {
        earlier->waiter = delay->waiter;
        earlier->wait_kind = delay->wait_kind;
        earlier->wait_site = delay->wait_site;
        earlier->waiter_amount = delay->waiter_amount;
    }
    return index;
}

static struct trace trace_site(struct tracer *tracer, struct delays *delays, size_t site)
{
    const struct study *study = tracer->study;
    struct member member = {(uint32_t)study->sites.items[site].heaviest_row, 0};
    struct spread *spread =
        selection_spreads(study->chosen, GROUPING(calls, COLUMN_OF(calls, time), &member, 1, 1));
    struct link link = {.waiter = spread->max_process, .row = member.row};
    free(spread);
    const struct stay *stays = portrait_of(&tracer->portraits, link.waiter);
    link.amount = stays[tracer->portraits.places[site]].wait;
    if (link.amount <= 0)
        return (struct trace){NOT_FOUND, NOT_FOUND};

    struct delay delay = {0};
    bool found = follow_chain(tracer, link, &delay);
    if (found && delay.waiter == link.waiter && delay.wait_site == site)
        blame_delay(tracer, &delay, link.amount);
    return (struct trace){tracer->chain[0].late,
                          found ? add_delay(delays, study, &delay) : NOT_FOUND};
}

static int longer_wait_first(const void *a, const void *b, void *sites)
{
    double first = ((const struct site *)sites)[*(const size_t *)a].wait;
    double second = ((const struct site *)sites)[*(const size_t *)b].wait;
    return (first < second) - (first > second);
}

struct delays delays_find(const struct study *study, bool every_job, size_t most_sites)
{
    bool few = study->process_count <= FEW_PROCESSES;
    struct tracer tracer = {
        .study = study, .blames.width = 3, .longest_chain = few ? LONGEST_CHAIN : 4};
    portraits_begin(&tracer.portraits, study, few ? 1024 : 4 * most_sites);

    struct delays delays = {.traces = allocate(study->sites.count, sizeof *delays.traces)};
    ARRAY(size_t) order = {0};
    for (size_t i = 0; i < study->sites.count; i++) {
        const struct site *site = &study->sites.items[i];
        delays.traces[i] = (struct trace){NOT_FOUND, NOT_FOUND};
        if ((every_job || site->job == study->job) && tracer.portraits.places[i] != NOT_FOUND &&
            site->wait > 1e-3 * study->efficiency.process_seconds)
            *ARRAY_APPEND(&order) = i;
    }
    if (order.count > 0)
        qsort_r(order.items, order.count, sizeof(size_t), longer_wait_first, study->sites.items);
    /* A trace reads two processes' rows. Where those are few, all sites can be traced. */
    size_t rows = study->calls->count + selection_rows(study->everyone, TABLE_samples)->count;
    size_t budget = most_sites + (few ? 500000 / (rows + 1) : 0);
    for (size_t i = 0; i < order.count && i < budget; i++)
        delays.traces[order.items[i]] = trace_site(&tracer, &delays, order.items[i]);
    free(order.items);
    portraits_end(&tracer.portraits);
    key_map_free(&tracer.blames);
    free(tracer.blamed.items);
    return delays;
}

void delays_free(struct delays *delays)
{
    for (size_t i = 0; i < delays->list.count; i++)
        free(delays->list.items[i].ranks.items);
    free(delays->list.items);
    free(delays->traces);
}
