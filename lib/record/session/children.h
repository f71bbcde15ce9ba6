/* The processes that a profiled one starts: the real program behind a wrapper, and spawned jobs. */
#ifndef RANKPROF_RECORD_SESSION_CHILDREN_H
#define RANKPROF_RECORD_SESSION_CHILDREN_H

#include <stdbool.h>

/* In the process that `rankprof run` started: lets a descendant take over from it. */
void children_expect(void);

/* In a descendant of that process, at MPI_Init: tells it that it is a mere wrapper. */
void children_take_over_from(long pid);

/* Async-signal-safe. */
bool children_took_over(void);

/* Whether a profiled job has spawned this process. */
bool children_is_spawned(void);

#endif
