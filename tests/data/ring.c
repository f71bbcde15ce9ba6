/* The program of the stored profiles: each rank passes 100 messages of 800 bytes to the next. */
#include <mpi.h>

static __attribute__((noinline)) void pass_on(double *values, int rank, int size)
{
    MPI_Sendrecv_replace(values, 100, MPI_DOUBLE, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    values[0]++;
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    double values[100] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 100; step++)
        pass_on(values, rank, size);
    MPI_Finalize();
    return 0;
}
