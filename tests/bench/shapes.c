/* Programs of awkward shapes: shapes paths|depth|threads COUNT. Each calls MPI and computes. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define DISTINCT __attribute__((noinline))
#define NO_TAIL_CALL __asm__ volatile("")

enum {
    ROUNDS = 10,
    WORK = 100000000, /* steps in all, whatever the shape */
    MAX_THREADS = 4096,
};

static long count;

static void leaf(MPI_Comm communicator, long steps)
{
    for (volatile long step = 0; step < steps; step++)
        continue;
    int value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, communicator);
}

static void odd(long number);

/* The bits of a number choose its path. */
static DISTINCT void even(long number)
{
    if (number < 2)
        leaf(MPI_COMM_SELF, WORK / ROUNDS / count);
    else
        (number & 1 ? odd : even)(number / 2);
    NO_TAIL_CALL;
}

static DISTINCT void odd(long number)
{
    if (number < 2)
        leaf(MPI_COMM_SELF, WORK / ROUNDS / count + 1);
    else
        (number & 1 ? odd : even)(number / 2);
    NO_TAIL_CALL;
}

static DISTINCT void descend(long depth)
{
    leaf(MPI_COMM_SELF, WORK / ROUNDS / count);
    if (depth > 1)
        descend(depth - 1);
    NO_TAIL_CALL;
}

static void *member(void *communicator)
{
    for (int round = 0; round < ROUNDS; round++)
        leaf(*(MPI_Comm *)communicator, WORK / ROUNDS / count);
    return NULL;
}

static void run_threads(void)
{
    static pthread_t threads[MAX_THREADS];
    static MPI_Comm communicators[MAX_THREADS];
    for (long i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_SELF, &communicators[i]);
        if (pthread_create(&threads[i], NULL, member, &communicators[i]) != 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1)
        return 2;
    if (strcmp(argv[1], "threads") == 0 && count <= MAX_THREADS)
        run_threads();
    for (int round = 0; round < ROUNDS; round++) {
        if (strcmp(argv[1], "depth") == 0)
            descend(count);
        for (long number = 1; strcmp(argv[1], "paths") == 0 && number <= count; number++)
            even(number);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
