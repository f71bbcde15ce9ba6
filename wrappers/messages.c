/* The less common forms of point-to-point calls: persistent, matched and two-way. */
#include "wrappers/messages.h"

/* Keeps messages apart from requests, which may have the same values. */
#define MESSAGE_BIT ((uint64_t)1 << 62)

/* MPI libraries leave the status of MPI_Isendrecv empty, so the size of its buffer has to do. */
void post_reply(struct call *call, MPI_Count count, handle_key type, int peer, int tag,
                const void *request)
{
    if (peer == MPI_PROC_NULL)
        return;
    call->received = bytes_of(count, type);
    struct request *posted = request_post(call, request, REQUEST_REPLY, peer, tag);
    if (posted)
        posted->received = call->received;
    if (call->received > call->sent)
        call->key = (call->key & ~(uint64_t)CELL_BIN) | cell_size(call->received);
}

void post_collective(struct call *call, const void *request)
{
    request_post(call, request, REQUEST_COLLECTIVE, MPI_PROC_NULL, MPI_ANY_TAG);
}

void note_probe(struct call *call, const any_status *status)
{
    if (status->MPI_SOURCE != MPI_PROC_NULL)
        note_peer(call, call->communicator, PEER_AWAITED_SENDER, status->MPI_SOURCE,
                  status_bytes(status));
}

void note_update(struct call *call, bool sends, MPI_Count count, handle_key type,
                 MPI_Count result_count, handle_key result_type, int peer)
{
    if (!sends || peer == MPI_PROC_NULL) {
        note_fetch(call, result_count, result_type, peer);
        return;
    }
    note_send(call, count, type, peer);
    note_second_half(call, PEER_FETCHED, peer, bytes_of(result_count, result_type));
}

static MPI_Message message_at(const struct call *call, const void *message)
{
    return call->fortran ? PMPI_Message_f2c(*(const MPI_Fint *)message)
                         : *(const MPI_Message *)message;
}

void post_message(struct call *call, const int *found, const void *message)
{
    if (found && !*found)
        return;
    MPI_Message handle = message_at(call, message);
    if (handle != MPI_MESSAGE_NO_PROC)
        request_add(call, MESSAGE_BIT | handle_value(handle), REQUEST_COLLECTIVE, MPI_PROC_NULL, 0);
}

void take_message(struct call *call, const void *message)
{
    if (!message)
        return;
    MPI_Message handle = message_at(call, message);
    struct request *matched = request_find(MESSAGE_BIT | handle_value(handle), UINT64_MAX);
    if (matched) {
        call->communicator = matched->communicator;
        request_remove(matched);
    }
}

/* Moves what the call would have counted into the request. */
static void prepare(struct call *call, const void *request, enum request_kind kind, int peer,
                    int tag)
{
    struct request *prepared = request_post(call, request, kind, peer, tag);
    if (prepared) {
        prepared->is_persistent = true;
        prepared->is_active = false;
        prepared->key = call->key;
        prepared->sent = call->sent;
        prepared->received = call->received;
    }
    call->key = call->sent = call->received = 0;
}

void prepare_send(struct call *call, int partitions, MPI_Count count, handle_key type, int peer,
                  int tag, const void *request)
{
    note_send(call, partitions * count, type, peer);
    prepare(call, request, REQUEST_SEND, peer, tag);
}

void prepare_receive(struct call *call, int peer, int tag, const void *request)
{
    call->key = peer == MPI_PROC_NULL ? cell_size(0) : 0;
    prepare(call, request, REQUEST_RECEIVE, peer, tag);
}

/* The standard has both sides of a partitioned transfer agree on its size. */
void prepare_partitioned_receive(struct call *call, int partitions, MPI_Count count,
                                 handle_key type, int peer, int tag, const void *request)
{
    call->received = peer == MPI_PROC_NULL ? 0 : bytes_of(partitions * count, type);
    call->key = cell_size(call->received);
    prepare(call, request, REQUEST_REPLY, peer, tag);
}

void prepare_collective(struct call *call, const void *request)
{
    prepare(call, request, REQUEST_COLLECTIVE, MPI_PROC_NULL, MPI_ANY_TAG);
}
