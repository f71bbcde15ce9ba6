/* Tables 10 to 29: the call tree, and the MPI calls that hang on it. */
#ifndef RANKPROF_FORMAT_TABLES_CALLS_H
#define RANKPROF_FORMAT_TABLES_CALLS_H

enum frame_kind {
    FRAME_ADDRESS,
    FRAME_CUT,        /* stands for the outer frames of a stack that was too deep */
    FRAME_INCOMPLETE, /* stands for outer frames that could not be unwound */
    FRAME_FOLDED,     /* stands for every path that came after the memory cap was reached */
    FRAME_NAMED,      /* imported: a name and no address */
};

enum thread_kind {
    THREAD_MAIN,
    THREAD_PROGRAM,
    THREAD_OPENMP,
};

enum peer_direction {
    PEER_SENT,           /* data went to the peer: a send, put or accumulate. Part of the matrix. */
    PEER_FETCHED,        /* data came from the peer by a one-sided call. Part of the matrix. */
    PEER_AWAITED_SENDER, /* the call blocked on, or completed, a message from the peer */
    PEER_AWAITED_RECEIVER, /* the call completed a non-blocking send to the peer */
    PEER_ROOT,             /* the peer was the root of the collective; may be the rank itself */
};

/* clang-format off */

#define MODULES_COLUMNS(C) \
    C(path, KEY, TEXT)     \
    C(build_id, KEY, TEXT) /* hexadecimal */

/* A frame with its chain of parents is a call path. A parent comes before its children. The offset
 * is an ELF virtual address within the instruction: a return address is stored less one. */
#define FRAMES_COLUMNS(C)                         \
    C(parent, KEY, FRAME)                         \
    C(kind, KEY, NUMBER) /* enum frame_kind */    \
    C(module, KEY, MODULE)                        \
    C(offset, KEY, NUMBER)                        \
    C(name, KEY, TEXT)   /* only for FRAME_NAMED */

/* The identity is equal on all members of a communicator. */
#define COMMUNICATORS_COLUMNS(C)                                           \
    C(identity, KEY, NUMBER)                                               \
    C(name, FIELD, TEXT)                                                   \
    C(size, FIELD, NUMBER) /* of both groups, for an intercommunicator */  \
    C(constructor, FIELD, TEXT)                                            \
    C(frame, FIELD, FRAME) /* where it was made */

/* A parent comes before its children. */
#define REGIONS_COLUMNS(C) \
    C(parent, KEY, REGION) \
    C(name, KEY, TEXT)

/* Time includes nested regions and a visit that is still open. */
#define REGION_TIMES_COLUMNS(C)                                            \
    C(thread, KEY, NUMBER)                                                 \
    C(region, KEY, REGION)                                                 \
    C(calls, SUM, NUMBER)                                                  \
    C(time, SUM, TICKS)                                                    \
    C(open, MAX, NUMBER)   /* 1 if the thread was in it at the snapshot */ \
    C(elapsed, SUM, TICKS) /* the part of its time between MPI_Init and MPI_Finalize */

/* Thread 0 is the main thread. A new thread continues the row of an ended one that had the same
 * start routine. */
#define THREADS_COLUMNS(C)                                                      \
    C(thread, KEY, NUMBER)                                                      \
    C(kind, KEY, NUMBER)     /* enum thread_kind */                             \
    C(start, KEY, FRAME)     /* the start routine */                            \
    C(instances, SUM, NUMBER)                                                   \
    C(lifetime, SUM, TICKS)                                                     \
    C(mpi_time, SUM, TICKS)  /* without the calls that start and end MPI */

/* The frame is the caller's; the region is the innermost. A call that has not returned is counted,
 * with its time so far. The gap is the time since the thread's previous MPI call returned. */
#define CALLS_COLUMNS(C)                                             \
    C(thread, KEY, NUMBER)                                           \
    C(frame, KEY, FRAME)                                             \
    C(function, KEY, TEXT)                                           \
    C(region, KEY, REGION)                                           \
    C(communicator, KEY, COMMUNICATOR)                               \
    C(calls, SUM, NUMBER)                                            \
    C(time, SUM, TICKS)                                              \
    C(min_time, MIN, TICKS)                                          \
    C(max_time, MAX, TICKS)                                          \
    C(gap, SUM, TICKS)                                               \
    C(min_gap, MIN, TICKS)                                           \
    C(bytes_sent, SUM, NUMBER)                                       \
    C(bytes_received, SUM, NUMBER)                                   \
    C(empty_polls, SUM, NUMBER) /* tests and probes that found nothing */

/* Bin 0 holds empty messages and bin n those of 2^(n-1) to 2^n - 1 bytes. A call that sends and
 * receives counts by the larger amount. A non-blocking receive counts once it is complete. */
#define SIZES_COLUMNS(C)  \
    C(call, KEY, CALL)    \
    C(bin, KEY, NUMBER)   \
    C(calls, SUM, NUMBER) \
    C(time, SUM, TICKS)   \
    C(min_time, MIN, TICKS)

/* The rank is unknown for a peer outside the launch, and for peers past the limit. The time is the
 * whole time of the calls, so a Waitall gives its time to each of its peers. */
#define PEERS_COLUMNS(C)                                   \
    C(call, KEY, CALL)                                     \
    C(direction, KEY, NUMBER) /* enum peer_direction */    \
    C(world, KEY, WORLD)                                   \
    C(rank, DETAIL, NUMBER)                                \
    C(messages, SUM, NUMBER)                               \
    C(bytes, SUM, NUMBER)                                  \
    C(time, SUM, TICKS)

/* A call in progress, with a row for each of the first few peers that it waits for. */
#define PENDING_COLUMNS(C)                                                              \
    C(call, KEY, CALL)                                                                  \
    C(direction, KEY, NUMBER) /* PEER_AWAITED_*; unknown if not point-to-point */       \
    C(world, KEY, WORLD)                                                                \
    C(rank, DETAIL, NUMBER)   /* unknown for MPI_ANY_SOURCE */                          \
    C(tag, DETAIL, NUMBER)    /* unknown for MPI_ANY_TAG */                             \
    C(time, MAX, TICKS)       /* so far */

/* MPI-IO. */
#define FILES_COLUMNS(C)          \
    C(name, KEY, TEXT)            \
    C(opens, SUM, NUMBER)         \
    C(reads, SUM, NUMBER)         \
    C(bytes_read, SUM, NUMBER)    \
    C(read_time, SUM, TICKS)      \
    C(writes, SUM, NUMBER)        \
    C(bytes_written, SUM, NUMBER) \
    C(write_time, SUM, TICKS)     \
    C(region, KEY, REGION)

#define CALL_TABLES(T)                          \
    T(10, modules, MODULES_COLUMNS)             \
    T(11, frames, FRAMES_COLUMNS)               \
    T(12, communicators, COMMUNICATORS_COLUMNS) \
    T(13, regions, REGIONS_COLUMNS)             \
    T(14, region_times, REGION_TIMES_COLUMNS)   \
    T(15, threads, THREADS_COLUMNS)             \
    T(16, calls, CALLS_COLUMNS)                 \
    T(17, sizes, SIZES_COLUMNS)                 \
    T(18, peers, PEERS_COLUMNS)                 \
    T(19, pending, PENDING_COLUMNS)             \
    T(20, files, FILES_COLUMNS)

/* clang-format on */

#endif
