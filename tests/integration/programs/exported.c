/* Computes, passes messages round a ring and fetches from rank 0, in amounts that tests know. */
#include <mpi.h>
#include <time.h>

enum {
    STEPS = 10,
    DOUBLES = 16
};

static __attribute__((noinline)) double compute(void)
{
    volatile double sum = 0;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;)
        for (int i = 0; i < 100000; i++)
            sum += i;
    return sum;
}

static __attribute__((noinline)) double pass_on(int rank, int size)
{
    double out[DOUBLES] = {0}, in[DOUBLES];
    MPI_Sendrecv(out, DOUBLES, MPI_DOUBLE, (rank + 1) % size, 0, in, DOUBLES, MPI_DOUBLE,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return in[0];
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double sum = 0, *shared;
    for (int step = 0; step < STEPS; step++)
        sum += compute() + pass_on(rank, size);

    MPI_Win window;
    MPI_Win_allocate(sizeof sum, sizeof sum, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
    *shared = sum;
    MPI_Win_fence(0, window);
    if (rank == size - 1)
        MPI_Get(&sum, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
