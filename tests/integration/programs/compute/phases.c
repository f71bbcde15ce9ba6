/* Two threads. Of each round, one works alone for 40 %, both work for 20 %, and then, still in the
 * parallel part, one works for 20 % and the other for 40 %.
 * Arguments: openmp or pthreads, the number of rounds, and the seconds that one takes. */
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "burn.h"

static long rounds;
static double round_seconds;
static pthread_barrier_t barrier;

static NOT_INLINED void alone(void)
{
    BURN(0.4 * round_seconds)
}

static NOT_INLINED void even(void)
{
#pragma omp parallel num_threads(2)
    BURN(0.2 * round_seconds)
}

static NOT_INLINED void uneven(long round)
{
#pragma omp parallel num_threads(2)
    BURN((omp_get_thread_num() == round % 2 ? 0.4 : 0.2) * round_seconds)
}

static NOT_INLINED void together(void)
{
    pthread_barrier_wait(&barrier);
    BURN(0.6 * round_seconds)
    pthread_barrier_wait(&barrier);
}

static void *helper(void *unused)
{
    for (long round = 0; round < rounds; round++)
        together();
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    int with_openmp = strcmp(argv[1], "openmp") == 0;
    rounds = strtol(argv[2], NULL, 10);
    round_seconds = strtod(argv[3], NULL);
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    if (!with_openmp)
        pthread_create(&thread, NULL, helper, NULL);
    for (long round = 0; round < rounds; round++) {
        alone();
        if (with_openmp) {
            even();
            uneven(round);
        } else {
            together();
        }
    }
    return with_openmp ? 0 : pthread_join(thread, NULL);
}
