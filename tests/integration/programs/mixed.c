/* The C half of mixed.f90. */
#include <mpi.h>
#include <stddef.h>

MPI_Fint start_and_post(void)
{
    static int values[8];
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Irecv(values, 8, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, &request);
    return MPI_Request_c2f(request);
}
