/* One thread's statistics of MPI calls.
 *
 * A site is a call path, an MPI function and a region. Its calls are added up in cells, one for
 * each communicator, size bin and peer, so that a call updates a single cell. Only the owning
 * thread writes; nothing moves, so the snapshot writer may read at any time. */
#ifndef RANKPROF_RECORD_SITES_H
#define RANKPROF_RECORD_SITES_H

#include <stdatomic.h>

#include "record/attributes.h"
#include "record/communicators.h"
#include "record/pair_table.h"
#include "record/threads.h"

/* Calls that are made while recording is paused go to sites that are never saved. */
#define PAUSED_REGION UINT32_MAX

struct mpi_function {
    const char *name;
    bool bounds_run; /* starts or ends MPI, and so lies outside the elapsed time */
};

/* The low bits of a cell's key. Above them lie the communicator's row and the peer's rank in it. */
enum cell_key {
    CELL_BIN = 0x7f, /* a size bin plus one, or 0 */
    CELL_DIRECTION_SHIFT = 7,
    CELL_DIRECTION = 7 << CELL_DIRECTION_SHIFT, /* an enum peer_direction plus one, or 0 */
    CELL_EMPTY_POLL = 1 << 10,
    CELL_DETAIL = 1 << 11, /* counts messages of calls that are counted elsewhere */
    CELL_ECHO = 1 << 12,   /* likewise for its bytes */
    CELL_COMMUNICATOR_SHIFT = 13,
    CELL_PEER_SHIFT = 37,
};

struct cell {
    uint64_t key;
    uint64_t calls;
    uint64_t time;
    uint64_t min_time;
    uint64_t max_time;
    uint64_t gap;
    uint64_t min_gap;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    struct cell *next;              /* with another peer */
    struct cell *_Atomic same_peer; /* with another bin */
};

/* The cells of a site that share a communicator: one row of the calls table. */
struct cell_group {
    struct cell_group *next;
    const struct communicator *communicator; /* may be NULL */
    struct cell *_Atomic cells;
};

struct site {
    struct cell *recent[2]; /* the last used, without and with CELL_DETAIL; never NULL */
    struct thread_calls *owner;
    const struct mpi_function *function;
    uint32_t frame;
    uint32_t region;
    struct cell_group *_Atomic groups;
    struct site *next;
    bool indexed; /* its groups and cells are in the index */
};

struct thread_calls {
    /* The region in the low half. The high half counts events that outdate what the thread has
     * cached. Other threads change both. */
    _Atomic uint64_t context;
    struct site *_Atomic in_progress;
    _Atomic uint64_t began; /* of the call in progress */
    uint64_t last_ended;
    void (*volatile after_call)(void); /* if set, the last step of each recorded call */
    struct pair_table index;           /* of sites, groups and cells */
    struct site *_Atomic sites;
    size_t peer_cells;
    struct site lost_site; /* these two take what there is no memory for, and are never saved */
    struct cell lost_cell;
};

void calls_init(struct thread_calls *calls);

/* Any thread may call these two. */
void calls_set_region(struct thread_calls *calls, uint32_t region);
void calls_outdate(struct thread_calls *calls);

/* Past the memory cap, a new site is replaced by the function's site at FOLDED_FRAME. */
struct site *site_find(struct thread_calls *calls, const struct mpi_function *function,
                       uint32_t frame, uint32_t region);

/* Past the memory cap or the limit on peers, a new cell is replaced by one with an unknown peer. */
struct cell *cell_find(struct site *site, uint64_t key, const struct communicator *communicator);

static inline uint64_t cell_size(uint64_t bytes)
{
    /* No message reaches 2^63 bytes, so the shift loses nothing. */
    return 64 - (uint64_t)__builtin_clzll(bytes << 1 | 1);
}

/* A negative rank stands for an unknown peer. */
static inline uint64_t cell_peer(enum peer_direction direction, int rank)
{
    return ((uint64_t)direction + 1) << CELL_DIRECTION_SHIFT | (uint64_t)rank << CELL_PEER_SHIFT;
}

static inline struct cell *site_cell(struct site *site, uint64_t key,
                                     const struct communicator *communicator)
{
    struct cell *cell = site->recent[(key & CELL_DETAIL) != 0];
    if (communicator)
        key |= (uint64_t)communicator->row << CELL_COMMUNICATOR_SHIFT;
    return LIKELY(cell->key == key) ? cell : cell_find(site, key, communicator);
}

static inline void cell_add(struct cell *cell, uint64_t time, uint64_t sent, uint64_t received)
{
    cell->calls++;
    cell->time += time;
    if (UNLIKELY(time < cell->min_time))
        cell->min_time = time;
    if (!__builtin_constant_p(sent) || sent)
        cell->bytes_sent += sent;
    if (!__builtin_constant_p(received) || received)
        cell->bytes_received += received;
}

/* Saves the rows of calls, sizes and peers. A call in progress is taken to be on the given
 * communicator. Returns its row and sets its time so far, or returns 0 if there is none. */
uint64_t sites_save(struct encoder *encoder, const struct thread_state *thread, uint64_t now,
                    const struct communicator *communicator, uint64_t *time_in_progress);

#endif
