/* The thread that keeps the timeline and saves snapshots, also while the program is blocked. It
 * calls no MPI, takes no signal, and does all of the library's file output. */
#ifndef RANKPROF_RECORD_SESSION_WRITER_H
#define RANKPROF_RECORD_SESSION_WRITER_H

#include <stdbool.h>
#include <stdint.h>

/* In a process that is alone and has not called MPI_Init, the thread is a hidden one. So a snapshot
 * of rank 0 must not allocate or lock. */
void writer_start(bool is_serial);

/* Asks for a snapshot, and waits for it at most this many nanoseconds, so that a file system that
 * hangs does not hold the job. The writer ends after a snapshot of a finished process.
 * Async-signal-safe. */
void writer_save(uint64_t patience);

#endif
