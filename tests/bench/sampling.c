/* What sampling costs a compute-bound loop at a given stack depth, and what a free lock costs.
 *
 * The difference is far smaller than that between two runs, so stretches with the recorder on and
 * paused take turns within one run. */
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../integration/programs/compute/burn.h"

enum {
    PAIRS = 101,
    STEPS = 20000000,
    BATCHES = 200,
    LOCKINGS = 20000,
};

static NOT_INLINED double stretch(long depth)
{
    if (depth > 0) {
        double seconds = stretch(depth - 1);
        __asm__ volatile("" : "+m"(seconds));
        return seconds;
    }
    double began = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    SPIN(STEPS)
    return seconds_on(CLOCK_THREAD_CPUTIME_ID) - began;
}

static int ascending(const void *first, const void *second)
{
    double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

static void time_sampling(long depth)
{
    double ratios[PAIRS];
    for (int pair = 0; pair < PAIRS; pair++) {
        MPI_Pcontrol(0);
        double paused = stretch(depth);
        MPI_Pcontrol(1);
        ratios[pair] = stretch(depth) / paused;
    }
    qsort(ratios, PAIRS, sizeof *ratios, ascending);
    printf("%f\n", ratios[PAIRS / 2] - 1);
}

#define TIME_LOCK(name, statement)                                \
    do {                                                          \
        double best = 1;                                          \
        for (int batch = 0; batch < BATCHES; batch++) {           \
            double began = seconds_on(CLOCK_MONOTONIC);           \
            for (int round = 0; round < LOCKINGS; round++) {      \
                statement;                                        \
            }                                                     \
            double seconds = seconds_on(CLOCK_MONOTONIC) - began; \
            best = seconds < best ? seconds : best;               \
        }                                                         \
        printf("%s %f\n", name, best / LOCKINGS * 1e9);           \
    } while (0)

static void time_locks(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
    omp_lock_t lock;
    omp_init_lock(&lock);
    TIME_LOCK("mutex", (pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex)));
    TIME_LOCK("rwlock", (pthread_rwlock_rdlock(&rwlock), pthread_rwlock_unlock(&rwlock)));
    TIME_LOCK("omp_lock", (omp_set_lock(&lock), omp_unset_lock(&lock)));
    TIME_LOCK("omp_critical", _Pragma("omp critical") __asm__ volatile(""));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc == 2 && strcmp(argv[1], "locks") == 0)
        time_locks();
    else if (argc == 2)
        time_sampling(strtol(argv[1], NULL, 10));
    MPI_Finalize();
    return 0;
}
