/* Turns the text of --counters into the events that this machine can really read. */
#ifndef RANKPROF_RECORD_SAMPLING_COUNTER_PLAN_H
#define RANKPROF_RECORD_SAMPLING_COUNTER_PLAN_H

#include "format/counter_sets.h"
#include "record/sampling/event_sets.h"

enum {
    COUNTER_GROUP_LIMIT = 4,
    EVENT_NAME_SIZE = 128,
    COUNTER_PROBLEM_SIZE = 1024,
};

struct planned_event {
    char name[EVENT_NAME_SIZE];
    int group;       /* -1 if the kernel accounts for it */
    size_t position; /* in its group; else its enum quantity */
};

/* The events of one PAPI component. */
struct counter_group {
    bool multiplexed;
    size_t count;
    struct event_source sources[COUNTER_LIMIT];
};

struct counter_plan {
    size_t event_count; /* unless this is 0, the first event is the CPU time */
    struct planned_event events[COUNTER_LIMIT];
    size_t group_count;
    struct counter_group groups[COUNTER_GROUP_LIMIT];
    char problem[COUNTER_PROBLEM_SIZE]; /* why something is not counted; else empty */
};

/* The list may be NULL for the default. Every event of the plan has been read once. */
void counter_plan_make(struct counter_plan *plan, const char *list);

/* Returns false, and says why in `problem`, if the list is wrong on any machine like this one. An
 * event that exists but cannot be counted here passes. */
bool counters_check(const char *list, char *problem, size_t size);

#endif
