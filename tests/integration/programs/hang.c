/* Hangs: ranks 0 and 1 each wait for the other's message, and the rest wait for them. With an
 * argument, rank 1 computes for ever instead, so that there is no cycle. */
#include <mpi.h>

static volatile int converged;

__attribute__((noinline)) static void iterate(void)
{
    while (!converged)
        continue;
}

int main(int argc, char **argv)
{
    int rank, value = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* the receive */
    if (rank == 1 && argc > 1)
        iterate();
    if (rank == 1)
        MPI_Ssend(&value, 1, MPI_INT, 0, 8, MPI_COMM_WORLD); /* the send */
    MPI_Barrier(MPI_COMM_WORLD);                             /* the barrier */
    return MPI_Finalize();
}
