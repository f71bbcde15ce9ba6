/* Follows a wait from the rank that waits to the rank that it waits for, and on through that rank's
 * own waits, until it reaches one that is late because it was busy. */
#include <math.h>

#include "analysis/advice/tracer.h"

/* For NOT_FOUND, at any site. */
static bool has_waited(const struct tracer *tracer, size_t process, size_t site)
{
    for (size_t i = 0; i < tracer->length; i++)
        if (tracer->chain[i].waiter == process &&
            (site == NOT_FOUND || model_of(tracer, tracer->chain[i].row)->site == site))
            return true;
    return false;
}

/* A Waitall gives its time to all its peers, so the busiest of them is taken for the late one. */
static size_t late_partner(const struct tracer *tracer, const struct link *link)
{
    const struct study *study = tracer->study;
    partner_list partners = partners_of(study, link->waiter, model_of(tracer, link->row)->site);
    double longest = 0;
    for (size_t i = 0; i < partners.count; i++)
        longest = fmax(longest, partners.items[i].time);

    size_t late = NOT_FOUND;
    double best = -INFINITY;
    for (size_t i = 0; i < partners.count; i++) {
        const struct partner *partner = &partners.items[i];
        /* Most sends complete without the receiver, so a sender is the likelier culprit. */
        double score = useful_time(study, partner->process) +
                       (partner->direction == PEER_AWAITED_SENDER ? link->amount / 2 : 0) -
                       (has_waited(tracer, partner->process, NOT_FOUND) ? link->amount : 0);
        if (partner->time >= longest / 2 && score > best) {
            best = score;
            late = partner->process;
        }
    }
    free(partners.items);
    return late;
}

/* Each member's time in a collective; unknown for the other processes. A member that makes the
 * call by another path has 0. */
static uint64_t *member_times(const struct study *study, size_t row)
{
    const struct calls_row *call = ROW(study->calls, calls, row);
    bool all_here = study->calls->holders[row - 1] >= communicator_size(study, row);
    ARRAY(struct member) members = {0};
    for (uint32_t n = 1; n <= study->calls->count; n++) {
        const struct calls_row *other = ROW(study->calls, calls, n);
        if (n == row ||
            (!all_here && other->function == call->function &&
             other->communicator == call->communicator &&
             (call->communicator || study->calls->jobs[n - 1] == study->calls->jobs[row - 1])))
            *ARRAY_APPEND(&members) = (struct member){n, n != row};
    }
    uint64_t *times =
        selection_values(study->everyone, GROUPING(calls, COLUMN_OF(calls, time), members.items,
                                                   members.count, all_here ? 1 : 2));
    for (size_t p = 0; !all_here && p < study->process_count; p++)
        if (times[p] == FORMAT_UNKNOWN && times[study->process_count + p] != FORMAT_UNKNOWN)
            times[p] = 0;
    free(members.items);
    return times;
}

/* The last to arrive waits least. In a rooted collective many do not wait: the busiest is late. */
static size_t late_member(const struct study *study, const struct link *link)
{
    uint64_t *times = member_times(study, link->row);
    uint64_t least = FORMAT_UNKNOWN;
    for (size_t p = 0; p < study->process_count; p++)
        if (p != link->waiter && times[p] < least)
            least = times[p];

    size_t late = NOT_FOUND;
    double limit = known_seconds(least) + link->amount / 4;
    for (size_t p = 0; p < study->process_count; p++)
        if (p != link->waiter && times[p] != FORMAT_UNKNOWN && known_seconds(times[p]) <= limit &&
            (late == NOT_FOUND || useful_time(study, p) > useful_time(study, late)))
            late = p;
    free(times);
    return late;
}

static size_t busiest_process(const struct study *study, size_t of_same_job_as)
{
    const struct job *job = study->jobs + study->processes[of_same_job_as].job;
    size_t busiest = of_same_job_as;
    for (size_t p = job->first_process; p < job->first_process + job->size; p++)
        if (useful_time(study, p) > useful_time(study, busiest))
            busiest = p;
    return busiest;
}

/* Everyone leaves a collective of the whole job together, so waiting in it makes nobody late. */
static bool passes_lateness_on(const struct tracer *tracer, size_t row)
{
    const struct study *study = tracer->study;
    enum wait_kind kind = model_of(tracer, row)->kind;
    if (kind != WAIT_BARRIER && kind != WAIT_COLLECTIVE && kind != WAIT_FINALIZE)
        return true;
    return communicator_size(study, row) < (double)study->jobs[study->calls->jobs[row - 1]].size;
}

/* Returns whether the late process is late because it waited itself. If so, `next` is its longest
 * wait that is not yet in the chain, or has row 0. */
static bool waited_itself(struct tracer *tracer, const struct link *link, struct link *next)
{
    const struct stay *stays = portrait_of(&tracer->portraits, link->late);
    double total = 0;
    *next = (struct link){.waiter = link->late};
    for (size_t place = 0; place < tracer->portraits.sites.count; place++) {
        const struct stay *stay = &stays[place];
        if (stay->wait <= 0 || !passes_lateness_on(tracer, stay->row) ||
            !happens_often_enough(tracer, stay))
            continue;
        total += stay->wait;
        if (stay->wait > fmax(next->amount, link->amount / 8) &&
            !has_waited(tracer, link->late, tracer->portraits.sites.items[place])) {
            next->row = stay->row;
            next->amount = stay->wait;
        }
    }
    next->amount = fmin(total, link->amount);
    return total >= enough(link);
}

/* The chain has closed on itself or was lost, as in a halo exchange where nearly all ranks wait. */
static bool locate_without_end(struct tracer *tracer, struct delay *delay)
{
    struct link link = tracer->chain[0];
    link.late = busiest_process(tracer->study, link.waiter);
    if (is_busier(tracer, &link))
        return locate_excess(tracer, &link, delay);

    link = tracer->chain[0];
    if (link.late == NOT_FOUND)
        return false;
    if (!locate_excess(tracer, &link, delay) && !locate_without_excess(tracer, &link, true, delay))
        return false;
    delay->circular = true;
    return true;
}

bool follow_chain(struct tracer *tracer, struct link link, struct delay *delay)
{
    for (tracer->length = 0; link.row && tracer->length < tracer->longest_chain;) {
        link.late = wait_is_for_peer(model_of(tracer, link.row)->kind)
                        ? late_partner(tracer, &link)
                        : late_member(tracer->study, &link);
        tracer->chain[tracer->length++] = link;
        if (link.late == NOT_FOUND)
            break;
        struct link next;
        if (is_busier(tracer, &link) || !waited_itself(tracer, &link, &next))
            return locate_excess(tracer, &link, delay) ||
                   locate_without_excess(tracer, &link, false, delay);
        link = next;
    }
    return locate_without_end(tracer, delay);
}
