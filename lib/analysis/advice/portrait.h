/* The details of single processes, read when first needed. Following a chain of waits touches only
 * a few, so its cost hardly grows with the number of ranks. */
#ifndef RANKPROF_ANALYSIS_ADVICE_PORTRAIT_H
#define RANKPROF_ANALYSIS_ADVICE_PORTRAIT_H

#include "analysis/advice/study.h"

/* Seconds of one process at one site. */
struct stay {
    double calls;
    double gap;
    double shortest_gap;
    double wait;
    double cost; /* in the call, not waiting */
    size_t row;  /* the row of calls in which it waited most */
    double row_wait;
};

/* The part of the gaps above the shortest one. */
static inline double varying_gap(const struct stay *stay)
{
    return stay->gap - stay->calls * stay->shortest_gap;
}

struct portraits {
    const struct study *study;
    ARRAY(size_t) sites; /* the weighty ones, to which portraits are limited */
    size_t *places;      /* by site: its place in that list, or NOT_FOUND */
    bool *wanted_rows;
    struct key_map processes;
    ARRAY(struct stay *) drawn;
};

void portraits_begin(struct portraits *portraits, const struct study *study, size_t most_sites);
void portraits_end(struct portraits *portraits);

/* A stay for each of portraits->sites, valid until portraits_end. */
const struct stay *portrait_of(struct portraits *portraits, size_t process);

struct partner {
    size_t process;
    enum peer_direction direction;
    double time;
};

typedef ARRAY(struct partner) partner_list;

/* The point-to-point partners of a process at one site, or at all for NOT_FOUND. A partner may
 * come several times. The caller frees the items. */
partner_list partners_of(const struct study *study, size_t process, size_t site);

#endif
