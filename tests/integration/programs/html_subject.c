/* Gives every view of the HTML report something to show. In each step, rank r passes (r + 1) KiB
 * round a ring, and rank 1 computes four times as long as the others. With an argument, rank 0
 * aborts at the end. */
#include <mpi.h>
#include <rankprof.h>
#include <time.h>
#include <unistd.h>

enum {
    STEPS = 20,
    MOST_RANKS = 8,
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void crunch(double seconds)
{
    volatile double sum = 0;
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        for (int i = 0; i < 100000; i++) /* </script><img src=x onerror=alert(1)> */
            sum += i;
}

__attribute__((noinline)) static void exchange(int rank, int size)
{
    static char out[MOST_RANKS * 1024];
    static char in[MOST_RANKS * 1024];
    MPI_Sendrecv(out, (rank + 1) * 1024, MPI_CHAR, (rank + 1) % size, 0, in, sizeof in, MPI_CHAR,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(100);
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < STEPS; step++) {
        rankprof_region_begin("=1+1,\"<b>step</b>\"");
        crunch(rank == 1 ? 0.02 : 0.005);
        MPI_Barrier(MPI_COMM_WORLD); /* the others wait here */
        exchange(rank, size);
        rankprof_region_end("=1+1,\"<b>step</b>\"");
    }
    if (argc > 1 && rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (argc > 1)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
