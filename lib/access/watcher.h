/* One thread's bursts, from the inside: what its engine may run, and where the records go. */
#ifndef RANKPROF_ACCESS_WATCHER_H
#define RANKPROF_ACCESS_WATCHER_H

#include <stdatomic.h>

#include "access/observer.h"
#include "access/pace.h"

enum burst_state {
    BURST_NONE,
    BURST_RUNNING,   /* in translated code, or in the engine's own */
    BURST_SUSPENDED, /* in an MPI call or a signal handler, which run natively */
};

enum burst_stage {
    STAGE_NEW,
    STAGE_COUNTING,
    STAGE_GLIMPSING, /* a little tracing amid the counting, of code that no burst has traced yet */
    STAGE_TRACING,
};

/* A thread's use of one window. Bursts that system calls cut short add up to one turn. */
struct turn {
    uint64_t round;
    uint64_t chores;     /* time that it took, beside counting and tracing */
    uint64_t overhead;   /* of the engine, at the last batch */
    bool is_skipped;     /* to pay off the debt */
    unsigned glimpsed;   /* batches */
    double tracing_pace; /* as the tracing began; 0 before */
    struct pace pace;
};

/* Never freed: it stays with its thread's state. */
struct watcher {
    struct engine_client client; /* first */
    struct watcher *next;
    struct thread_state *thread;
    struct engine *engine;
    timer_t timer;
    bool has_timer;
    _Atomic enum burst_state state;
    enum burst_stage stage;
    /* On the stack of a signal handler that interrupted the engine's own code, and points to
     * itself for as long as that handler runs. */
    void *volatile *volatile interruption;
    struct turn turn;
    uint64_t debt;            /* what the analysis has cost beyond the schedule's allowance */
    uint64_t accounted;       /* CPU time */
    uint64_t unseen_time;     /* spent in the program since the last burst that counted */
    uint64_t unseen_accesses; /* made since then while counting, or in a burst that was too short */
    uint64_t counting_time;   /* since then */
    uint64_t weighed_time;    /* the total time in bursts then */
    struct access_threads_row totals;
    struct code_map map;
    struct observer observer;
};

/* Set while no burst may run, a bit for each reason. */
extern _Atomic unsigned watchers_held;
extern _Atomic unsigned watchers_alive;

/* Returns NULL, with errno set, if there is no memory for it. */
struct watcher *watcher_new(struct thread_state *thread);

void watcher_save(const struct watcher *watcher, struct encoder *encoder);

/* The rest is for the watcher's own thread, and is async-signal-safe. */

bool watcher_in_call(const struct watcher *watcher);

/* Returns the CPU time since it was last called. */
uint64_t watcher_account(struct watcher *watcher);

/* Goes from BURST_SUSPENDED to BURST_RUNNING; the caller must then enter the engine. */
bool watcher_resume(struct watcher *watcher);

void watcher_end_burst(struct watcher *watcher);

#endif
