/* Runs waves of threads that each work at the bottom of a recursion. The first wave starts before
 * MPI does. Arguments: waves, threads in each, depth, and steps of work for each thread. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

#include "burn.h"

static long depth, steps;
static pthread_barrier_t start;

static NOT_INLINED void bottom(void)
{
    SPIN(steps)
}

static NOT_INLINED void descend(long level)
{
    if (level < depth)
        descend(level + 1);
    else
        bottom();
    __asm__ volatile("");
}

static void *member(void *unused)
{
    pthread_barrier_wait(&start);
    descend(0);
    return unused;
}

int main(int argc, char **argv)
{
    static pthread_t threads[1024];
    if (argc != 5)
        return 2;
    long waves = strtol(argv[1], NULL, 10), count = strtol(argv[2], NULL, 10);
    depth = strtol(argv[3], NULL, 10);
    steps = strtol(argv[4], NULL, 10);
    pthread_barrier_init(&start, NULL, count + 1);
    for (long wave = 0; wave < waves; wave++) {
        for (long index = 0; index < count; index++)
            pthread_create(&threads[index], NULL, member, NULL);
        if (wave == 0)
            MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
        pthread_barrier_wait(&start);
        for (long index = 0; index < count; index++)
            pthread_join(threads[index], NULL);
    }
    MPI_Finalize();
    return 0;
}
