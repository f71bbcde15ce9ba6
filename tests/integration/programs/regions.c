/* Both ranks spend 40 rounds in "step". In each, they sleep for 0.1 s, and rank 0 then waits in
 * "halo" for 1,000 bytes that take another 0.01 s. Then rank 1 alone computes in "output", with two
 * threads. With an argument, the job is killed there. */
#include <mpi.h>
#include <pthread.h>
#include <rankprof.h>
#include <signal.h>
#include <unistd.h>

#include "compute/burn.h"

enum {
    MESSAGE = 1000,
    ROUNDS = 40,
};

static void step(int rank)
{
    char message[MESSAGE] = {0};
    rankprof_region_begin("step");
    usleep(100000);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        rankprof_region_begin("halo");
        MPI_Recv(message, MESSAGE, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        rankprof_region_end("halo");
    } else {
        usleep(10000);
        MPI_Send(message, MESSAGE, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
    rankprof_region_end("step");
}

static void *compute(void *unused)
{
    BURN(0.3);
    return unused;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < (argc > 1 ? 1 : ROUNDS); round++)
        step(rank);
    if (rank == 1) {
        pthread_t helper;
        rankprof_region_begin("output");
        pthread_create(&helper, NULL, compute, NULL);
        compute(NULL);
        pthread_join(helper, NULL);
        if (argc > 1)
            raise(SIGTERM);
        rankprof_region_end("output");
    }
    return MPI_Finalize();
}
