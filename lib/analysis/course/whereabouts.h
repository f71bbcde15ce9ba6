/* Where each process was at its last snapshot, and which processes wait for each other. */
#ifndef RANKPROF_ANALYSIS_COURSE_WHEREABOUTS_H
#define RANKPROF_ANALYSIS_COURSE_WHEREABOUTS_H

#include "profile/profile.h"

#define NO_PROCESS SIZE_MAX

/* The call that a process has been in for longest. */
struct whereabouts {
    const struct calls_row *call; /* NULL outside MPI */
    uint64_t time;                /* nanoseconds so far */
    size_t first_wait, wait_count;
};

struct whereabouts_list {
    struct profile *profile;
    const struct process *processes;
    size_t count;
    struct whereabouts *of;          /* by process */
    ARRAY(struct pending_row) waits; /* the point-to-point waits of those calls */
};

/* Covers all processes. Returns false after an error. */
bool whereabouts_read(struct whereabouts_list *list, struct profile *profile);
void whereabouts_free(struct whereabouts_list *list);

/* Returns processes of which each is blocked on the next and the last on the first, to be freed;
 * NULL if there is no such cycle. */
size_t *whereabouts_find_cycle(const struct whereabouts_list *list, size_t *length);

#endif
