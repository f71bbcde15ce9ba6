/* The steps of the calls that start requests, wait for them or test them. */
#ifndef RANKPROF_WRAPPERS_COMPLETION_H
#define RANKPROF_WRAPPERS_COMPLETION_H

#include <string.h>

#include "wrappers/files.h"
#include "wrappers/messages.h"

bool caller_make_room(struct caller *caller, int requests);

/* MPI overwrites the handles that it completes, so keep a copy. */
INLINE void await_requests(struct call *call, int count, const void *requests)
{
    struct caller *caller = call->caller;
    if (UNLIKELY(!requests || (count > caller->capacity && !caller_make_room(caller, count))))
        count = 0;
    caller->request_count = count;
    MPI_Request *copy = caller->requests;
    if (!call->fortran && count > 4) {
        memcpy(copy, requests, (size_t)count * sizeof *copy);
        return;
    }
    for (int i = 0; i < count; i++) {
        copy[i] = request_at(call, requests, i);
        __asm__(""); /* keeps the compiler from making this short loop a call of memcpy */
    }
}

INLINE void *keep_statuses(struct call *call, void *statuses)
{
    bool ignored = call->fortran ? fortran_is(FORTRAN_STATUSES_IGNORE, statuses)
                                 : statuses == MPI_STATUSES_IGNORE;
    return ignored && call->caller->request_count > 0 ? call->caller->statuses : statuses;
}

/* What arrived counts on the call that posted the request, in this thread's own statistics. */
INLINE void note_arrival(const struct call *call, const struct request *request, uint64_t bytes)
{
    struct site *site = request->site;
    if (UNLIKELY(site->owner != &call->caller->calls))
        site = site_find(&call->caller->calls, site->function, site->frame, site->region);
    cell_add(site_cell(site, CELL_DETAIL | cell_size(bytes), request->communicator), request->time,
             0, bytes);
}

INLINE uint64_t time_share(const struct call *call)
{
    return call->time / (uint64_t)call->caller->request_count;
}

INLINE void complete(struct call *call, int index, const any_status *status)
{
    MPI_Request handle = call->caller->requests[index];
    if (request_is_shared(handle) || handle == MPI_REQUEST_NULL)
        return;
    struct request *request = request_find(handle_value(handle), call->caller->calls.began);
    if (UNLIKELY(!request || !request->is_active))
        return;
    struct communicator *communicator = request->communicator;
    if (!call->communicator)
        call->communicator = communicator;
    if (LIKELY(request->kind == REQUEST_RECEIVE)) {
        bool arrived = !status_is_cancelled(status);
        note_arrival(call, request, arrived ? status_bytes(status) : 0);
        if (arrived)
            note_peer(call, communicator, PEER_AWAITED_SENDER, status->MPI_SOURCE,
                      status_bytes(status));
    } else if (request->kind == REQUEST_READ) {
        note_arrival(call, request, status_bytes(status));
        file_request_ended(request, status_bytes(status), time_share(call));
    } else if (request->kind == REQUEST_WRITE) {
        file_request_ended(request, 0, time_share(call));
    } else if (request->kind != REQUEST_COLLECTIVE) {
        bool sends = request->kind == REQUEST_SEND;
        note_peer(call, communicator, sends ? PEER_AWAITED_RECEIVER : PEER_AWAITED_SENDER,
                  request->peer, sends ? 0 : request->received);
    }
    if (UNLIKELY(request->is_persistent))
        request->is_active = false;
    else
        request_remove(request);
}

/* Enters a persistent request under a new handle. Returns NULL if memory has run out. */
struct request *request_renew(struct call call, struct request *request, MPI_Request handle);

INLINE void start_requests(struct call *call, const void *requests)
{
    for (int i = 0, count = call->caller->request_count; i < count; i++) {
        MPI_Request before = call->caller->requests[i], after = request_at(call, requests, i);
        struct request *request = request_find(handle_value(before), call->caller->calls.began);
        /* Open MPI replaces a buffered send whose last message has not left yet. */
        if (UNLIKELY(request && after != before))
            request = request_renew(*call, request, after);
        if (UNLIKELY(!request || !request->is_persistent))
            continue;
        if (!call->communicator)
            call->communicator = request->communicator;
        request->site = call->site;
        request->time = time_share(call);
        request->is_active = request->kind == REQUEST_COLLECTIVE || request->peer != MPI_PROC_NULL;
        if (request->key)
            cell_add(site_cell(call->site, CELL_DETAIL | request->key, request->communicator),
                     request->time, request->sent, request->received);
    }
}

/* Below, `done` is NULL for a call that waits. */

INLINE void complete_all(struct call *call, const int *done, const any_status *statuses)
{
    if (done && !*done) {
        call->key = CELL_EMPTY_POLL;
        return;
    }
    for (int i = 0, count = call->caller->request_count; i < count; i++)
        complete(call, i, &statuses[i]);
}

INLINE void complete_at(struct call *call, int index, const any_status *status)
{
    if (index == MPI_UNDEFINED)
        return;
    index -= call->fortran_2008 ? fortran_2008_first_index() : call->fortran;
    if (index >= 0 && index < call->caller->request_count)
        complete(call, index, status);
}

INLINE void complete_any(struct call *call, const int *done, const int *index,
                         const any_status *status)
{
    if (done && !*done)
        call->key = CELL_EMPTY_POLL;
    else
        complete_at(call, *index, status);
}

INLINE void complete_some(struct call *call, const int *done, const int *indices,
                          const any_status *statuses)
{
    note_poll(call, done);
    for (int i = 0; *done != MPI_UNDEFINED && i < *done; i++)
        complete_at(call, indices[i], &statuses[i]);
}

/* After an error: counts the requests whose status tells of success, if there is a status for each,
 * and drops the others that MPI has freed. It takes a copy so that the wrapper's own struct call
 * can stay in registers. */
void settle_failed(struct call call, const void *requests, const any_status *statuses);

#define forget_failed(call, requests, statuses) settle_failed(*(call), requests, statuses)

void forget_request(struct call *call, const void *request);

#endif
