/* What the wrappers know about the two families of MPI library, beyond the standard. */
#ifndef RANKPROF_WRAPPERS_IMPLEMENTATION_H
#define RANKPROF_WRAPPERS_IMPLEMENTATION_H

#include <stdbool.h>
#include <stdint.h>

#include "record/attributes.h"
#include "wrappers/mpi_header.h"

/* In both families, a Fortran status has the bytes of a C status, but only an int's alignment. */
typedef MPI_Status any_status __attribute__((aligned(sizeof(int))));
_Static_assert(sizeof(MPI_Fint) == sizeof(int), "Fortran's INTEGER must be as wide as C's int");

/* status_is_cancelled and status_bytes say what MPI_Test_cancelled and MPI_Get_count would. The
 * fields that they read are part of each family's binary interface.
 *
 * request_is_shared tells a handle that stands for any request that was complete from the start.
 *
 * FORTRAN_SENTINELS lists S(what, symbol, offset) for each Fortran constant that is an address. */
#if defined(OPEN_MPI)

INLINE bool status_is_cancelled(const any_status *status)
{
    return status->_cancelled;
}

INLINE uint64_t status_bytes(const any_status *status)
{
    return status->_ucount;
}

extern char ompi_request_empty __attribute__((weak));

INLINE bool request_is_shared(MPI_Request request)
{
    return (void *)request == &ompi_request_empty;
}

#define FORTRAN_SENTINELS(S)                            \
    S(IN_PLACE, mpi_fortran_in_place_, 0)               \
    S(STATUS_IGNORE, mpi_fortran_status_ignore_, 0)     \
    S(STATUSES_IGNORE, mpi_fortran_statuses_ignore_, 0) \
    S(ARGV_NULL, mpi_fortran_argv_null_, 0)             \
    S(ARGVS_NULL, mpi_fortran_argvs_null_, 0)

#elif defined(MPICH_NAME)

INLINE bool status_is_cancelled(const any_status *status)
{
    return status->count_hi_and_cancelled & 1;
}

INLINE uint64_t status_bytes(const any_status *status)
{
    return (uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
           (unsigned)status->count_lo;
}

INLINE bool request_is_shared(MPI_Request request)
{
    const unsigned built_in = 1;
    return (unsigned)request >> 30 == built_in;
}

#define FORTRAN_SENTINELS(S)                                    \
    S(IN_PLACE, mpipriv1_, sizeof(MPI_Fint))                    \
    S(STATUS_IGNORE, mpipriv1_, 2 * sizeof(MPI_Fint))           \
    S(STATUSES_IGNORE, mpipriv2_, 0)                            \
    S(ARGVS_NULL, mpiprivc_, 0)                                 \
    S(ARGV_NULL, mpiprivc_, 1)                                  \
    S(IN_PLACE, MPIR_F08_MPI_IN_PLACE, 0)                       \
    S(STATUS_IGNORE, MPIR_F08_MPI_STATUS_IGNORE_OBJ, 0)         \
    S(STATUSES_IGNORE, MPIR_F08_MPI_STATUSES_IGNORE_OBJ, 0)     \
    S(ARGV_NULL, __mpi_f08_link_constants_MOD_mpi_argv_null, 0) \
    S(ARGVS_NULL, __mpi_f08_link_constants_MOD_mpi_argvs_null, 0)

#else
#error "this MPI is derived from neither Open MPI nor MPICH; add it to implementation.h"
#endif

#endif
