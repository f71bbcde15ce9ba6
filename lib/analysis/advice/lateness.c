/* Sets a late process beside one that waits for it, to find the gap or call that makes it late. */
#include <math.h>

#include "analysis/advice/tracer.h"

static double *blame_for(struct tracer *tracer, size_t waiter, size_t late, size_t site)
{
    size_t index = key_map_add(&tracer->blames, KEY(waiter, late, site));
    return index < tracer->blamed.count ? &tracer->blamed.items[index]
                                        : ARRAY_APPEND(&tracer->blamed);
}

void blame_delay(struct tracer *tracer, const struct delay *delay, double seconds)
{
    *blame_for(tracer, delay->waiter, delay->late, delay->site) += seconds;
    *blame_for(tracer, delay->waiter, delay->late, NOT_FOUND) += seconds;
}

/* A process waits out a delay only once. Further down a chain, it is the same wait that is passed
 * on, so that does not count again. */
static double already_blamed(const struct tracer *tracer, const struct link *link, size_t site)
{
    if (link->row != tracer->chain[0].row || link->waiter != tracer->chain[0].waiter)
        return 0;
    size_t index = key_map_find(&tracer->blames, KEY(link->waiter, link->late, site));
    return index < tracer->blamed.count ? tracer->blamed.items[index] : 0;
}

bool happens_often_enough(const struct tracer *tracer, const struct stay *stay)
{
    const struct link *link = &tracer->chain[0];
    const struct rows *calls = tracer->study->calls;
    const struct calls_row *call = ROW(calls, calls, link->row);
    const struct site *site = &tracer->study->sites.items[model_of(tracer, link->row)->site];
    if (model_of(tracer, link->row)->kind == WAIT_POLLING)
        return 8 * stay->calls * calls->holders[link->row - 1] >= site->calls - site->empty_polls;
    return call->max_time == FORMAT_UNKNOWN || model_of(tracer, link->row)->kind == WAIT_FINALIZE ||
           stay->calls * known_seconds(call->max_time) >= link->amount / 2;
}

static double busy_time(struct tracer *tracer, size_t process)
{
    const struct stay *stays = portrait_of(&tracer->portraits, process);
    double seconds = 0;
    for (size_t place = 0; place < tracer->portraits.sites.count; place++)
        if (happens_often_enough(tracer, &stays[place]))
            seconds += stays[place].gap + stays[place].cost;
    return seconds;
}

bool is_busier(struct tracer *tracer, const struct link *link)
{
    double excess = busy_time(tracer, link->late) - busy_time(tracer, link->waiter);
    return excess - already_blamed(tracer, link, NOT_FOUND) >= enough(link);
}

static double waiting_in_all(struct tracer *tracer, size_t process)
{
    const struct stay *stays = portrait_of(&tracer->portraits, process);
    double seconds = 0;
    for (size_t place = 0; place < tracer->portraits.sites.count; place++)
        seconds += stays[place].wait;
    return seconds;
}

/* Ranks that make their calls in another order, such as Send and Recv against Recv and Send, have
 * the same work in different gaps. That shows in an excess which is more than the waiter ever
 * waits. Returns the waiter's seconds that match it. */
static double same_work_elsewhere(struct tracer *tracer, const struct link *link, double excess,
                                  double waiting)
{
    if (excess <= 1.2 * waiting)
        return 0;
    const struct stay *late = portrait_of(&tracer->portraits, link->late);
    const struct stay *waiter = portrait_of(&tracer->portraits, link->waiter);
    double match = 0;
    for (size_t place = 0; place < tracer->portraits.sites.count; place++) {
        double surplus = waiter[place].gap - late[place].gap;
        if (fabs(surplus - excess) < fabs(match - excess))
            match = surplus;
    }
    return excess > 2 * waiting || excess - match >= enough(link) ? match : 0;
}

/* How much of a stay a delay of this shape can account for. */
static double share_of(enum delay_shape shape, bool in_call, bool io, const struct stay *late,
                       const struct stay *waiter)
{
    if (shape == DELAY_EXCESS)
        return in_call ? late->cost - waiter->cost : late->gap - waiter->gap;
    if (in_call)
        return io ? late->cost : 0;
    return shape == DELAY_ROTATING ? varying_gap(late) : late->gap;
}

/* Looks for the place where the late process spent at least `least` seconds in the given way. */
static bool locate(struct tracer *tracer, const struct link *link, enum delay_shape shape,
                   double least, struct delay *delay)
{
    const struct study *study = tracer->study;
    const struct stay *late = portrait_of(&tracer->portraits, link->late);
    const struct stay *waiter = portrait_of(&tracer->portraits, link->waiter);
    double waiting = waiting_in_all(tracer, link->waiter);
    double best = 0;
    for (size_t place = 0; place < tracer->portraits.sites.count; place++) {
        size_t site = tracer->portraits.sites.items[place];
        if (!happens_often_enough(tracer, &late[place]))
            continue;
        bool io = call_is_io(study->sites.items[site].function);
        double blamed = shape == DELAY_EXCESS ? already_blamed(tracer, link, site) : 0;
        for (int in_call = 0; in_call <= 1; in_call++) {
            double amount = share_of(shape, in_call, io, &late[place], &waiter[place]);
            double matched = shape == DELAY_EXCESS && !in_call
                                 ? same_work_elsewhere(tracer, link, amount, waiting)
                                 : 0;
            amount -= matched;
            /* What comes just before the call in which the others wait is the first suspect. */
            bool adjacent = !in_call && site == model_of(tracer, link->row)->site;
            double score = (adjacent ? 4 : 1) * (amount - blamed);
            if (amount - blamed < least || score <= best)
                continue;
            best = score;
            *delay = (struct delay){
                .shape = shape,
                .site = site,
                .in_call = in_call,
                .amount = amount,
                .late = link->late,
                .waiter = link->waiter,
                .wait_kind = model_of(tracer, link->row)->kind,
                .wait_site = model_of(tracer, link->row)->site,
                .waiter_amount = in_call ? waiter[place].cost : waiter[place].gap + matched,
            };
        }
    }
    return best > 0;
}

bool locate_excess(struct tracer *tracer, const struct link *link, struct delay *delay)
{
    /* The excess of a busier process may be spread over several places. */
    double least = enough(link) / (is_busier(tracer, link) ? 4 : 1);
    return locate(tracer, link, DELAY_EXCESS, least, delay);
}

bool locate_without_excess(struct tracer *tracer, const struct link *link, bool circular,
                           struct delay *delay)
{
    const struct study *study = tracer->study;
    const struct site *site = &study->sites.items[model_of(tracer, tracer->chain[0].row)->site];
    if (site->wait <= site->noise)
        return false;
    bool pairwise = wait_is_for_peer(model_of(tracer, link->row)->kind);
    if (pairwise && !circular && locate(tracer, link, DELAY_IN_TURN, enough(link), delay))
        return true;
    bool repeated = known(ROW(study->calls, calls, link->row)->calls) >=
                    2.0 * study->calls->holders[link->row - 1];
    double each = enough(link) / communicator_size(study, link->row);
    if (repeated && locate(tracer, link, DELAY_ROTATING, each, delay))
        return true;
    /* Ranks that really work in turn wait for about as long as they work. */
    return pairwise && locate(tracer, link, DELAY_IN_TURN, enough(link), delay) &&
           delay->amount <= 2 * waiting_in_all(tracer, link->waiter);
}
