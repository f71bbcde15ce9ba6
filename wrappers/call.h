/* The steps that every wrapper takes. This is the hot path: when the call path is cached, it takes
 * no lock, allocates nothing, and updates one cell.
 *
 * Each step exists as _inline, and as _shared for the many functions that are seldom called. */
#ifndef RANKPROF_WRAPPERS_CALL_H
#define RANKPROF_WRAPPERS_CALL_H

#include "record/clock.h"
#include "record/path_cache.h"
#include "record/sites.h"
#include "wrappers/handles.h"

/* Which members of struct caller tell what a call in progress is waiting for. */
enum awaits {
    AWAITS_NOTHING,
    AWAITS_SCOPE,
    AWAITS_SENDER,   /* scope, peer and tag */
    AWAITS_RECEIVER, /* likewise */
    AWAITS_REQUESTS,
};

struct wrapped_function {
    struct mpi_function function;
    enum awaits awaits;
};

/* A thread that calls MPI. */
struct caller {
    struct thread_calls calls;
    struct path_cache paths;
    const uintptr_t *frame; /* of the wrapper of the call in progress */
    uintptr_t return_address;
    handle_key scope;
    int peer;
    int tag;
    int request_count;
    int capacity;          /* of the next two */
    MPI_Request *requests; /* as they were before the call; an outgrown array is never freed */
    MPI_Status *statuses;  /* for a program that ignores them */
    MPI_Status status;
    uint32_t unloads; /* of libraries, when the path cache was last emptied */
    void *spawn_memory;
};

/* One call, on the wrapper's stack. */
struct call {
    bool fortran;
    bool fortran_2008;
    int result;
    struct caller *caller;
    struct site *site;
    uint64_t time;
    uint64_t gap;
    /* What the cell of this call will be. */
    struct communicator *communicator;
    uint64_t key;
    uint64_t sent;
    uint64_t received;
};

/* Never NULL: until a thread's first recorded call, a caller whose path cache is empty. */
extern HIDDEN THREAD_LOCAL struct caller *this_caller;

/* Calls are recorded from the start of MPI_Init to the end of MPI_Finalize. */
void callers_start(void);
void callers_stop(void);

#define CALL_SITE(variant, function)                                      \
    call_site_##variant(function, (uintptr_t)__builtin_return_address(0), \
                        __builtin_frame_address(0))

/* These return the site, or NULL if the call is not to be recorded. */
struct site *call_site_learn(const struct wrapped_function *function, uintptr_t return_address,
                             const void *frame);
struct site *call_site_shared(const struct wrapped_function *function, uintptr_t return_address,
                              const void *frame);

INLINE struct site *call_site_inline(const struct wrapped_function *function,
                                     uintptr_t return_address, const void *frame)
{
    struct caller *caller = this_caller;
    if (LIKELY(!atomic_load_explicit(&caller->calls.in_progress, memory_order_relaxed))) {
        const struct path_entry *entry = path_cache_find(&caller->paths, return_address, frame);
        if (LIKELY(entry && entry->function == function &&
                   entry->context ==
                       atomic_load_explicit(&caller->calls.context, memory_order_relaxed))) {
            caller->frame = frame;
            caller->return_address = return_address;
            return entry->site;
        }
    }
    return call_site_learn(function, return_address, frame);
}

INLINE bool call_enter(struct call *call, struct site *site)
{
    call->site = site;
    call->caller = this_caller;
    return LIKELY(site);
}

INLINE void call_start_inline(struct call *call)
{
    struct thread_calls *calls = &call->caller->calls;
    atomic_store_explicit(&calls->began, clock_ticks(), memory_order_relaxed);
    atomic_store_explicit(&calls->in_progress, call->site, memory_order_release);
}

INLINE void call_stop_inline(struct call *call)
{
    uint64_t ended = clock_ticks();
    struct thread_calls *calls = &call->caller->calls;
    uint64_t began = atomic_load_explicit(&calls->began, memory_order_relaxed);
    call->time = ended - began;
    call->gap = began - calls->last_ended;
    calls->last_ended = ended;
}

INLINE bool call_succeeded(struct call *call, int result)
{
    call->result = result;
    return LIKELY(result == MPI_SUCCESS);
}

INLINE void call_leave_inline(struct call *call)
{
    struct cell *cell = site_cell(call->site, call->key, call->communicator);
    atomic_store_explicit(&call->caller->calls.in_progress, NULL, memory_order_relaxed);
    cell_add(cell, call->time, call->sent, call->received);
    if (UNLIKELY(call->time > cell->max_time))
        cell->max_time = call->time;
    cell->gap += call->gap;
    if (UNLIKELY(call->gap < cell->min_gap))
        cell->min_gap = call->gap;
    void (*after_call)(void) = call->caller->calls.after_call;
    if (UNLIKELY(after_call))
        after_call();
}

void call_start_shared(struct call *call);
void call_stop_shared(struct call *call);
void call_leave_shared(struct call *call);

#endif
