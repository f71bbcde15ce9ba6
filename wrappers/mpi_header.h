/* mpi.h, with the functions that MPI 3 removed: old programs still call them. */
#ifndef RANKPROF_WRAPPERS_MPI_HEADER_H
#define RANKPROF_WRAPPERS_MPI_HEADER_H

#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#define OMPI_WANT_MPI_INTERFACE_WARNING 0
#include <mpi.h>

#endif
