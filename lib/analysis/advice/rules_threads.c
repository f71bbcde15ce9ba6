/* Findings about threads, drawn from the serial, openmp and locks views. */
#include <math.h>
#include <string.h>

#include "analysis/advice/findings.h"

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

static bool is_named(struct profile *profile, uint64_t frame, const char *function)
{
    const char *own = profile_text(profile, profile_node(profile, frame)->function);
    return own && function && strcmp(own, function) == 0;
}

static bool lies_in(struct profile *profile, uint64_t frame, const char *function)
{
    while (frame && !is_named(profile, frame, function))
        frame = profile_node(profile, frame)->parent;
    return frame;
}

/* Returns the mean seconds that the main thread spins in the OpenMP runtime, within a function or
 * for NULL anywhere, and sets the frame with the most of them. */
static double openmp_waiting(const struct advisor *advisor, const char *function, uint64_t *frame)
{
    const struct study *study = advisor->study;
    const struct rows *samples = selection_rows(study->chosen, TABLE_samples);
    double sum = 0;
    double most = 0;
    for (size_t n = 1; n <= samples->count; n++) {
        const struct samples_row *sample = ROW(samples, samples, n);
        if (sample->activity != ACTIVITY_OPENMP_WAIT || sample->thread != 0 ||
            samples->jobs[n - 1] != study->job || !study->within[sample->region] ||
            (function && !lies_in(study->profile, sample->frame, function)))
            continue;
        sum += known_seconds(sample->cpu_time);
        if (known_seconds(sample->cpu_time) > most) {
            most = known_seconds(sample->cpu_time);
            *frame = owner_of(study->ownership, sample->frame).frame;
        }
    }
    return per_rank(advisor, sum);
}

/* Takes from a gain what findings about locks and cores have already promised. */
static double unexplained(struct advisor *advisor, double gain)
{
    double part = fmin(gain, advisor->idleness_explained);
    advisor->idleness_explained -= part;
    return gain - part;
}

void look_for_thread_imbalance(struct advisor *advisor)
{
    struct table *regions = is_hybrid(&advisor->threads) ? consult(advisor, "openmp") : NULL;
    for (size_t row = 0; regions && row < regions->row_count; row++) {
        struct finding finding = finding_at_row(advisor, regions, row);
        finding.gain =
            unexplained(advisor, per_rank(advisor, number_at(regions, row, "imbalance")));
        if (!worth_reporting(advisor, finding.gain))
            continue;
        const char *region = say_line(advisor->table, finding.function, finding.file, finding.line);
        finding.message = SAY(advisor->table,
                              "In the parallel region %s, the busiest thread works %s longer than "
                              "the average one.",
                              region, SAY_SECONDS(finding.gain));
        /* Waiting within the region's body may be at a lock as well as at a barrier. */
        uint64_t frame = 0;
        if (finding.function &&
            openmp_waiting(advisor, finding.function, &frame) >= finding.gain / 2) {
            finding.message =
                SAY(advisor->table,
                    "In the parallel region %s, the average thread waits for %s, most "
                    "of all in %s.",
                    region, SAY_SECONDS(finding.gain),
                    say_place(advisor->table, advisor->study->profile, frame));
            finding.advice =
                "If that is a critical section or a lock, do less in it; --collect "
                "locks measures it. If it is the end of a loop, give the threads equal "
                "work, for example with schedule(dynamic).";
        }
        report_finding(advisor, &finding);
    }
}

/* While no thread works and the main one is in the runtime, the team is being started or stopped.
 */
void look_for_openmp_overhead(struct advisor *advisor)
{
    struct finding finding = {.job = advisor->study->job};
    double waiting = openmp_waiting(advisor, NULL, &finding.frame);
    struct table *levels =
        worth_reporting(advisor, waiting) ? consult(advisor, "concurrency") : NULL;
    if (!levels || levels->row_count == 0 || number_at(levels, 0, "busy_threads") != 0)
        return;
    const struct efficiency *efficiency = &advisor->study->efficiency;
    double idle = per_rank(advisor, number_at(levels, 0, "time")) -
                  efficiency->mpi_fraction * efficiency->elapsed;
    finding.gain = unexplained(advisor, fmin(waiting, idle));
    if (!worth_reporting(advisor, finding.gain))
        return;
    finding.message = SAY(advisor->table,
                          "For %s no thread works, because all are in the OpenMP runtime, most of "
                          "all in %s.",
                          SAY_SECONDS(finding.gain),
                          say_place(advisor->table, advisor->study->profile, finding.frame));
    report_finding(advisor, &finding);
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

/* OpenMP's main thread reaches a line by another path than its team does. */
static bool on_one_line(const struct study *study, uint64_t first, uint64_t second)
{
    const struct node *one = profile_node(study->profile, owner_of(study->ownership, first).frame);
    const struct node *other =
        profile_node(study->profile, owner_of(study->ownership, second).frame);
    return one->function == other->function && one->file == other->file && one->line == other->line;
}

/* Reports the lock of row `worst`, with its other call paths and the other locks of that line, and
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
        if (!open[n - 1] || (!on_one_line(advisor->study, wait->frame, first->frame) &&
                             (!first->object || wait->object != first->object)))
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
        SAY(table, "Threads wait %s for a lock in %s, one of them for %s in all.%s",
            count == 1 ? "once" : SAY(table, "%s times", SAY_COUNT(count)),
            say_place(table, profile, finding.frame), SAY_SECONDS(finding.gain),
            first->holder ? SAY(table, " Its holder lets it go in %s.",
                                say_place(table, profile,
                                          owner_of(advisor->study->ownership, first->holder).frame))
                          : "");
    report_finding(advisor, &finding);
    advisor->idleness_explained += finding.gain;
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
