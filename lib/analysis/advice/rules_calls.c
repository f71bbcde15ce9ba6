/* Findings about MPI calls that cost too much by themselves. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/advice/findings.h"
#include "analysis/functions.h"

/* The sites of the studied job that show one habit. */
struct habit {
    size_t worst;
    size_t sites;
    double time;
};

typedef bool site_test(const struct advisor *advisor, size_t site);

static bool shows(const struct advisor *advisor, site_test *test, size_t i)
{
    const struct site *site = &advisor->study->sites.items[i];
    return site->job == advisor->study->job && site->calls > 0 && !advisor->explained[i] &&
           test(advisor, i);
}

/* A call that moves data says more about a habit than one that only completes it. */
static bool says_more(const struct site *site, const struct site *other)
{
    if ((site->payload > 0) != (other->payload > 0))
        return site->payload > 0;
    return site->time > other->time;
}

static struct habit sum_habit(const struct advisor *advisor, site_test *test)
{
    const struct site *sites = advisor->study->sites.items;
    struct habit habit = {0};
    for (size_t i = 0; i < advisor->study->sites.count; i++) {
        if (!shows(advisor, test, i))
            continue;
        if (habit.sites++ == 0 || says_more(&sites[i], &sites[habit.worst]))
            habit.worst = i;
        habit.time += sites[i].time;
    }
    return habit;
}

/* Whether a site's waiting goes back to the habit: to its cost, or to a rank that it holds up. */
static bool follows_from(const struct advisor *advisor, site_test *test, size_t site)
{
    size_t index = advisor->delays.traces[site].delay;
    if (index == NOT_FOUND || advisor->explained[site] || test(advisor, site))
        return false;
    const struct delay *delay = &advisor->delays.list.items[index];
    return ((delay->in_call || !delay->cause.exact) && test(advisor, delay->site)) ||
           (delay->wait_kind == WAIT_POLLING && test(advisor, delay->wait_site));
}

/* Returns how the sentence about a site's calls goes on, and may set the finding's advice. */
typedef const char *site_describer(const struct advisor *advisor, size_t site, const char **advice);

/* Reports the habit if its time, with the waiting that it causes elsewhere, is worth it. */
static void report_habit(struct advisor *advisor, site_test *test, site_describer *describe,
                         double largest_gain)
{
    const struct study *study = advisor->study;
    struct habit habit = sum_habit(advisor, test);
    double time = habit.time;
    for (size_t i = 0; habit.sites && i < study->sites.count; i++)
        if (follows_from(advisor, test, i))
            time += study->sites.items[i].wait;
    struct finding finding = {.gain = fmin(per_rank(advisor, time), largest_gain),
                              .job = study->job};
    if (!habit.sites || !worth_reporting(advisor, finding.gain))
        return;

    const struct site *worst = &study->sites.items[habit.worst];
    double *times = site_column(study, habit.worst, COLUMN_OF(calls, time));
    blame_largest(advisor, times, &finding);
    free(times);
    finding.frame = worst->frame;
    finding.message = SAY(
        advisor->table, "%s make%s %s calls of %s%s%s",
        say_ranks(advisor->table, study->profile, study->job, finding.ranks, finding.rank_count),
        finding.rank_count == 1 ? "s" : "", SAY_COUNT(worst->calls),
        say_call(advisor->table, study->profile, worst->function, worst->frame),
        describe(advisor, habit.worst, &finding.advice),
        habit.sites > 1 ? " Other call paths do the like." : "");
    report_finding(advisor, &finding);
    advisor->unclaimed += time - finding.gain * (double)study->efficiency.processes;
    for (size_t i = 0; i < study->sites.count; i++)
        advisor->explained[i] |= follows_from(advisor, test, i) || shows(advisor, test, i);
}

static bool polls_in_vain(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return site->empty_polls >= 100 && site->empty_polls >= 0.9 * site->calls;
}

static const char *describe_polling(const struct advisor *advisor, size_t site, const char **advice)
{
    (void)advice;
    const struct site *polls = &advisor->study->sites.items[site];
    double found = polls->calls - polls->empty_polls;
    const char *text = found > 0
                           ? SAY(advisor->table, ", and all but %s find nothing.", SAY_COUNT(found))
                           : ", and none finds anything.";
    size_t index = advisor->delays.traces[site].delay;
    if (index == NOT_FOUND ||
        advisor->delays.list.items[index].amount < per_rank(advisor, polls->time) / 2)
        return text;
    const struct delay *delay = &advisor->delays.list.items[index];
    return SAY(advisor->table, "%s %s %s late, with %s %s.", text,
               say_ranks(advisor->table, advisor->study->profile,
                         advisor->study->processes[delay->late].job, delay->ranks.items,
                         delay->ranks.count),
               delay->ranks.count == 1 ? "is" : "are", SAY_SECONDS(delay->amount),
               say_cause(advisor, delay));
}

void look_for_polling(struct advisor *advisor)
{
    report_habit(advisor, polls_in_vain, describe_polling, INFINITY);
}

/* Whether the site's time is that of a rank which is late because of its own work. */
static bool waits_for_work(const struct advisor *advisor, size_t site)
{
    size_t index = advisor->delays.traces[site].delay;
    return index != NOT_FOUND && advisor->delays.list.items[index].shape == DELAY_EXCESS &&
           !advisor->delays.list.items[index].in_call &&
           advisor->study->sites.items[site].wait > advisor->study->sites.items[site].noise;
}

/* Cheaper calls cannot make a run shorter than the work of its busiest rank. */
static double communication_loss(const struct advisor *advisor)
{
    return advisor->study->efficiency.elapsed - advisor->study->efficiency.max_useful;
}

static bool is_call(const struct site *site, const char *pattern)
{
    return fnmatch(pattern, site->function, FNM_EXTMATCH) == 0;
}

/* A call this short is all latency. */
static bool is_frequent_and_short(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return site->calls >= 1000 && site->time < 50e-6 * site->calls &&
           !waits_for_work(advisor, index);
}

/* The waits and locks that complete small messages count too. */
static bool is_small_message(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return is_frequent_and_short(advisor, index) && site->payload < 1024 * site->calls &&
           !call_is_io(site->function) &&
           (site->payload > 0 || site->kind == WAIT_LATE_SENDER ||
            site->kind == WAIT_LATE_RECEIVER || is_call(site, "MPI_Win_@(lock|unlock|flush)*"));
}

static const char *describe_small_messages(const struct advisor *advisor, size_t index,
                                           const char **advice)
{
    const struct site *site = &advisor->study->sites.items[index];
    if (strcmp(mpi_function_group(site->function), "collective") == 0)
        *advice = "Combine several values in one call on an array, or make the call only in some "
                  "steps. If each step needs it, the ranks have too little work: use fewer.";
    if (site->payload == 0)
        return ", so the cost is in their number.";
    return SAY(advisor->table, " with %s each, so the cost is in their number and not in the data.",
               SAY_BYTES(site->payload / site->calls));
}

void look_for_small_messages(struct advisor *advisor)
{
    report_habit(advisor, is_small_message, describe_small_messages, communication_loss(advisor));
}

static const char *describe_frequency(const struct advisor *advisor, size_t index,
                                      const char **advice)
{
    (void)advice;
    const struct site *site = &advisor->study->sites.items[index];
    return SAY(advisor->table, ", which take %s each.", SAY_SECONDS(site->time / site->calls));
}

static bool is_frequent_barrier(const struct advisor *advisor, size_t index)
{
    return advisor->study->sites.items[index].kind == WAIT_BARRIER &&
           is_frequent_and_short(advisor, index);
}

void look_for_many_barriers(struct advisor *advisor)
{
    report_habit(advisor, is_frequent_barrier, describe_frequency, communication_loss(advisor));
}

static bool is_repeated_setup(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    size_t delay = advisor->delays.traces[index].delay;
    bool waits = delay != NOT_FOUND && !advisor->delays.list.items[delay].in_call &&
                 site->wait > site->noise;
    return per_rank(advisor, site->calls) >= 100 && !waits &&
           is_call(site,
                   "MPI_@(Comm_@(dup|split|create)?(_type|_group)|Cart_@(create|sub)|"
                   "Type_@(commit|create_*|vector|indexed|contiguous)|Win_@(create|allocate)*|"
                   "@(Comm|Type|Win)_free)");
}

void look_for_repeated_setup(struct advisor *advisor)
{
    report_habit(advisor, is_repeated_setup, describe_frequency, communication_loss(advisor));
}

static bool is_small_io(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return call_is_io(site->function) && site->payload > 0 && site->calls >= 100 &&
           site->payload < 16384 * site->calls && !waits_for_work(advisor, index);
}

static const char *describe_small_io(const struct advisor *advisor, size_t index,
                                     const char **advice)
{
    (void)advice;
    const struct site *site = &advisor->study->sites.items[index];
    return SAY(advisor->table, " with %s each, at only %s.", SAY_BYTES(site->payload / site->calls),
               text_quantity(site->payload / site->time, UNIT_RATE).text);
}

void look_for_small_io(struct advisor *advisor)
{
    report_habit(advisor, is_small_io, describe_small_io, INFINITY);
}
