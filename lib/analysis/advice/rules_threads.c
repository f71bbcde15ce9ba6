/* Findings about threads and cores, drawn from the binding, serial, openmp and locks views. */
#include <math.h>
#include <string.h>

#include "analysis/advice/findings.h"

/* ---- Oversubscription ---- */

/* What sharing `cores` costs a group of ranks. Ranks that mostly sleep lose nothing by it. */
static double time_lost_sharing(const struct study *study, struct cell ranks, double threads,
                                double cores)
{
    const struct job *job = profile_jobs(study->profile, &(size_t){0}) + study->job;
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

static bool is_crowded(struct advisor *advisor)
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
    struct table *table = advisor->table;
    const char *host = text_at(groups, worst, "host");
    const char *message = SAY(
        table, "%s run%s %s busy threads on %s core%s of %s%s, so they have to take turns.",
        say_ranks(table, study->profile, study->job, ranks.ranks, ranks.length),
        ranks.length == 1 ? "s" : "", SAY_COUNT(threads), SAY_COUNT(cores), cores == 1 ? "" : "s",
        host ? host : "their node",
        crowded > 1 ? SAY(table, ", like %s other groups", SAY_COUNT((double)crowded - 1)) : "");
    report_finding(advisor, &(struct finding){.gain = gain,
                                              .job = study->job,
                                              .ranks = ranks.ranks,
                                              .rank_count = ranks.length,
                                              .message = message});
}

/* The share of the time in which a rank was ready to run that it had no core. */
static double queued_share(const struct process_row *row)
{
    if (!row || row->queued_time == FORMAT_UNKNOWN || row->user_time == FORMAT_UNKNOWN)
        return 0;
    double queued = known(row->queued_time);
    return queued / fmax(1, queued + known(row->user_time) + known(row->system_time));
}

void look_for_shared_cores(struct advisor *advisor)
{
    const struct study *study = advisor->study;
    const struct job *job = profile_jobs(study->profile, &(size_t){0}) + study->job;
    double *shares = allocate(study->process_count, sizeof *shares);
    size_t worst = job->first_process;
    for (size_t p = job->first_process; p < job->first_process + job->size; p++) {
        shares[p] = study->chosen->chosen[p] ? queued_share(study->processes[p].row) : 0;
        worst = shares[p] > shares[worst] ? p : worst;
    }

    struct finding finding = {.job = study->job};
    if (shares[worst] >= advisor->rule->least_share && !study->region && !is_crowded(advisor)) {
        /* Only the rank's work is slowed: to spin in MPI without a core costs nothing. */
        struct cell rank = {CELL_RANKS, 1, .ranks = &study->processes[worst].rank};
        finding.gain = time_lost_sharing(study, rank, 1, 1 - shares[worst]);
    }
    if (worth_reporting(advisor, finding.gain)) {
        blame_largest(advisor, shares, &finding);
        const char *host = profile_text(study->profile, study->processes[worst].row->host);
        finding.message =
            SAY(advisor->table,
                "%s had no core for up to %s of the time in which %s ready to run, because other "
                "processes used it, as on %s.",
                say_ranks(advisor->table, study->profile, study->job, finding.ranks,
                          finding.rank_count),
                SAY_SHARE(shares[worst]), finding.rank_count == 1 ? "it was" : "they were",
                host ? host : "its node");
        report_finding(advisor, &finding);
        claim_waits_for_cores(advisor, true);
        advisor->starved = shares[worst];
    }
    free(shares);
}

/* ---- Idle threads ---- */

/* NOT_FOUND if no row has a value. */
static size_t largest_row(const struct table *table, const char *column)
{
    size_t largest = NOT_FOUND;
    for (size_t row = 0; table && row < table->row_count; row++)
        if (number_at(table, row, column) >
            (largest == NOT_FOUND ? 0 : number_at(table, largest, column)))
            largest = row;
    return largest;
}

void look_for_serial_sections(struct advisor *advisor)
{
    const struct thread_usage *usage = &advisor->threads;
    double gain = usage->serial * (1 - 1 / usage->threads);
    if (!worth_reporting(advisor, gain))
        return;
    struct table *sections = consult(advisor, "serial");
    size_t row = largest_row(sections, "time");
    if (row == NOT_FOUND)
        return;
    struct finding finding = finding_at_row(advisor, sections, row);
    finding.gain = gain;
    finding.message =
        SAY(advisor->table, "For %s only one of a rank's %s threads works, most of all in %s.",
            SAY_SECONDS(usage->serial), SAY_COUNT(usage->threads),
            say_line(advisor->table, finding.function, finding.file, finding.line));
    report_finding(advisor, &finding);
}

void look_for_thread_imbalance(struct advisor *advisor)
{
    struct table *regions = is_hybrid(&advisor->threads) ? consult(advisor, "openmp") : NULL;
    for (size_t row = 0; regions && row < regions->row_count; row++) {
        double gain = per_rank(advisor, number_at(regions, row, "imbalance"));
        if (!worth_reporting(advisor, gain))
            continue;
        struct finding finding = finding_at_row(advisor, regions, row);
        finding.gain = gain;
        finding.message =
            SAY(advisor->table,
                "In the parallel region %s, the busiest thread works %s longer than "
                "the average one.",
                say_line(advisor->table, finding.function, finding.file, finding.line),
                SAY_SECONDS(gain));
        report_finding(advisor, &finding);
    }
}

/* ---- Locks ---- */

/* Conditions, barriers and joins are left out: a thread waits there because it has no work. */
static bool is_exclusive_lock(const char *kind)
{
    static const char *const kinds[] = {"mutex", "rwlock", "omp_critical", "omp_lock"};
    for (size_t i = 0; kind && i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i]) == 0)
            return true;
    return false;
}

/* Reports the lock of row `worst`, with its other call paths and the other locks of that path, and
 * takes them out of `open`. Without the lock, the thread that waits longest would save its wait. */
static bool report_lock(struct advisor *advisor, const struct rows *waits, size_t worst, bool *open)
{
    const struct lock_waits_row *first = ROW(waits, lock_waits, worst);
    struct key_map threads = {.width = 1};
    ARRAY(double) seconds = {0};
    double longest = 0;
    double count = 0;
    for (size_t n = 1; n <= waits->count; n++) {
        const struct lock_waits_row *wait = ROW(waits, lock_waits, n);
        if (!open[n - 1] ||
            (wait->frame != first->frame && (!first->object || wait->object != first->object)))
            continue;
        open[n - 1] = false;
        size_t index = key_map_add(&threads, KEY(wait->thread));
        if (index >= seconds.count)
            ARRAY_APPEND(&seconds);
        seconds.items[index] += known_seconds(wait->wait_time);
        longest = fmax(longest, seconds.items[index]);
        count += known(wait->waits);
    }
    free(seconds.items);
    key_map_free(&threads);

    struct profile *profile = advisor->study->profile;
    struct table *table = advisor->table;
    struct finding finding = {.gain = per_rank(advisor, longest),
                              .job = advisor->study->job,
                              .frame = owner_of(advisor->study->ownership, first->frame).frame};
    if (!worth_reporting(advisor, finding.gain))
        return false;
    struct member member = {(uint32_t)worst, 0};
    blame_rows(advisor, GROUPING(lock_waits, COLUMN_OF(lock_waits, wait_time), &member, 1, 1),
               &finding);
    finding.message =
        SAY(table, "Threads wait %s times for a lock in %s, one of them for %s in all.%s",
            SAY_COUNT(count), say_place(table, profile, finding.frame), SAY_SECONDS(finding.gain),
            first->holder ? SAY(table, " Its holder lets it go in %s.",
                                say_place(table, profile,
                                          owner_of(advisor->study->ownership, first->holder).frame))
                          : "");
    report_finding(advisor, &finding);
    return true;
}

void look_for_lock_contention(struct advisor *advisor)
{
    const struct study *study = advisor->study;
    const struct rows *waits = selection_rows(study->chosen, TABLE_lock_waits);
    bool *open = allocate(waits->count, sizeof *open);
    for (size_t n = 1; n <= waits->count; n++) {
        const struct lock_waits_row *wait = ROW(waits, lock_waits, n);
        open[n - 1] = waits->holders[n - 1] && waits->jobs[n - 1] == study->job &&
                      study->within[wait->region] &&
                      is_exclusive_lock(profile_text(study->profile, wait->kind));
    }
    for (;;) {
        size_t worst = 0;
        for (size_t n = 1; n <= waits->count; n++)
            if (open[n - 1] && (!worst || known(ROW(waits, lock_waits, n)->wait_time) >
                                              known(ROW(waits, lock_waits, worst)->wait_time)))
                worst = n;
        if (!worst || !report_lock(advisor, waits, worst, open))
            break;
    }
    free(open);
}
