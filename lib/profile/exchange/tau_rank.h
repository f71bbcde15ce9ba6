/* Turns the rows of one TAU rank into a snapshot, for both of TAU's formats.
 *
 * For each thread in ascending order, the main one first: for each metric, time first: give the
 * timers and call tau_rank_end_metric. Give a thread's events once. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TAU_RANK_H
#define RANKPROF_PROFILE_EXCHANGE_TAU_RANK_H

#include <pthread.h>

#include "profile/exchange/import.h"
#include "profile/exchange/tau_names.h"
#include "profile/exchange/tau_tree.h"
#include "profile/exchange/text_input.h"

struct tau_event {
    double count;
    double min;
    double max;
    double mean;
};

/* One thread of the import uses this for rank after rank, so that names are parsed only once. */
struct tau_rank {
    struct tau_tree tree;
    struct text_input input;   /* for text profiles */
    ARRAY(size_t) timer_names; /* for packed profiles: the name's number, by timer */
    struct process_row process;
    bool describes_run;
    bool has_timers;
    struct tau_rank *next_idle;
};

struct tau_rank_pool {
    pthread_mutex_t lock;
    struct tau_rank *idle;
};

#define TAU_RANK_POOL_INITIALIZER         \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

/* Most of TAU's metadata is kept only from the one rank that `describes_run`. */
struct tau_rank *tau_rank_begin(struct tau_rank_pool *pool, struct encoder *encoder, uint64_t rank,
                                uint64_t size, bool describes_run);
void tau_rank_end(struct tau_rank_pool *pool, struct tau_rank *rank);
void tau_rank_pool_free(struct tau_rank_pool *pool);

void tau_rank_attribute(struct tau_rank *rank, const char *name, const char *value);

/* The thread's `first` metric gives the calls. Any other is a counter, also a second clock. */
void tau_rank_end_metric(struct tau_rank *rank, uint64_t thread, const char *metric, bool first);

void tau_rank_event(struct tau_rank *rank, uint64_t thread, char *name,
                    const struct tau_event *event);

/* Whether a metric is wall-clock time in microseconds. */
bool tau_metric_is_time(const char *metric);

#endif
