/* The steps of point-to-point and one-sided calls, up to the posting of a request. */
#ifndef RANKPROF_WRAPPERS_MESSAGES_H
#define RANKPROF_WRAPPERS_MESSAGES_H

#include "wrappers/fortran.h"
#include "wrappers/requests.h"

INLINE void await_sender(struct call *call, int peer, int tag)
{
    call->caller->peer = peer;
    call->caller->tag = tag;
}

#define await_receiver await_sender

/* Returns the status to pass on: the program's own, unless it ignores it. */
INLINE void *keep_status(struct call *call, void *status)
{
    bool ignored =
        call->fortran ? fortran_is(FORTRAN_STATUS_IGNORE, status) : status == MPI_STATUS_IGNORE;
    return ignored ? &call->caller->status : status;
}

INLINE void note_transfer(struct call *call, enum peer_direction direction, int peer,
                          uint64_t bytes)
{
    call->key = cell_size(bytes) | (peer == MPI_PROC_NULL ? 0 : cell_peer(direction, peer));
    if (direction == PEER_SENT)
        call->sent = bytes;
    else
        call->received = bytes;
}

INLINE void note_send(struct call *call, MPI_Count count, handle_key type, int peer)
{
    note_transfer(call, PEER_SENT, peer, peer == MPI_PROC_NULL ? 0 : bytes_of(count, type));
}

INLINE void note_fetch(struct call *call, MPI_Count count, handle_key type, int peer)
{
    note_transfer(call, PEER_FETCHED, peer, peer == MPI_PROC_NULL ? 0 : bytes_of(count, type));
}

INLINE void note_receive(struct call *call, const any_status *status)
{
    note_transfer(call, PEER_AWAITED_SENDER, status->MPI_SOURCE, status_bytes(status));
}

/* Records a further peer of the call, without adding to its bytes. */
INLINE void note_peer(const struct call *call, const struct communicator *communicator,
                      enum peer_direction direction, int peer, uint64_t bytes)
{
    uint64_t key = CELL_DETAIL | CELL_ECHO | cell_peer(direction, peer);
    cell_add(site_cell(call->site, key, communicator), call->time, 0, bytes);
}

/* Adds the receiving half of a call that has sent. */
INLINE void note_second_half(struct call *call, enum peer_direction direction, int peer,
                             uint64_t bytes)
{
    if (peer == MPI_PROC_NULL)
        return;
    call->received = bytes;
    if (bytes > call->sent)
        call->key = (call->key & ~(uint64_t)CELL_BIN) | cell_size(bytes);
    note_peer(call, call->communicator, direction, peer, bytes);
}

INLINE void note_reply(struct call *call, const any_status *status)
{
    note_second_half(call, PEER_AWAITED_SENDER, status->MPI_SOURCE, status_bytes(status));
}

INLINE void note_poll(struct call *call, const int *found)
{
    call->key = *found ? 0 : CELL_EMPTY_POLL;
}

INLINE void post_send(struct call *call, int peer, int tag, const void *request)
{
    MPI_Request handle = request_at(call, request, 0);
    if (!request_is_shared(handle) && peer != MPI_PROC_NULL)
        request_add(call, handle_value(handle), REQUEST_SEND, peer, tag);
}

INLINE void post_receive(struct call *call, int peer, int tag, const void *request)
{
    MPI_Request handle = request_at(call, request, 0);
    if (UNLIKELY(peer == MPI_PROC_NULL || request_is_shared(handle)))
        call->key = cell_size(0);
    else
        request_add(call, handle_value(handle), REQUEST_RECEIVE, peer, tag);
}

void post_reply(struct call *call, MPI_Count count, handle_key type, int peer, int tag,
                const void *request);
void post_collective(struct call *call, const void *request);
void note_probe(struct call *call, const any_status *status);
void note_update(struct call *call, bool sends, MPI_Count count, handle_key type,
                 MPI_Count result_count, handle_key result_type, int peer);

/* A matched message carries its communicator from the probe to the receive. */
void post_message(struct call *call, const int *found, const void *message);
void take_message(struct call *call, const void *message);

/* A persistent request counts at each start. */
void prepare_send(struct call *call, int partitions, MPI_Count count, handle_key type, int peer,
                  int tag, const void *request);
void prepare_receive(struct call *call, int peer, int tag, const void *request);
void prepare_partitioned_receive(struct call *call, int partitions, MPI_Count count,
                                 handle_key type, int peer, int tag, const void *request);
void prepare_collective(struct call *call, const void *request);

#endif
