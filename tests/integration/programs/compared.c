/* A program to compare with itself: compared DIVIDED REPEATED [MESSAGES], the first two in
 * milliseconds. The ranks share the first amount, and each does all of the second. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef MOVED
#line 1000
#endif

static void divided_work(int milliseconds, int ranks)
{
    usleep(1000 * milliseconds / ranks);
}

static void repeated_work(int milliseconds)
{
    usleep(1000 * milliseconds);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    divided_work(atoi(argv[1]), ranks);
    repeated_work(atoi(argv[2]));
    for (int i = 0; argc > 3 && i < atoi(argv[3]); i++)
        MPI_Sendrecv_replace(&(double){0}, 1, MPI_DOUBLE, (rank + 1) % ranks, 0,
                             (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
