/* Traces waiting back to the delays that cause it. docs/findings.md explains the method. */
#ifndef RANKPROF_ANALYSIS_ADVICE_DELAYS_H
#define RANKPROF_ANALYSIS_ADVICE_DELAYS_H

#include "analysis/advice/study.h"

enum delay_shape {
    DELAY_EXCESS,   /* the late ranks spend more time here than those that wait */
    DELAY_IN_TURN,  /* they spend as much, but one after the other */
    DELAY_ROTATING, /* the time varies, and the late rank changes from step to step */
};

/* Where in the program a delay's time is spent. */
struct cause {
    uint64_t frame;
    uint64_t caller; /* worth naming because the MPI call lies elsewhere; or 0 */
    uint64_t rival;  /* another line that fits nearly as well, or 0 */
    bool exact;      /* if not, nothing was seen of it, and the frame is where it ends */
    bool io;         /* it reads or writes files */
    bool asleep;     /* it uses no CPU */
    bool common;     /* the waiter runs it for as long, but at another point of the step */
    bool partial;    /* other functions have a part in the delay */
    double late;     /* seconds at that line on the late process */
    double waiter;   /* and on the one that waits */
};

/* Time that some ranks spend while others wait for them. */
struct delay {
    enum delay_shape shape;
    size_t site;   /* the MPI call in which it ends, or NOT_FOUND */
    bool in_call;  /* it is the cost of that call, not the gap before it */
    double amount; /* seconds on the late process */

    size_t late;              /* a typical late process */
    size_t waiter;            /* one that waits directly for it */
    enum wait_kind wait_kind; /* how that one waits */
    size_t wait_site;         /* and where */
    double waiter_amount;     /* the waiter's own seconds in the same place */
    bool circular;            /* the late process also waits, in the end, for the waiter */
    bool of_workers;          /* the late process is one of several that a controller serves */
    double above_workers;     /* and has these seconds more than their mean */

    ARRAY(uint32_t) ranks; /* all that are late in this way, in the late process's job */
    struct cause cause;
};

/* What became of one site's waiting. */
struct trace {
    size_t awaited; /* the process that its longest waiter waits for directly, or NOT_FOUND */
    size_t delay;   /* or NOT_FOUND */
};

struct delays {
    ARRAY(struct delay) list; /* in the order of their largest waits */
    struct trace *traces;     /* by site */
};

/* Traces the sites with the most waiting: of the studied job, or of all. */
struct delays delays_find(const struct study *study, bool every_job, size_t most_sites);
void delays_free(struct delays *delays);

/* A chain ends at the first busier process, but another may spend still more in the same place. */
void move_to_latest(const struct study *study, struct delay *delay);
/* Sets the delay's ranks from its other members. */
void find_late_ranks(const struct study *study, struct delay *delay);
/* The ranks that are busiest over the whole study, as a delay without a site or a cause. */
bool find_overall_excess(const struct study *study, struct delay *delay);
bool delay_has_rank(const struct study *study, const struct delay *delay, size_t process);

/* Whether the client brings its data to the server alone, which serves others too. */
bool serves_many(const struct study *study, size_t server, size_t client);
/* Measures a worker's delay against the other workers, not against their idle controller. */
void compare_workers(const struct study *study, struct delay *delay);

struct cause find_cause(const struct study *study, const struct delay *delay);

/* Whether the waiting rank does the same kind of work, only less of it. */
static inline bool work_is_shared(const struct delay *delay)
{
    return delay->shape == DELAY_ROTATING ||
           (delay->shape == DELAY_EXCESS && delay->waiter_amount > delay->amount / 100);
}

/* Seconds outside MPI over the whole run. */
static inline double useful_time(const struct study *study, size_t process)
{
    return study->all_time.elapsed[process] - study->all_time.mpi_time[process];
}

#endif
