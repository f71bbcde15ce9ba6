/* The thread that keeps the timeline and saves snapshots, also while the program is blocked. It
 * calls no MPI, takes no signal, and does all of the library's file output. */
#ifndef RANKPROF_RECORD_SESSION_WRITER_H
#define RANKPROF_RECORD_SESSION_WRITER_H

#include <stdint.h>

void writer_start(void);

/* Asks for a snapshot, and waits for it at most this many nanoseconds, so that a file system that
 * hangs does not hold the job. The writer ends after a snapshot of a finished process.
 * Async-signal-safe. */
void writer_save(uint64_t patience);

#endif
