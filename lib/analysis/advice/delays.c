/* Follows each wait from the rank that waits longest to the rank that it waits for, and on through
 * that rank's own waits, until it reaches one that is late because it was busy. */
#include "analysis/advice/delays.h"

#include <math.h>
#include <string.h>

#include "analysis/advice/portrait.h"
#include "analysis/functions.h"

enum {
    /* Up to this many processes, reading one's details costs next to nothing. */
    FEW_PROCESSES = 512,
    LONGEST_CHAIN = 64,
};

/* One step of a chain: `waiter` waits `amount` seconds for `late`. */
struct link {
    size_t waiter;
    size_t late;
    size_t row;
    double amount;
};

struct tracer {
    const struct study *study;
    struct portraits portraits;
    size_t longest_chain;
    struct link chain[LONGEST_CHAIN];
    size_t length;
    struct key_map blames; /* waiter, late process, and a site or NOT_FOUND for all */
    ARRAY(double) blamed;  /* seconds of waiting that have been put down to it */
};

static const struct call_model *model_of(const struct tracer *tracer, size_t row)
{
    return &tracer->study->models[row - 1];
}

/* For NOT_FOUND, at any site. */
static bool has_waited(const struct tracer *tracer, size_t process, size_t site)
{
    for (size_t i = 0; i < tracer->length; i++)
        if (tracer->chain[i].waiter == process &&
            (site == NOT_FOUND || model_of(tracer, tracer->chain[i].row)->site == site))
            return true;
    return false;
}

static double communicator_size(const struct study *study, size_t row)
{
    uint64_t communicator = ROW(study->calls, calls, row)->communicator;
    const struct rows *all = profile_rows(study->profile, TABLE_communicators);
    if (communicator && ROW(all, communicators, communicator)->size != FORMAT_UNKNOWN)
        return known(ROW(all, communicators, communicator)->size);
    const struct job *jobs = profile_jobs(study->profile, &(size_t){0});
    return (double)jobs[study->calls->jobs[row - 1]].size;
}

/* ---- Whom a process waits for ---- */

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
    const struct job *job =
        profile_jobs(study->profile, &(size_t){0}) + study->processes[of_same_job_as].job;
    size_t busiest = of_same_job_as;
    for (size_t p = job->first_process; p < job->first_process + job->size; p++)
        if (useful_time(study, p) > useful_time(study, busiest))
            busiest = p;
    return busiest;
}

/* ---- Why that process is late ---- */

static double *blame_for(struct tracer *tracer, size_t waiter, size_t late, size_t site)
{
    size_t index = key_map_add(&tracer->blames, KEY(waiter, late, site));
    return index < tracer->blamed.count ? &tracer->blamed.items[index]
                                        : ARRAY_APPEND(&tracer->blamed);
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

/* What happens only a few times cannot explain many short waits: it belongs to another phase. */
static bool happens_often_enough(const struct tracer *tracer, const struct stay *stay)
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

/* What a reason must account for. It is under half, so that of two equal reasons one counts. */
static double enough(const struct link *link)
{
    return 0.4 * link->amount;
}

static bool is_busier(struct tracer *tracer, const struct link *link)
{
    double excess = busy_time(tracer, link->late) - busy_time(tracer, link->waiter);
    return excess - already_blamed(tracer, link, NOT_FOUND) >= enough(link);
}

/* Everyone leaves a collective of the whole job together, so waiting in it makes nobody late. */
static bool passes_lateness_on(const struct tracer *tracer, size_t row)
{
    const struct study *study = tracer->study;
    enum wait_kind kind = model_of(tracer, row)->kind;
    if (kind != WAIT_BARRIER && kind != WAIT_COLLECTIVE && kind != WAIT_FINALIZE)
        return true;
    const struct job *jobs = profile_jobs(study->profile, &(size_t){0});
    return communicator_size(study, row) < (double)jobs[study->calls->jobs[row - 1]].size;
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

static bool locate_excess(struct tracer *tracer, const struct link *link, struct delay *delay)
{
    /* The excess of a busier process may be spread over several places. */
    double least = enough(link) / (is_busier(tracer, link) ? 4 : 1);
    return locate(tracer, link, DELAY_EXCESS, least, delay);
}

/* For a late process that is no busier than the waiter. Any program has gaps, and they vary, so
 * this evidence is weak: it counts only where the calls are clearly longer than their transfer. */
static bool locate_without_excess(struct tracer *tracer, const struct link *link, bool circular,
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

static bool follow_chain(struct tracer *tracer, struct link link, struct delay *delay)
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

/* ---- All sites ---- */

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
    if (index == NOT_FOUND) {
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
    if (found && delay.waiter == link.waiter && delay.wait_site == site) {
        *blame_for(tracer, delay.waiter, delay.late, delay.site) += link.amount;
        *blame_for(tracer, delay.waiter, delay.late, NOT_FOUND) += link.amount;
    }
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
