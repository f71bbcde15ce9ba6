/* PAPI, loaded only when an event needs it: its tables cost every process megabytes.
 *
 * One thread at a time may call these, apart from event_set_read. */
#ifndef RANKPROF_RECORD_SAMPLING_EVENT_SETS_H
#define RANKPROF_RECORD_SAMPLING_EVENT_SETS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum {
    COUNTER_LIMIT = 32,
    NO_EVENT_SET = -1,
};

struct event_source {
    int code;
    int component;   /* one set cannot mix components */
    bool per_thread; /* otherwise it counts for the whole process, or the node */
    bool signal_safe;
};

/* Returns NULL, or why PAPI cannot be used. The rest needs this to have succeeded. */
const char *event_sets_load(void);

/* Why PAPI counts no event of the CPU, or NULL if it does. */
const char *event_sets_cpu_problem(void);

/* Returns false for a name that PAPI does not know. */
bool event_find(const char *name, struct event_source *source);

/* Starts counting events of one component for a thread. Returns the set, or NO_EVENT_SET with the
 * reason in *problem. */
int event_set_open(const struct event_source *events, size_t count, bool multiplexed, pid_t thread,
                   const char **problem);

/* Any thread may read a set, one at a time; also a signal handler, if its events are signal_safe.
 * Fails while another thread opens a set. */
bool event_set_read(int set, long long *values);

void event_set_close(int set);

/* Frees what PAPI keeps for the calling thread, whose sets must be closed. */
void event_sets_leave_thread(void);

#endif
