/* What the Fortran wrappers need beyond the C ones. Each forwards its arguments untouched to its
 * own profiling twin in MPI's Fortran library, so special addresses are recognised, never
 * translated. */
#ifndef RANKPROF_WRAPPERS_FORTRAN_H
#define RANKPROF_WRAPPERS_FORTRAN_H

#include <stdatomic.h>
#include <stddef.h>

#include "wrappers/implementation.h"

enum fortran_sentinel {
    FORTRAN_IN_PLACE,
    FORTRAN_STATUS_IGNORE,
    FORTRAN_STATUSES_IGNORE,
    FORTRAN_ARGV_NULL,
    FORTRAN_ARGVS_NULL,
    FORTRAN_SENTINEL_COUNT,
};

/* mpi_f08 may have addresses of its own, hence two of each. Set by the first fortran_twin. */
extern HIDDEN const void *fortran_sentinels[FORTRAN_SENTINEL_COUNT][2];

/* The paths of MPI's Fortran libraries, ending with NULL. The generator defines it. */
extern HIDDEN const char *const fortran_libraries[];

/* The name of the twin of MPI_Waitany in mpi_f08, likewise. */
extern HIDDEN const char fortran_2008_waitany[];

/* The index that mpi_f08 returns for the first of an array of requests. It should be 1, but some
 * releases of MPICH count from 0. */
int fortran_2008_first_index(void);

/* Finds a twin as the code at `caller` would. Without one the call cannot be made, so it aborts. */
void *fortran_twin(const char *name, const void *caller);

/* Declares `twin`. The library does not link MPI's Fortran libraries, which C programs would then
 * have to load, so a twin is looked up at its first call. */
#define FORTRAN_TWIN(Result, name, ...)                                    \
    static void *_Atomic found;                                            \
    void *address = atomic_load_explicit(&found, memory_order_acquire);    \
    if (UNLIKELY(!address))                                                \
        found = address = fortran_twin(name, __builtin_return_address(0)); \
    Result (*twin)(__VA_ARGS__) = (Result(*)(__VA_ARGS__))address

/* In mpi_f08 the error argument is optional. */
#define KEEP_ERROR(error)             \
    MPI_Fint own_error = MPI_SUCCESS; \
    error = error ? error : &own_error

INLINE bool fortran_is(enum fortran_sentinel sentinel, const void *address)
{
    return address == fortran_sentinels[sentinel][0] || address == fortran_sentinels[sentinel][1];
}

#define fortran_is_in_place(buffer) fortran_is(FORTRAN_IN_PLACE, buffer)

/* Characters that need not end in a zero. */
struct text {
    const char *characters;
    size_t length;
};

/* A Fortran string without its leading and trailing blanks. */
struct text fortran_text(const char *characters, size_t length);

#endif
