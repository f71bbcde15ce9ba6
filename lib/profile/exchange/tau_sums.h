/* The inside of a tau_writer: its timers and paths, with the values of the thread at hand. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TAU_SUMS_H
#define RANKPROF_PROFILE_EXCHANGE_TAU_SUMS_H

#include "profile/exchange/tau_writer.h"

#define ARROW " => "

enum {
    ROOT_TIMER = 0
};

struct timer {
    char *name;
    bool is_mpi;
    bool used; /* by the thread that is being written */
};

/* Places that differ only in a TAU_ROOT_TIMER at their start are one path. */
struct path {
    size_t parent;
    size_t timer;
    size_t length;  /* of its name after the root */
    bool recursive; /* the timer is among the callers too, which hold its inclusive values */
    bool used;
};

/* In the arrays below, each path or timer has one of these for each quantity. For calls, the
 * inclusive value counts the calls that it makes. */
struct values {
    uint64_t exclusive;
    uint64_t inclusive;
};

struct metric {
    size_t quantity;
    char *name;
    char *directory;
};

struct tau_writer {
    const struct export_tree *tree;
    ARRAY(struct metric) metrics;
    ARRAY(struct timer) timers;
    struct key_map timer_numbers;
    ARRAY(struct path) paths;
    size_t *path_of_place;
    struct values *path_values;
    struct values *timer_values;
    ARRAY(size_t) used_paths;
    ARRAY(size_t) used_timers;
    ARRAY(size_t) stack;
};

static inline struct values *path_values(const struct tau_writer *writer, size_t path)
{
    return writer->path_values + path * writer->tree->quantity_count;
}

static inline struct values *timer_values(const struct tau_writer *writer, size_t timer)
{
    return writer->timer_values + timer * writer->tree->quantity_count;
}

void tau_sum_thread(struct tau_writer *writer, const struct tau_thread_data *data);

#endif
