/* The course of a run in a bounded number of bins, which widen as it goes on. Only the writer calls
 * these. */
#ifndef RANKPROF_RECORD_SESSION_TIMELINE_H
#define RANKPROF_RECORD_SESSION_TIMELINE_H

#include "format/encoder.h"

/* Closes the bin that is due, if one is. Takes and returns monotonic nanoseconds: now, and when to
 * call again. */
uint64_t timeline_advance(uint64_t now);

/* Saves the closed bins and the open one, which ends at the tick `now`. */
void timeline_save(struct encoder *encoder, uint64_t now);

#endif
