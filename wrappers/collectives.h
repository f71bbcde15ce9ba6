/* The bytes of collective calls: the send and receive buffers that are significant on this rank,
 * with MPI_IN_PLACE counted as if they were separate. An argument that is not significant may hold
 * anything, so it is never looked at. */
#ifndef RANKPROF_WRAPPERS_COLLECTIVES_H
#define RANKPROF_WRAPPERS_COLLECTIVES_H

#include "wrappers/call.h"

/* The blocks of a buffer, one for each peer. */
struct blocks {
    MPI_Count count;
    const void *counts; /* or NULL, if all are alike */
    size_t count_width;
    handle_key type;
    const void *types; /* or NULL, if all are alike */
};

#define EACH(count_, type_) (&(struct blocks){.count = count_, .type = type_})
#define VARYING(counts_, type_) \
    (&(struct blocks){.counts = counts_, .count_width = sizeof *(counts_), .type = type_})
#define MIXED(counts_, types_) \
    (&(struct blocks){.counts = counts_, .count_width = sizeof *(counts_), .types = types_})

INLINE void note_volume(struct call *call, uint64_t sent, uint64_t received)
{
    call->key |= cell_size(sent > received ? sent : received);
    call->sent = sent;
    call->received = received;
}

/* What this rank does in a call with a root. On an intercommunicator the root has no share of its
 * own, and the others of its group do nothing. */
struct rooted {
    bool is_root;
    bool has_share;
};

INLINE struct rooted note_root(struct call *call, int root)
{
    const struct communicator *communicator = call->communicator;
    if (UNLIKELY(!communicator || root == MPI_PROC_NULL))
        return (struct rooted){false, false};
    if (UNLIKELY(root == MPI_ROOT))
        return (struct rooted){true, false};
    call->key = cell_peer(PEER_ROOT, root);
    return (struct rooted){!communicator->is_inter && communicator->rank == root, true};
}

INLINE void note_broadcast(struct call *call, MPI_Count count, handle_key type, int root)
{
    struct rooted role = note_root(call, root);
    uint64_t bytes = role.is_root || role.has_share ? bytes_of(count, type) : 0;
    note_volume(call, role.is_root ? bytes : 0, role.is_root ? 0 : bytes);
}

INLINE void note_allreduce(struct call *call, MPI_Count count, handle_key type)
{
    uint64_t bytes = bytes_of(count, type);
    note_volume(call, bytes, bytes);
}

void note_reduce(struct call *call, MPI_Count count, handle_key type, int root);
void note_exclusive_scan(struct call *call, MPI_Count count, handle_key type);
void note_reduce_scatter(struct call *call, const struct blocks *blocks);
void note_gather(struct call *call, bool in_place, const struct blocks *own,
                 const struct blocks *all, int root);
void note_scatter(struct call *call, bool in_place, const struct blocks *own,
                  const struct blocks *all, int root);
void note_allgather(struct call *call, bool in_place, const struct blocks *own,
                    const struct blocks *all);
void note_alltoall(struct call *call, bool in_place, const struct blocks *out,
                   const struct blocks *in);
void note_neighbor_allgather(struct call *call, const struct blocks *own, const struct blocks *in,
                             handle_key communicator);
void note_neighbor_alltoall(struct call *call, const struct blocks *out, const struct blocks *in,
                            handle_key communicator);

#endif
