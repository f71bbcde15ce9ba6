/* Findings about MPI calls that cost too much by themselves, and about the time before MPI starts.
 */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/advice/findings.h"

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

static struct habit sum_habit(const struct advisor *advisor, site_test *test)
{
    const struct site *sites = advisor->study->sites.items;
    struct habit habit = {0};
    for (size_t i = 0; i < advisor->study->sites.count; i++) {
        if (!shows(advisor, test, i))
            continue;
        if (habit.sites++ == 0 || sites[i].time > sites[habit.worst].time)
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

/* Reports the habit if its time, with the waiting that it causes elsewhere, is worth it. */
static void report_habit(struct advisor *advisor, site_test *test,
                         const char *(*describe)(const struct advisor *, size_t site))
{
    const struct study *study = advisor->study;
    struct habit habit = sum_habit(advisor, test);
    double time = habit.time;
    for (size_t i = 0; habit.sites && i < study->sites.count; i++)
        if (follows_from(advisor, test, i))
            time += study->sites.items[i].wait;
    struct finding finding = {.gain = per_rank(advisor, time), .job = study->job};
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
        describe(advisor, habit.worst), habit.sites > 1 ? " Other call paths do the like." : "");
    report_finding(advisor, &finding);
    for (size_t i = 0; i < study->sites.count; i++)
        advisor->explained[i] |= follows_from(advisor, test, i) || shows(advisor, test, i);
}

static bool polls_in_vain(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return site->empty_polls >= 100 && site->empty_polls >= 0.9 * site->calls;
}

static const char *describe_polling(const struct advisor *advisor, size_t site)
{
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
    report_habit(advisor, polls_in_vain, describe_polling);
}

/* Whether the site's time is that of a rank which is late because of its own work. */
static bool waits_for_work(const struct advisor *advisor, size_t site)
{
    size_t index = advisor->delays.traces[site].delay;
    return index != NOT_FOUND && advisor->delays.list.items[index].shape == DELAY_EXCESS &&
           !advisor->delays.list.items[index].in_call &&
           advisor->study->sites.items[site].wait > advisor->study->sites.items[site].noise;
}

/* A call this short is all latency. The waits that complete small messages count too. */
static bool is_small_message(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    bool communicates =
        site->payload > 0 || site->kind == WAIT_LATE_SENDER || site->kind == WAIT_LATE_RECEIVER;
    return communicates && !call_is_io(site->function) && site->calls >= 1000 &&
           site->payload < 1024 * site->calls && site->time < 50e-6 * site->calls &&
           !waits_for_work(advisor, index);
}

static const char *describe_small_messages(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return SAY(advisor->table, " with %s each, so the cost is in their number and not in the data.",
               SAY_BYTES(site->payload / site->calls));
}

void look_for_small_messages(struct advisor *advisor)
{
    report_habit(advisor, is_small_message, describe_small_messages);
}

static bool is_small_io(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return call_is_io(site->function) && site->payload > 0 && site->calls >= 100 &&
           site->payload < 16384 * site->calls && !waits_for_work(advisor, index);
}

static const char *describe_small_io(const struct advisor *advisor, size_t index)
{
    const struct site *site = &advisor->study->sites.items[index];
    return SAY(advisor->table, " with %s each, at only %s.", SAY_BYTES(site->payload / site->calls),
               text_quantity(site->payload / site->time, UNIT_RATE).text);
}

void look_for_small_io(struct advisor *advisor)
{
    report_habit(advisor, is_small_io, describe_small_io);
}

static uint64_t frame_of_init(const struct study *study)
{
    for (size_t i = 0; i < study->sites.count; i++) {
        const struct site *site = &study->sites.items[i];
        if (site->job == study->job && fnmatch("MPI_Init*", site->function, 0) == 0 &&
            call_starts_or_ends_mpi(site->function))
            return site->frame;
    }
    return 0;
}

/* MPI_Init ends on all ranks together, so the shortest one is the cost of MPI's own start. */
void look_for_slow_startup(struct advisor *advisor)
{
    const struct study *study = advisor->study;
    if (study->region)
        return;
    double *before = allocate(study->process_count, sizeof *before);
    double longest_before = 0;
    double shortest_init = INFINITY;
    for (size_t i = 0; i < study->chosen->count; i++) {
        const struct process *process = &study->processes[study->chosen->processes[i]];
        const struct process_row *row = process->row;
        if (process->job != study->job || !row || row->init_ended == FORMAT_UNKNOWN ||
            row->init_began > row->init_ended)
            continue;
        before[study->chosen->processes[i]] = known_seconds(row->init_began);
        longest_before = fmax(longest_before, known_seconds(row->init_began));
        shortest_init = fmin(shortest_init, known_seconds(row->init_ended - row->init_began));
    }

    /* A sound MPI may take a second or two to start. */
    bool program = longest_before > shortest_init || shortest_init < 3;
    struct finding finding = {.gain = program ? longest_before : shortest_init,
                              .job = study->job,
                              .frame = frame_of_init(study)};
    if (isfinite(shortest_init) && worth_reporting(advisor, finding.gain)) {
        const char *init = say_call(advisor->table, study->profile, "MPI_Init", finding.frame);
        if (program)
            blame_largest(advisor, before, &finding);
        finding.message =
            program
                ? SAY(advisor->table,
                      "%s take%s up to %s to reach %s. This time comes on top of the elapsed time.",
                      say_ranks(advisor->table, study->profile, study->job, finding.ranks,
                                finding.rank_count),
                      finding.rank_count == 1 ? "s" : "", SAY_SECONDS(longest_before), init)
                : SAY(advisor->table,
                      "%s takes at least %s on every rank. This time comes on top of the elapsed "
                      "time.",
                      init, SAY_SECONDS(shortest_init));
        finding.before_start = true;
        report_finding(advisor, &finding);
    }
    free(before);
}
