/* What the files of session/ share about the running process. */
#ifndef RANKPROF_RECORD_SESSION_STATE_H
#define RANKPROF_RECORD_SESSION_STATE_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "record/attributes.h"
#include "record/clock.h"
#include "record/session/session.h"

/* Whose profile this is. */
struct identity {
    char launch[64];
    struct session_world world;
};

struct ending {
    char reason[64];
    uint32_t frame;
};

/* Moments are readings of clock_ticks, and 0 until they are reached. What an atomic pointer points
 * to never changes, so the writer may read it at any time. */
struct session {
    struct run_options options;
    char start_directory[PATH_MAX];
    _Atomic pid_t pid;                         /* of the process that started the recorder */
    const struct identity *_Atomic identity;   /* the launcher's word until MPI_Init has ended */
    const struct ending *_Atomic interruption; /* NULL unless the process is ending badly */
    _Atomic uint64_t init_began;
    _Atomic uint64_t init_ended;
    _Atomic uint64_t finalize_began;
    _Atomic uint64_t finalize_ended;
    _Atomic uint64_t paused_before_run; /* ticks, up to the end of MPI_Init */
};

extern struct session session;

/* False also in the child of a fork or vfork. Async-signal-safe. */
bool session_is_recording(void);

/* Saves a snapshot that is marked as interrupted. The first reason stands. Async-signal-safe. */
void session_interrupt(const char *reason, uint32_t frame);

#endif
