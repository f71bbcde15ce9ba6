/* Rank 0 is outside MPI for a second, and then in MPI for one, while it holds 64 MiB more. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK = 64 << 20,
    MESSAGE = 1000,
};

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sleep(1);
    char *block = malloc(BLOCK);
    if (rank == 0) {
        memset(block, 1, BLOCK);
        MPI_Recv(block, MESSAGE, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        sleep(1);
        MPI_Send(block, MESSAGE, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    free(block);
}
