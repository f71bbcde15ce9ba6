/* The state of tracing waits back to delays, which delays.c, chain.c and lateness.c share. */
#ifndef RANKPROF_ANALYSIS_ADVICE_TRACER_H
#define RANKPROF_ANALYSIS_ADVICE_TRACER_H

#include "analysis/advice/delays.h"
#include "analysis/advice/portrait.h"

enum {
    LONGEST_CHAIN = 64,
};

/* One step of a chain: `waiter` waits `amount` seconds for `late`. */
struct link {
    size_t waiter;
    size_t late;
    size_t row;
    double amount;
};

struct tracer {
    const struct study *study;
    struct portraits portraits;
    size_t longest_chain;
    struct link chain[LONGEST_CHAIN];
    size_t length;
    struct key_map blames; /* waiter, late process, and a site or NOT_FOUND for all */
    ARRAY(double) blamed;  /* seconds of waiting that have been put down to it */
};

static inline const struct call_model *model_of(const struct tracer *tracer, size_t row)
{
    return &tracer->study->models[row - 1];
}

/* What a reason must account for. It is under half, so that of two equal reasons one counts. */
static inline double enough(const struct link *link)
{
    return 0.4 * link->amount;
}

/* ---- chain.c ---- */

/* Starts a chain with a link whose late process is not known yet. Returns whether it finds a delay.
 */
bool follow_chain(struct tracer *tracer, struct link link, struct delay *delay);

/* ---- lateness.c ---- */

/* What happens only a few times cannot explain many short waits: it belongs to another phase. */
bool happens_often_enough(const struct tracer *tracer, const struct stay *stay);

/* Whether the late process's extra work, less what has been blamed, is enough for the wait. */
bool is_busier(struct tracer *tracer, const struct link *link);

/* Looks for a place where the late process spends more than the waiter. */
bool locate_excess(struct tracer *tracer, const struct link *link, struct delay *delay);

/* For a late process that is no busier than the waiter. Any program has gaps, and they vary, so
 * this evidence is weak: it counts only where the calls are clearly longer than their transfer. */
bool locate_without_excess(struct tracer *tracer, const struct link *link, bool circular,
                           struct delay *delay);

/* Puts waiting down to a delay, so that it explains no other wait of the same process. */
void blame_delay(struct tracer *tracer, const struct delay *delay, double seconds);

#endif
