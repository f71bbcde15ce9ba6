/* A ring exchange and a hot loop, under names that a terminal or a spreadsheet would act on. */
#include <mpi.h>
#include <rankprof.h>
#include <time.h>

static volatile double sink;

__attribute__((noinline)) static void compute(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
        for (int i = 0; i < 1000000; i++)
            sink = sink * 0.5 + i; /* the hot line */
}

__attribute__((noinline)) static void pass_on(MPI_Comm ring, int bytes)
{
    static char sent[4096];
    static char received[4096];
    int rank;
    int size;
    MPI_Request request;
    MPI_Comm_rank(ring, &rank);
    MPI_Comm_size(ring, &size);
    MPI_Irecv(received, bytes, MPI_CHAR, (rank + size - 1) % size, 0, ring, &request);
    MPI_Send(sent, bytes * (rank == 0 ? 2 : 1) / 2, MPI_CHAR, (rank + 1) % size, 0, ring);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm ring;
    MPI_Comm_dup(MPI_COMM_WORLD, &ring); /* the ring is made */
    MPI_Comm_set_name(ring, argv[1]);
    compute();
    rankprof_region_begin(argv[1]);
    for (int step = 0; step < 10; step++)
        pass_on(ring, 16);
    rankprof_region_end(argv[1]);
    pass_on(ring, 4096);
    MPI_Finalize();
    return 0;
}
