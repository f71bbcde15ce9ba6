/* Point-to-point and one-sided traffic between processes, in the direction of the data. */
#ifndef RANKPROF_ANALYSIS_MATRIX_H
#define RANKPROF_ANALYSIS_MATRIX_H

#include "analysis/processes.h"

struct traffic {
    size_t source;      /* a process, or NOT_FOUND for a peer that is not known */
    size_t destination; /* likewise */
    uint64_t messages;  /* may be FORMAT_UNKNOWN in an imported profile, as may bytes */
    uint64_t bytes;
};

/* Visits each pair once, with the traffic that the requested ranks started. Returns false after
 * reporting an error. */
bool matrix_visit(struct profile *profile, const struct view_request *request,
                  void (*visit)(void *context, const struct traffic *traffic), void *context);

#endif
