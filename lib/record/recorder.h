/* The recorder's core: memory, the call tree, threads and MPI calls, and the parts that join it.
 * session/ decides when it starts, saves and stops. */
#ifndef RANKPROF_RECORD_RECORDER_H
#define RANKPROF_RECORD_RECORDER_H

#include "format/encoder.h"
#include "record/threads.h"

enum recorder_event {
    RECORDER_INIT_BEGINS, /* no signal may reach any thread until MPI_Init has ended */
    RECORDER_INIT_ENDED,  /* the rank is known */
    RECORDER_PAUSED,
    RECORDER_RESUMED,
    RECORDER_UNLOADED, /* dlclose has returned, and the modules are refreshed */
    RECORDER_STOPS,    /* MPI_Finalize begins or the program exits; a last save follows */
    RECORDER_FORKED,   /* in the child, which records nothing */
};

/* A kind of measurement. Any member may be NULL. */
struct recorder_part {
    /* These two run on the thread concerned. */
    void (*thread_began)(struct thread_state *thread);
    void (*thread_ends)(struct thread_state *thread);
    /* Runs on the thread that caused the event. */
    void (*notify)(enum recorder_event event);
    /* Runs on the snapshot writer while the program goes on, or while one of its threads has
     * crashed: it must not call malloc or wait for a lock. */
    void (*save)(struct encoder *encoder, uint64_t now);
};

/* Starts the clock and reserves memory. Returns false if it cannot; nothing is recorded then. */
bool recorder_start(size_t memory_limit);

/* The part must live for ever. If the calling thread is attached, thread_began runs at once. */
void recorder_add_part(const struct recorder_part *part);

/* Tells the core and every part. */
void recorder_notify(enum recorder_event event);

bool recorder_is_paused(void);
uint64_t recorder_paused_ticks(uint64_t now);

/* Saves every part and then the call tree, so rows that refer to frames must be added before. One
 * thread at a time. */
void recorder_save(struct encoder *encoder, uint64_t now);

#endif
