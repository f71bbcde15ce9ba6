/* What the files of the sampler share. */
#ifndef RANKPROF_RECORD_SAMPLING_SAMPLER_H
#define RANKPROF_RECORD_SAMPLING_SAMPLER_H

#include <sched.h>

#include "record/attributes.h"
#include "record/sampling/meter.h"
#include "record/sampling/timer.h"
#include "record/stack.h"
#include "record/threads.h"

struct sample_key {
    const char *function;
    uint32_t frame;
    uint32_t region;
    uint32_t thread;
    enum activity activity;
};

/* Times are nanoseconds. Written by the thread's handler alone. */
struct sample_record {
    struct sample_record *next_in_bucket;
    struct sample_key key;
    uint64_t samples;
    uint64_t cpu_time;
    uint64_t censuses;
    uint64_t elapsed;
    uint64_t serial_censuses;
    uint64_t serial_time;
    uint64_t imbalance;
    uint64_t counts[]; /* by event */
};

/* Who else was busy at one sample. */
struct census {
    struct sample_record *record; /* NULL if there is none to conclude */
    uint64_t cpu_time;            /* that it stands for */
    uint64_t slot;
    unsigned on_core;    /* threads that ran, outside MPI */
    unsigned runnable;   /* threads that would have worked if they had a core */
    unsigned team;       /* the size of the OpenMP team; 0 outside a parallel region */
    bool minds_spinning; /* some of those on a core may have been waiting */
};

/* Belongs to a thread_state, and like it serves one thread after another. */
struct sampled_thread {
    struct sampled_thread *next;
    struct thread_state *state;
    _Atomic pid_t id; /* 0 while no thread has it */
    struct sample_timer timer;
    cpu_set_t cpus;
    struct meter meter;

    /* The meter's totals that samples have been given. */
    uint64_t sampled_cpu_time;
    uint64_t sampled_counts[COUNTER_LIMIT];
    struct sample_record *folded[ACTIVITY_OPENMP_WAIT + 1]; /* for when memory is full */

    atomic_bool in_handler;
    struct census census;
    unsigned samples_since_census;
    uint64_t cpu_time_since_census;
    uint64_t last_slot;
    atomic_bool spinning;      /* at its last sample */
    _Atomic int64_t asleep_at; /* its CPU time when a census last found it asleep */
};

/* ---- sampling.c ---- */

extern THREAD_LOCAL struct sampled_thread *this_thread;
extern struct sampled_thread *_Atomic sampled_threads;
extern atomic_uint live_threads, live_openmp_threads;
extern atomic_bool sampling_is_on;

/* Until the program shows an interest in the signal, its threads cannot block it. */
extern atomic_bool program_wants_signal;

/* Follows the threads that begin from now on. Returns false if the process is not recorded. */
bool sampling_prepare(void);

/* The program wants the signal for itself. Async-signal-safe. */
void sampling_give_up_signal(void);

/* ---- interposers.c ---- */

/* The thread is MPI's or the recorder's, or acts for them; and so are the threads it creates. */
extern THREAD_LOCAL bool thread_is_foreign;

void sampling_unblock_signal(void);

/* ---- handler.c ---- */

extern THREAD_LOCAL bool in_sample_handler;

void take_sample(int number, siginfo_t *details, void *context);
bool is_openmp_runtime(uintptr_t address);

/* Gives what has been counted so far to no sample. */
void sampling_skip_counts(struct sampled_thread *thread);

/* ---- census.c: for the thread's own handler ---- */

void census_observe(struct sampled_thread *thread, struct sample_record *record, uint64_t cpu_time,
                    bool in_parallel_region);
void census_conclude(struct sampled_thread *thread);
void census_reset(void);
void census_save(struct encoder *encoder);

/* ---- records.c ---- */

bool records_add_thread(struct sampled_thread *thread);

/* Async-signal-safe. Never NULL. */
struct sample_record *records_find(struct sampled_thread *thread, struct sample_key key);

void records_reset(void);
void records_save(struct encoder *encoder, bool with_shares);

#endif
