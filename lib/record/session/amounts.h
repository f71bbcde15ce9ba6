/* The running totals that the timeline follows, of the whole process and of each region. */
#ifndef RANKPROF_RECORD_SESSION_AMOUNTS_H
#define RANKPROF_RECORD_SESSION_AMOUNTS_H

#include <stddef.h>
#include <stdint.h>

enum {
    TIMELINE_EVENTS = 8,
};

enum amount {
    AMOUNT_REGION_TIME, /* ticks, like the next */
    AMOUNT_MPI_TIME,
    AMOUNT_CALLS,
    AMOUNT_BYTES_SENT,
    AMOUNT_BYTES_RECEIVED,
    AMOUNT_FIRST_EVENT,
    AMOUNT_LIMIT = AMOUNT_FIRST_EVENT + TIMELINE_EVENTS,
};

struct amounts {
    uint64_t of[AMOUNT_LIMIT];
};

struct measurement {
    size_t count;              /* the regions, and one for the process */
    struct amounts *by_region; /* with their nested regions; [0] is the process */
    size_t event_count;
    const char *events[TIMELINE_EVENTS];
};

/* For the snapshot writer. The result holds until the next call. */
const struct measurement *amounts_measure(uint64_t now);

#endif
