/* The finding about the time before MPI has started. */
#include <fnmatch.h>
#include <math.h>

#include "analysis/advice/findings.h"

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
