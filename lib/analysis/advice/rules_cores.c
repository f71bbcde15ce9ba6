/* Findings about threads that have no core to run on. */
#include <math.h>

#include "analysis/advice/findings.h"

/* What sharing `cores` costs a group of ranks. Ranks that mostly sleep lose nothing by it. */
static double time_lost_sharing(const struct study *study, struct cell ranks, double threads,
                                double cores)
{
    const struct job *job = study->jobs + study->job;
    bool *chosen = allocate(study->process_count, sizeof *chosen);
    for (size_t i = 0; i < ranks.length && ranks.ranks[i] < job->size; i++)
        chosen[job->first_process + ranks.ranks[i]] = true;
    struct selection *group = selection_of(study->profile, chosen);
    free(chosen);

    const struct rows *samples = selection_rows(study->everyone, TABLE_samples);
    ARRAY(struct member) members = {0};
    for (uint32_t n = 1; n <= samples->count; n++)
        if (ROW(samples, samples, n)->activity == ACTIVITY_WORK)
            *ARRAY_APPEND(&members) = (struct member){n, 0};
    struct spread *work = selection_spreads(
        group, GROUPING(samples, COLUMN_OF(samples, cpu_time), members.items, members.count, 1));

    /* With a core for each thread, the work would take as long as the busiest rank's. */
    double alone = known_seconds(work->max) / fmax(1, threads / (double)ranks.length);
    double queued = known_seconds(work->sum) / cores;
    double stretched =
        work->holders ? fmin(useful_time(study, work->max_process), alone * threads / cores) : 0;
    free(work);
    free(members.items);
    selection_free(group);
    return fmin(fmax(queued, stretched), study->efficiency.elapsed) - alone;
}

/* Ranks that take turns on a core wait for each other without any being slower. */
static double claim_waits_for_cores(struct advisor *advisor, bool claim)
{
    double wait = 0;
    for (size_t i = 0; i < advisor->study->sites.count; i++) {
        const struct site *site = &advisor->study->sites.items[i];
        size_t delay = advisor->delays.traces[i].delay;
        if (site->job != advisor->study->job || site->kind == WAIT_FINALIZE ||
            (delay != NOT_FOUND && advisor->delays.list.items[delay].shape == DELAY_EXCESS))
            continue;
        wait += delay == NOT_FOUND ? fmax(0, site->wait - site->noise) : 0;
        advisor->explained[i] |= claim && site->wait > site->noise;
    }
    return per_rank(advisor, wait);
}

bool is_crowded(struct advisor *advisor)
{
    struct table *groups = consult(advisor, "binding");
    for (size_t row = 0; groups && row < groups->row_count; row++)
        if (number_at(groups, row, "oversubscribed") == 1)
            return true;
    return false;
}

void look_for_oversubscription(struct advisor *advisor)
{
    const struct study *study = advisor->study;
    struct table *groups = study->region ? NULL : consult(advisor, "binding");
    size_t worst = NOT_FOUND;
    size_t crowded = 0;
    double worst_load = 0;
    for (size_t row = 0; groups && row < groups->row_count; row++) {
        double load = number_at(groups, row, "threads") / number_at(groups, row, "cores");
        if (number_at(groups, row, "oversubscribed") != 1)
            continue;
        crowded++;
        if (load > worst_load) {
            worst_load = load;
            worst = row;
        }
    }
    if (worst == NOT_FOUND)
        return;

    struct cell ranks = table_cell(groups, worst, "ranks");
    double threads = number_at(groups, worst, "threads");
    double cores = number_at(groups, worst, "cores");
    double gain = time_lost_sharing(study, ranks, threads, cores);
    bool computes = advisor->threads.work * worst_load >= study->efficiency.mean_useful / 2;
    if (computes)
        gain = fmax(gain, claim_waits_for_cores(advisor, false));
    if (!worth_reporting(advisor, gain))
        return;
    claim_waits_for_cores(advisor, true);
    advisor->idleness_explained += gain;
    struct table *table = advisor->table;
    const char *host = text_at(groups, worst, "host");
    const char *message =
        SAY(table, "%s run%s %s busy threads on %s core%s of %s%s, so they have to take turns.",
            say_ranks(table, study->profile, study->job, ranks.ranks, ranks.length),
            ranks.length == 1 ? "s" : "", SAY_COUNT(threads), SAY_COUNT(cores),
            cores == 1 ? "" : "s", host ? host : "their node",
            crowded > 1 ? SAY(table, ", like %s other group%s", SAY_COUNT((double)crowded - 1),
                              crowded == 2 ? "" : "s")
                        : "");
    report_finding(advisor, &(struct finding){.gain = gain,
                                              .job = study->job,
                                              .ranks = ranks.ranks,
                                              .rank_count = ranks.length,
                                              .message = message});
}

/* The share of the time in which a rank's main thread was ready to run that it had no core. */
static double queued_share(const struct process_row *row, double threads)
{
    if (!row || row->queued_time == FORMAT_UNKNOWN || row->user_time == FORMAT_UNKNOWN)
        return 0;
    double queued = known(row->queued_time);
    return queued / fmax(1, queued + (known(row->user_time) + known(row->system_time)) / threads);
}

/* Ranks that lose their cores at different moments also wait for each other in turn. */
static double waits_that_rotate(const struct advisor *advisor)
{
    double wait = 0;
    for (size_t i = 0; i < advisor->study->sites.count; i++) {
        const struct site *site = &advisor->study->sites.items[i];
        size_t delay = advisor->delays.traces[i].delay;
        if (site->job == advisor->study->job && delay != NOT_FOUND &&
            advisor->delays.list.items[delay].shape == DELAY_ROTATING)
            wait += site->wait;
    }
    return per_rank(advisor, wait);
}

void look_for_shared_cores(struct advisor *advisor)
{
    const struct study *study = advisor->study;
    const struct job *job = study->jobs + study->job;
    double *shares = allocate(study->process_count, sizeof *shares);
    size_t worst = job->first_process;
    for (size_t p = job->first_process; p < job->first_process + job->size; p++) {
        shares[p] = study->chosen->chosen[p]
                        ? queued_share(study->processes[p].row, advisor->threads.threads)
                        : 0;
        worst = shares[p] > shares[worst] ? p : worst;
    }

    struct finding finding = {.job = study->job};
    bool hybrid = is_hybrid(&advisor->threads);
    if (shares[worst] >= advisor->rule->least_share && !study->region && !is_crowded(advisor)) {
        /* Only the rank's work is slowed: to spin in MPI without a core costs nothing. */
        struct cell rank = {CELL_RANKS, 1, .ranks = &study->processes[worst].rank};
        finding.gain =
            time_lost_sharing(study, rank, 1, 1 - shares[worst]) + waits_that_rotate(advisor);
        if (hybrid) {
            finding.gain = fmin(shares[worst] * useful_time(study, worst),
                                known_seconds(study->processes[worst].row->queued_time));
            finding.advice = "Give each thread a core of its own, with OMP_PROC_BIND=spread. If "
                             "that does not help, look for stray processes on the node.";
        }
    }
    if (worth_reporting(advisor, finding.gain)) {
        blame_largest(advisor, shares, &finding);
        const char *host = profile_text(study->profile, study->processes[worst].row->host);
        finding.message =
            SAY(advisor->table,
                "%s had no core for up to %s of the time in which %s ready to run, because other "
                "%s used it. It was worst on %s.",
                say_ranks(advisor->table, study->profile, study->job, finding.ranks,
                          finding.rank_count),
                SAY_SHARE(shares[worst]), finding.rank_count == 1 ? "it was" : "they were",
                hybrid ? "threads or processes" : "processes",
                host ? SAY(advisor->table, "the host %s", host) : "one node");
        report_finding(advisor, &finding);
        claim_waits_for_cores(advisor, true);
        advisor->starved = shares[worst];
        advisor->idleness_explained += finding.gain;
    }
    free(shares);
}

double gain_that_cores_allow(struct advisor *advisor)
{
    const struct efficiency *efficiency = &advisor->study->efficiency;
    if (advisor->study->region || !is_crowded(advisor))
        return INFINITY;
    /* A row counts only the most crowded of its cores, unless it counts all its threads. */
    struct table *groups = consult(advisor, "binding");
    double cores = 0;
    for (size_t row = 0; row < groups->row_count; row++) {
        if (number_at(groups, row, "threads") < table_cell(groups, row, "ranks").length)
            return INFINITY;
        cores += number_at(groups, row, "cores");
    }
    return efficiency->elapsed - advisor->threads.work * (double)efficiency->processes / cores;
}
