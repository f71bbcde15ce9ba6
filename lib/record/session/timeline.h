/* The course of a run in a bounded number of bins, which widen as it goes on. */
#ifndef RANKPROF_RECORD_SESSION_TIMELINE_H
#define RANKPROF_RECORD_SESSION_TIMELINE_H

#include "format/encoder.h"

/* For the writer: closes the bin that is due, if one is. Takes and returns monotonic nanoseconds:
 * now, and when to call again. */
uint64_t timeline_advance(uint64_t now);

/* Called by the program's thread before MPI_Finalize, which frees memory that the last bin held. */
void timeline_ends(void);

/* For the writer: saves the closed bins and the open one, which ends at the tick `now`. */
void timeline_save(struct encoder *encoder, uint64_t now);

#endif
