/* What the recorder keeps for each of the program's threads. */
#ifndef RANKPROF_RECORD_THREADS_H
#define RANKPROF_RECORD_THREADS_H

#include <stdint.h>
#include <sys/types.h>

#include "format/encoder.h"

/* Written by its thread alone. Signal handlers and the snapshot writer may read it. It is never
 * freed: a later thread with the same start routine takes it over. */
struct thread_state {
    struct thread_state *next;
    uint32_t index;
    enum thread_kind kind;
    uint32_t start_frame;
    _Atomic pid_t id;         /* the kernel's; 0 while no thread owns this state */
    volatile uint32_t region; /* row of the innermost open region, or 0 */
    volatile bool in_burst;   /* slowed by the memory-access analysis, so not to be sampled */
    void (*volatile after_region_call)(void); /* if set, the last step of a region's begin or end */
    uint64_t instances;
    uint64_t began;
    uint64_t past_lifetime;
    struct thread_calls *_Atomic calls;     /* NULL until the first MPI call */
    struct thread_regions *_Atomic regions; /* NULL until the first region */
};

/* The MPI call that a thread is in. */
struct call_in_progress {
    const char *function; /* NULL outside MPI; lives for ever */
    uint32_t frame;
};

/* The calling thread's state, or NULL if it is not attached. Async-signal-safe. */
struct thread_state *thread_current(void);

/* Attaches the calling thread if need be, and tells the parts of its begin, and later of its end.
 * The start routine may be 0. Returns NULL if memory has run out. */
struct thread_state *thread_attach(enum thread_kind kind, uintptr_t start_routine);

/* The head of the list of all states. Async-signal-safe, like the two below. */
struct thread_state *threads_first(void);

struct call_in_progress thread_call_in_progress(const struct thread_state *thread);

struct mpi_totals {
    uint64_t calls;
    uint64_t ticks; /* with the call in progress; without the calls that start and end MPI */
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

/* Sets the thread's totals at [0], and those of each region below `count`, with its nested ones, at
 * its number. It takes time in proportion to the thread's call paths. */
void thread_mpi_totals(const struct thread_state *thread, uint64_t now, struct mpi_totals *totals,
                       size_t count);

#endif
