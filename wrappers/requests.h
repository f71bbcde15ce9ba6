/* What is known about the requests in flight, and about matched messages.
 *
 * One table serves all threads, since one may complete what another has posted. It takes no lock:
 * nodes are reused but never freed, and threads claim them by compare-and-swap. */
#ifndef RANKPROF_WRAPPERS_REQUESTS_H
#define RANKPROF_WRAPPERS_REQUESTS_H

#include "wrappers/call.h"

enum request_kind {
    REQUEST_RECEIVE, /* its size is known once it is complete */
    REQUEST_REPLY,   /* receives, and its sizes are known from the start */
    REQUEST_SEND,
    REQUEST_COLLECTIVE, /* or a matched message: only the communicator matters */
    REQUEST_READ,
    REQUEST_WRITE,
};

struct request {
    _Alignas(64) _Atomic uint64_t handle; /* 0 in a free node */
    struct request *_Atomic next;
    uint64_t posted; /* when the call that made it returned */
    struct site *site;
    uint64_t time; /* of the call that posted or started it */
    struct communicator *communicator;
    int peer;
    int tag;
    enum request_kind kind;
    bool is_persistent;
    bool is_active;

    /* What each start of a persistent request counts. */
    uint64_t key;
    uint64_t sent;
    uint64_t received;
    struct file_totals *file;
};

enum {
    REQUEST_BUCKET_BITS = 13,
};

extern HIDDEN struct request request_buckets[1 << REQUEST_BUCKET_BITS];

/* Whether several threads may be in MPI at once. MPI may then give a handle to a new request before
 * the wrapper that completed the old one has taken it out of the table. */
extern HIDDEN bool requests_are_shared;

INLINE struct request *request_bucket(uint64_t handle)
{
    return &request_buckets[handle * GOLDEN_RATIO >> (64 - REQUEST_BUCKET_BITS)];
}

struct request *request_search(uint64_t handle, uint64_t moment);
struct request *request_claim(uint64_t handle);

/* The request that had this handle at the given moment, or NULL. */
INLINE struct request *request_find(uint64_t handle, uint64_t moment)
{
    struct request *request = request_bucket(handle);
    if (LIKELY(request->handle == handle && !requests_are_shared))
        return request;
    return request_search(handle, moment);
}

/* Enters an active request that the call has made. Returns NULL if memory has run out. */
INLINE struct request *request_add(const struct call *call, uint64_t handle, enum request_kind kind,
                                   int peer, int tag)
{
    struct request *request = request_bucket(handle);
    if (UNLIKELY(request->handle || request->next || requests_are_shared) &&
        !(request = request_claim(handle)))
        return NULL;
    request->posted = call->caller->calls.last_ended;
    request->site = call->site;
    request->time = call->time;
    request->communicator = call->communicator;
    request->peer = peer;
    request->tag = tag;
    request->kind = kind;
    request->is_persistent = false;
    request->is_active = true;
    atomic_store_explicit(&request->handle, handle, memory_order_release);
    return request;
}

/* The same for the request that an argument points to. NULL also if it needs no entry. */
struct request *request_post(struct call *call, const void *request, enum request_kind kind,
                             int peer, int tag);

INLINE void request_remove(struct request *request)
{
    atomic_store_explicit(&request->handle, 0, memory_order_release);
}

/* An element of an array of requests, as the program passed it. */
INLINE MPI_Request request_at(const struct call *call, const void *requests, int index)
{
    return call->fortran ? PMPI_Request_f2c(((const MPI_Fint *)requests)[index])
                         : ((const MPI_Request *)requests)[index];
}

#endif
