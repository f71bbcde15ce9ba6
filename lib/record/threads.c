/* Hands each thread a state, and takes it back when the thread ends. */
#include "record/attributes.h"
#include "record/core.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/clock.h"
#include "record/frames.h"

static THREAD_LOCAL struct thread_state *current;
static struct thread_state *_Atomic all_threads;
static _Atomic uint32_t last_index;
static pthread_key_t ending_key;

static void detach(void *state)
{
    struct thread_state *thread = state;
    if (!recorder_is_running())
        return;
    parts_thread_ends(thread);
    regions_thread_ends(thread);
    thread->past_lifetime += clock_ticks() - thread->began;
    current = NULL;
    thread->id = 0;
}

bool threads_start(void)
{
    return pthread_key_create(&ending_key, detach) == 0;
}

struct thread_state *thread_current(void)
{
    return current;
}

struct thread_state *threads_first(void)
{
    return all_threads;
}

static struct thread_state *claim(enum thread_kind kind, uint32_t start_frame, pid_t id)
{
    for (struct thread_state *thread = all_threads; thread; thread = thread->next) {
        pid_t nobody = 0;
        if (!thread->id && thread->kind == kind && thread->start_frame == start_frame &&
            atomic_compare_exchange_strong(&thread->id, &nobody, id)) {
            thread->began = clock_ticks();
            return thread;
        }
    }
    /* Outside the memory cap, so that totals stay exact for threads that come after it. */
    struct thread_state *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct thread_state){
        .next = all_threads,
        .index = kind == THREAD_MAIN ? 0 : ++last_index,
        .kind = kind,
        .start_frame = start_frame,
        .id = id,
        .began = clock_ticks(),
    };
    while (!atomic_compare_exchange_weak(&all_threads, &thread->next, thread))
        continue;
    return thread;
}

struct thread_state *thread_attach(enum thread_kind kind, uintptr_t start_routine)
{
    if (current || !recorder_is_running())
        return current;
    pid_t id = (pid_t)syscall(SYS_gettid);
    if (id == getpid())
        kind = THREAD_MAIN;
    else if (kind == THREAD_MAIN)
        kind = THREAD_PROGRAM;
    uint32_t start_frame = frames_intern(ROOT_FRAME, &start_routine, start_routine != 0);
    struct thread_state *thread = claim(kind, start_frame, id);
    if (!thread)
        return NULL;
    thread->instances++;
    current = thread;
    pthread_setspecific(ending_key, thread);
    regions_thread_began(thread);
    parts_thread_began(thread);
    return thread;
}

void threads_save(struct encoder *encoder, uint64_t now)
{
    for (const struct thread_state *thread = all_threads; thread; thread = thread->next) {
        uint64_t lifetime = thread->past_lifetime;
        uint64_t began = thread->began;
        if (thread->id && now > began)
            lifetime += now - began;
        struct mpi_totals mpi;
        thread_mpi_totals(thread, now, &mpi, 1);
        ENCODE_ROW(encoder, threads, .thread = thread->index, .kind = thread->kind,
                   .start = thread->start_frame, .instances = thread->instances,
                   .lifetime = lifetime, .mpi_time = mpi.ticks);
    }
}
