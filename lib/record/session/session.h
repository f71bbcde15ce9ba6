/* The life of one process's profile: options, the rank file, snapshots, and every way to end.
 * The wrappers report MPI's milestones here. Nothing in session/ calls MPI. */
#ifndef RANKPROF_RECORD_SESSION_H
#define RANKPROF_RECORD_SESSION_H

#include <stdbool.h>
#include <stdint.h>

#include "record/session/options.h"

/* Set for the processes of a spawned job. */
#define SPAWN_VARIABLE "RANKPROF_SPAWN"

struct session_world {
    int rank;
    int size;
    uint64_t token;          /* 0 if launched; for a spawned job, what its parents chose */
    int application;         /* MPI_APPNUM: which of the launch's programs this is */
    bool concurrent_calls;   /* MPI_THREAD_MULTIPLE */
    const char *mpi_library; /* its version text; lives for ever */
};

/* Reads the options and calls recorder_start, for a thread that is created before the session has
 * begun. It makes no file, thread or message. Returns false if nothing can be recorded. */
bool session_prepare(void);

/* Before MPI is initialised: starts the recorder if `rankprof run` has not, and attaches the
 * calling thread. Returns false if this process is not profiled; the wrappers then call none of
 * the other milestones. */
bool session_init_begins(void);

/* After MPI is initialised: creates the rank file and saves the first snapshot. */
void session_init_ended(const struct session_world *world);

void session_finalize_begins(void);

/* Saves the last snapshot. */
void session_finalize_ended(void);

/* Before MPI_Abort is passed on: saves a snapshot marked as interrupted. */
void session_aborts(int error_code, uint32_t frame);

/* The NAME=VALUE settings that make a spawned process join this profile, preload included. The
 * list ends with NULL and lives for ever. */
const char *const *session_child_environment(void);

/* Marks the profile with the reason why a feature is off or limited. Only a feature's first note
 * counts. session_warn also prints it, on one rank of each node. Any thread may call these, but no
 * signal handler. */
void session_note(const char *feature, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void session_warn(const char *feature, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Valid once the recorder has started. */
const struct run_options *session_options(void);

#endif
