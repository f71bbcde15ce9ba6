/* Findings about ranks that make others wait. Delays that have one cure become one finding. */
#include <math.h>
#include <string.h>

#include "analysis/advice/findings.h"
#include "analysis/compute/common.h"

/* One or more delays, with the waiting that they cause. */
struct problem {
    const char *kind;
    const struct delay *delay; /* the one that causes the most */
    const struct delay *second;
    const struct site *site; /* where most of it is waited for, if that is known */
    double wait;
    double amount; /* of the delays together */
};

/* Whether the late ranks are all those of a few hosts, and slower at everything alike. */
static bool fills_whole_hosts(const struct study *study, const struct delay *delay)
{
    const struct job *job = study->jobs + study->processes[delay->late].job;
    const struct process *processes = study->processes + job->first_process;
    struct key_map hosts = {.width = 1};
    for (size_t i = 0; i < delay->ranks.count; i++)
        key_map_add(&hosts, KEY(processes[delay->ranks.items[i]].row->host));
    size_t residents = 0;
    for (size_t rank = 0; rank < job->size; rank++)
        residents += processes[rank].row &&
                     key_map_find(&hosts, KEY(processes[rank].row->host)) != NOT_FOUND;
    bool whole = residents == delay->ranks.count && residents >= 2 * hosts.count &&
                 2 * residents <= job->size - job->missing;
    key_map_free(&hosts);

    double slowdown = useful_time(study, delay->late) / useful_time(study, delay->waiter);
    return whole &&
           (!delay->cause.exact || delay->cause.late < 1.25 * slowdown * delay->cause.waiter);
}

static bool sleeps_between_polls(const struct study *study, const struct delay *delay)
{
    if (delay->site == NOT_FOUND || delay->in_call || (delay->cause.exact && !delay->cause.asleep))
        return false;
    const struct site *site = &study->sites.items[delay->site];
    return site->empty_polls >= site->calls / 2 && site->empty_polls > 0;
}

static const char *kind_of(const struct study *study, const struct delay *delay)
{
    bool alone = delay->ranks.count == 1;
    if (sleeps_between_polls(study, delay))
        return "polling";
    if (delay->cause.io && (delay->shape != DELAY_EXCESS || alone))
        return "serial_io";
    if (delay->wait_kind == WAIT_LATE_BROADCAST && alone &&
        (delay->cause.exact ? delay->cause.waiter < delay->cause.late / 100
                            : !work_is_shared(delay)))
        return "serial_section";
    if (work_is_shared(delay))
        return delay->shape == DELAY_EXCESS && fills_whole_hosts(study, delay) ? "slow_node"
                                                                               : "load_imbalance";
    if (wait_is_for_peer(delay->wait_kind) && alone &&
        serves_many(study, delay->late, delay->waiter))
        return "rank_bottleneck";
    if (wait_is_for_peer(delay->wait_kind))
        return delay->wait_kind == WAIT_LATE_RECEIVER ? "late_receiver" : "late_sender";
    return "load_imbalance";
}

static bool have_one_cure(const struct study *study, const struct delay *a, const struct delay *b)
{
    if (a->shape == DELAY_ROTATING || b->shape == DELAY_ROTATING)
        return a->shape == b->shape;
    if (a->circular && b->circular && !work_is_shared(a))
        return true;
    if (a->cause.exact && a->cause.frame == b->cause.frame)
        return true;
    return delay_has_rank(study, a, b->late) && delay_has_rank(study, b, a->late);
}

/* The waiting that a delay causes in the studied job, and the site with the most of it. */
static double waiting_caused(const struct advisor *advisor, size_t delay, const struct site **worst)
{
    double wait = 0;
    for (size_t i = 0; i < advisor->study->sites.count; i++) {
        const struct site *site = &advisor->study->sites.items[i];
        if (advisor->delays.traces[i].delay != delay || advisor->explained[i])
            continue;
        wait += site->wait;
        if (!*worst || site->wait > (*worst)->wait)
            *worst = site;
    }
    return wait;
}

static int longer_wait_first(const void *a, const void *b)
{
    double first = ((const struct problem *)a)->wait;
    double second = ((const struct problem *)b)->wait;
    return (first < second) - (first > second);
}

/* Waiting that is spread thinly over many call paths is not traced, and an imported profile has
 * nothing to trace. So what the known delays leave of the ranks' unequal totals is one more. */
static struct problem remaining_imbalance(struct advisor *advisor, const struct problem *problems)
{
    const struct study *study = advisor->study;
    const struct efficiency *efficiency = &study->efficiency;
    struct problem problem = {.wait = (efficiency->max_useful - efficiency->mean_useful) *
                                      (double)efficiency->processes};
    for (size_t i = 0; i < advisor->delays.list.count; i++)
        problem.wait -= problems[i].wait;
    for (size_t i = 0; i < study->sites.count; i++) {
        const struct site *site = &study->sites.items[i];
        /* A rank is not idle while it reads, writes or does what another finding is about. */
        if (site->job == study->job && (advisor->explained[i] || call_is_io(site->function)))
            problem.wait -= site->time;
        else if (site->job == study->job && site->time > (problem.site ? problem.site->time : 0) &&
                 (site->kind == WAIT_FINALIZE ? site->wait > site->time / 2
                                              : !call_starts_or_ends_mpi(site->function)))
            problem.site = site;
    }
    problem.wait = fmax(problem.wait, advisor->unclaimed);
    struct delay delay;
    if (!(problem.wait > efficiency->process_seconds / 100) || !find_overall_excess(study, &delay))
        return (struct problem){0};
    delay.cause = find_cause(study, &delay);
    advisor->overall_excess = delay;
    problem.delay = &advisor->overall_excess;
    return problem;
}

static void gather_problems(struct advisor *advisor)
{
    const struct study *study = advisor->study;
    struct problem *problems = allocate(advisor->delays.list.count + 1, sizeof *problems);
    for (size_t i = 0; i < advisor->delays.list.count; i++) {
        problems[i].delay = &advisor->delays.list.items[i];
        problems[i].wait = waiting_caused(advisor, i, &problems[i].site);
    }
    problems[advisor->delays.list.count] = remaining_imbalance(advisor, problems);
    qsort(problems, advisor->delays.list.count + 1, sizeof *problems, longer_wait_first);

    size_t count = 0;
    for (size_t i = 0; i <= advisor->delays.list.count && problems[i].wait > 0; i++) {
        struct problem *first = problems;
        while (first < problems + count && !have_one_cure(study, first->delay, problems[i].delay))
            first++;
        if (first == problems + count) {
            *first = problems[i];
            first->kind = kind_of(study, first->delay);
            first->amount = first->delay->amount;
            if (wait_is_for_peer(first->delay->wait_kind) && !work_is_shared(first->delay))
                first->site = &study->sites.items[first->delay->wait_site];
            count++;
            continue;
        }
        if (!first->second && problems[i].wait > first->wait / 4 &&
            problems[i].delay->cause.exact &&
            problems[i].delay->cause.frame != first->delay->cause.frame)
            first->second = problems[i].delay;
        first->wait += problems[i].wait;
        first->amount += problems[i].delay->amount;
    }
    advisor->problems = problems;
    advisor->problem_count = count;
}

const char *say_cause(const struct advisor *advisor, const struct delay *delay)
{
    struct profile *profile = advisor->study->profile;
    if (delay->cause.caller)
        return SAY(advisor->table, "in %s under %s",
                   say_place(advisor->table, profile, delay->cause.frame),
                   say_place(advisor->table, profile, delay->cause.caller));
    if (delay->cause.exact && !delay->in_call)
        return SAY(advisor->table, "in %s", say_place(advisor->table, profile, delay->cause.frame));
    if (delay->site == NOT_FOUND)
        return "outside MPI";
    const struct site *site = &advisor->study->sites.items[delay->site];
    return SAY(advisor->table, "%s %s", delay->in_call ? "in" : "before",
               say_call(advisor->table, profile, site->function, site->frame));
}

static const char *say_waiter(struct table *table, const struct study *study,
                              const struct delay *delay)
{
    const struct process *waiter = &study->processes[delay->waiter];
    if (waiter->job == study->processes[delay->late].job)
        return SAY(table, "rank %u", waiter->rank);
    return SAY(table, "rank %u of job %u", waiter->rank, waiter->job);
}

static const char *say_delay(const struct advisor *advisor, const struct problem *problem)
{
    const struct study *study = advisor->study;
    const struct delay *delay = problem->delay;
    struct table *table = advisor->table;
    const char *who = say_ranks(table, study->profile, study->processes[delay->late].job,
                                delay->ranks.items, delay->ranks.count);
    bool one = delay->ranks.count == 1;
    const char *where = say_cause(advisor, delay);
    if (delay->cause.rival)
        where = SAY(table, "%s or %s", where, say_place(table, study->profile, delay->cause.rival));
    if (problem->second)
        where = SAY(table, "%s, and further time %s", where, say_cause(advisor, problem->second));

    if (delay->shape == DELAY_ROTATING)
        return SAY(table, "%s %s late in some steps and not in others, probably %s", who,
                   one ? "is" : "are", where);
    if (delay->shape == DELAY_IN_TURN || delay->cause.common)
        return SAY(table, "%s first spend%s %s %s", who, one ? "s" : "", SAY_SECONDS(delay->amount),
                   where);
    if (strcmp(problem->kind, "slow_node") == 0)
        return SAY(table,
                   "%s fill whole nodes, such as %s, and take %.1f times as long as the others %s",
                   who, profile_text(study->profile, study->processes[delay->late].row->host),
                   useful_time(study, delay->late) / useful_time(study, delay->waiter), where);
    return SAY(table, "%s spend%s %s%s more than %s%s %s", who, one ? "s" : "", one ? "" : "up to ",
               SAY_SECONDS(delay->amount), say_waiter(table, study, delay),
               delay->cause.partial ? ", most of all" : "", where);
}

static const char *say_waiters(const struct study *study, const struct delay *delay)
{
    if (delay->ranks.count >= study->process_count)
        return "they wait for each other";
    if (delay->shape == DELAY_IN_TURN && delay->ranks.count > 1)
        return "the next rank waits";
    return study->process_count - delay->ranks.count == 1 ? "the other waits" : "the others wait";
}

/* Sharing work out evenly saves the mean waiting. Where the delay is no work and can simply go, all
 * that the others wait is saved. */
static double gain_of(const struct study *study, const struct problem *problem)
{
    double sharers = (double)study->efficiency.processes;
    double late = (double)problem->delay->ranks.count;
    bool needless =
        strcmp(problem->kind, "slow_node") == 0 || strcmp(problem->kind, "polling") == 0;
    if (study->processes[problem->delay->late].job != study->job)
        sharers += late;
    else if (needless && sharers > late)
        sharers -= late;
    double gain = problem->wait / sharers;
    /* A controller is meant to wait while all its workers are busy. */
    if (problem->delay->of_workers && !needless)
        return fmin(gain, problem->delay->above_workers);
    if (needless || problem->delay->shape != DELAY_EXCESS)
        return gain;
    if (wait_is_for_peer(problem->delay->wait_kind) && !work_is_shared(problem->delay))
        return fmin(gain, problem->amount * late);
    /* Waiting that the extra work cannot account for has another cause, such as a lack of cores. */
    double excess = fmax(problem->amount * (1 - late / sharers),
                         study->efficiency.max_useful - study->efficiency.mean_useful);
    return fmin(gain, excess);
}

/* Other processes and the tracing of memory accesses both slow ranks down, each at other moments.
 * Only a steady excess that they cannot account for is then the program's. */
static bool may_be_disturbance(const struct advisor *advisor, const struct delay *delay)
{
    const struct study *study = advisor->study;
    double share = advisor->starved + (recorder_note(study->everyone, "memory-access") ? 0.25 : 0);
    return share > 0 && (delay->shape != DELAY_EXCESS ||
                         delay->amount < 1.2 * share * useful_time(study, delay->late));
}

/* NULL where the rule's own advice fits. */
static const char *special_advice(const struct problem *problem)
{
    if (strcmp(problem->kind, "late_sender") == 0 && problem->delay->shape == DELAY_IN_TURN)
        return "The ranks work one after the other. Send before this work, or, if the message "
               "needs it, pass on smaller pieces so that the next rank can start sooner.";
    if (strcmp(problem->kind, "load_imbalance") != 0)
        return NULL;
    if (problem->delay->of_workers)
        return "Hand out the longest tasks first, or cut them into smaller ones.";
    if (problem->delay->shape == DELAY_ROTATING)
        return "Balance each step and not only the total, or synchronise less often. If the work "
               "is equal in every step, check that each rank has a core to itself.";
    return NULL;
}

void look_for_delays(struct advisor *advisor)
{
    const struct study *study = advisor->study;
    if (!advisor->problems)
        gather_problems(advisor);
    for (size_t i = 0; i < advisor->problem_count; i++) {
        const struct problem *problem = &advisor->problems[i];
        const struct delay *delay = problem->delay;
        if (strcmp(problem->kind, advisor->rule->kind) != 0)
            continue;
        double gain = fmin(gain_of(study, problem), gain_that_cores_allow(advisor));
        /* Every machine's noise makes some rank late in each step. */
        double doubt = delay->shape == DELAY_ROTATING ? 2 : 1;
        if (!worth_reporting(advisor, gain / doubt) || may_be_disturbance(advisor, delay))
            continue;
        const char *message =
            SAY(advisor->table, "%s; %s in %s.%s", say_delay(advisor, problem),
                say_waiters(study, delay),
                problem->site ? say_call(advisor->table, study->profile, problem->site->function,
                                         problem->site->frame)
                              : "MPI",
                delay->cause.exact || delay->site == NOT_FOUND
                    ? ""
                    : " No sample fell into that time: if it is a sleep or file I/O, "
                      "--collect locks names the line.");
        report_finding(advisor, &(struct finding){.gain = gain,
                                                  .frame = delay->cause.frame,
                                                  .job = study->processes[delay->late].job,
                                                  .ranks = delay->ranks.items,
                                                  .rank_count = delay->ranks.count,
                                                  .message = message,
                                                  .advice = special_advice(problem)});
    }
}
