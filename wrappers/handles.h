/* What is known about the handles of datatypes, communicators, windows and files.
 *
 * Each is stored under its C and its Fortran value, so a lookup converts nothing. Lookups take no
 * lock, and are safe for the snapshot writer. */
#ifndef RANKPROF_WRAPPERS_HANDLES_H
#define RANKPROF_WRAPPERS_HANDLES_H

#include <stdatomic.h>

#include "record/communicators.h"
#include "record/pair_table.h"
#include "wrappers/implementation.h"

enum handle_kind {
    HANDLE_COMMUNICATOR,
    HANDLE_TYPE,
    HANDLE_WINDOW,
    HANDLE_FILE,
};

/* A handle's value, with its kind and language in the top bits. */
typedef uint64_t handle_key;

enum {
    HANDLE_KIND_SHIFT = 61,
    HANDLE_BUCKET_BITS = 11,
};

#define FORTRAN_KEY_BIT ((handle_key)1 << 63)
#define C_KEY(kind, handle) ((handle_key)(kind) << HANDLE_KIND_SHIFT | handle_value(handle))
#define handle_value(handle) \
    (sizeof(handle) == sizeof(int) ? (uint32_t)(uintptr_t)(handle) : (uintptr_t)(handle))

INLINE handle_key fortran_key(enum handle_kind kind, const MPI_Fint *handle)
{
    return FORTRAN_KEY_BIT | (handle_key)kind << HANDLE_KIND_SHIFT | (uint32_t)*handle;
}

struct handle_facts {
    union {
        uint64_t size;                     /* of a datatype */
        struct communicator *communicator; /* of the others */
    };
    struct file_totals *file;
};

struct handle {
    _Atomic handle_key key; /* 0 in a free node */
    struct handle_facts facts;
    struct handle *_Atomic next;
};

extern HIDDEN struct handle handle_buckets[1 << HANDLE_BUCKET_BITS];

INLINE struct handle *handle_bucket(handle_key key)
{
    return &handle_buckets[key * GOLDEN_RATIO >> (64 - HANDLE_BUCKET_BITS)];
}

INLINE struct handle *handle_find(handle_key key)
{
    struct handle *handle = handle_bucket(key);
    while (UNLIKELY(handle->key != key) && (handle = handle->next))
        continue;
    return handle;
}

/* The handle must be valid. */
void handle_add(handle_key key, struct handle_facts facts);

/* Call before MPI frees the handle, which it may hand out again at once. Returns what was known. */
struct handle_facts handle_remove(handle_key key);

/* The key of the handle that an argument points to. */
handle_key handle_at(enum handle_kind kind, const void *argument, bool fortran);

MPI_Comm communicator_of(handle_key key);

uint64_t type_size_learn(handle_key type);

/* With a count of 0, the datatype is not looked at: it need not be valid then. */
INLINE uint64_t bytes_of(MPI_Count count, handle_key type)
{
    if (UNLIKELY(count <= 0))
        return 0;
    const struct handle *handle = handle_find(type);
    return (uint64_t)count * (LIKELY(handle) ? handle->facts.size : type_size_learn(type));
}

#endif
