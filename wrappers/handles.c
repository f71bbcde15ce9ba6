/* Adds and removes handles. Nodes are reused but never freed, so readers need no lock. */
#include "wrappers/handles.h"

#include <pthread.h>
#include <stdlib.h>

#define VALUE_BITS (((handle_key)1 << HANDLE_KIND_SHIFT) - 1)

/* The same handle in the other language. */
#define OTHER_KEY(key, kind, Type, Name)                   \
    ((key)&FORTRAN_KEY_BIT                                 \
         ? C_KEY(kind, PMPI_##Name##_f2c((MPI_Fint)(key))) \
         : fortran_key(kind, &(MPI_Fint){PMPI_##Name##_c2f((Type)(uintptr_t)((key)&VALUE_BITS))}))

struct handle handle_buckets[1 << HANDLE_BUCKET_BITS];
static pthread_mutex_t change_lock = PTHREAD_MUTEX_INITIALIZER;

static handle_key other_key(handle_key key)
{
    switch ((key & ~FORTRAN_KEY_BIT) >> HANDLE_KIND_SHIFT) {
    case HANDLE_TYPE:
        return OTHER_KEY(key, HANDLE_TYPE, MPI_Datatype, Type);
    case HANDLE_WINDOW:
        return OTHER_KEY(key, HANDLE_WINDOW, MPI_Win, Win);
    case HANDLE_FILE:
        return OTHER_KEY(key, HANDLE_FILE, MPI_File, File);
    default:
        return OTHER_KEY(key, HANDLE_COMMUNICATOR, MPI_Comm, Comm);
    }
}

static uintptr_t c_value(handle_key key)
{
    return (key & FORTRAN_KEY_BIT ? other_key(key) : key) & VALUE_BITS;
}

MPI_Comm communicator_of(handle_key key)
{
    return (MPI_Comm)c_value(key);
}

handle_key handle_at(enum handle_kind kind, const void *argument, bool fortran)
{
    if (fortran)
        return fortran_key(kind, argument);
    switch (kind) {
    case HANDLE_TYPE:
        return C_KEY(kind, *(const MPI_Datatype *)argument);
    case HANDLE_WINDOW:
        return C_KEY(kind, *(const MPI_Win *)argument);
    case HANDLE_FILE:
        return C_KEY(kind, *(const MPI_File *)argument);
    default:
        return C_KEY(kind, *(const MPI_Comm *)argument);
    }
}

static void store(handle_key key, struct handle_facts facts)
{
    struct handle *handle = handle_find(key);
    if (!handle)
        handle = handle_bucket(key);
    while (handle->key && handle->key != key) {
        if (!handle->next)
            handle->next = calloc(1, sizeof *handle);
        if (!(handle = handle->next))
            return;
    }
    handle->facts = facts;
    handle->key = key;
}

void handle_add(handle_key key, struct handle_facts facts)
{
    handle_key other = other_key(key);
    pthread_mutex_lock(&change_lock);
    store(key, facts);
    store(other, facts);
    pthread_mutex_unlock(&change_lock);
}

struct handle_facts handle_remove(handle_key key)
{
    struct handle *handle = key ? handle_find(key) : NULL;
    if (!handle)
        return (struct handle_facts){0};
    struct handle_facts facts = handle->facts;
    struct handle *other = handle_find(other_key(key));
    handle->key = 0;
    if (other)
        other->key = 0;
    return facts;
}

uint64_t type_size_learn(handle_key type)
{
    MPI_Count size = 0;
    MPI_Datatype datatype = (MPI_Datatype)c_value(type);
    if (datatype == MPI_DATATYPE_NULL || PMPI_Type_size_x(datatype, &size) != MPI_SUCCESS)
        return 0;
    handle_add(type, (struct handle_facts){.size = size > 0 ? (uint64_t)size : 0});
    return size > 0 ? (uint64_t)size : 0;
}
