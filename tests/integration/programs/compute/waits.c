/* Waits once in each way, and prints how long each wait took by its own clock. */
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t never_contended = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t *on_heap;
static pthread_barrier_t meeting;
static sem_t token;
static omp_lock_t openmp_lock;
static atomic_int held, wanted;

#define TIMED(kind, statement)                                        \
    do {                                                              \
        double began = seconds_on(CLOCK_MONOTONIC);                   \
        statement;                                                    \
        printf("%s %f\n", kind, seconds_on(CLOCK_MONOTONIC) - began); \
    } while (0)

/* The two sides of a wait take turns without any wait of their own. */
static void hold(void)
{
    for (held++; wanted < held;)
        continue;
    BURN(0.1)
}

static void want(void)
{
    while (held <= wanted)
        continue;
    wanted++;
}

static NOT_INLINED void keep_ledger(void)
{
    pthread_mutex_lock(&ledger);
    hold();
    pthread_mutex_unlock(&ledger); /* releases the ledger */
    __asm__ volatile("");
}

static void *holder(void *unused)
{
    keep_ledger();
    pthread_rwlock_wrlock(on_heap);
    hold();
    pthread_rwlock_unlock(on_heap);
    hold();
    pthread_cond_signal(&news);
    hold();
    pthread_barrier_wait(&meeting);
    hold();
    sem_post(&token);
    hold();
    return unused;
}

static NOT_INLINED void wait_for_threads(void)
{
    on_heap = malloc(sizeof *on_heap);
    pthread_rwlock_init(on_heap, NULL);
    pthread_barrier_init(&meeting, NULL, 2);
    sem_init(&token, 0, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, holder, NULL);
    want();
    TIMED("mutex", pthread_mutex_lock(&ledger)); /* waits for the ledger */
    want();
    TIMED("rwlock", pthread_rwlock_rdlock(on_heap));
    want();
    TIMED("condition", pthread_cond_wait(&news, &ledger));
    want();
    TIMED("barrier", pthread_barrier_wait(&meeting));
    want();
    TIMED("semaphore", sem_wait(&token));
    want();
    TIMED("join", pthread_join(thread, NULL));
}

static NOT_INLINED void wait_in_openmp(void)
{
    omp_init_lock(&openmp_lock);
#pragma omp parallel num_threads(2)
    {
        double began = 0;
        if (omp_get_thread_num() == 1) {
#pragma omp critical(journal)
            hold();
            omp_set_lock(&openmp_lock);
            hold();
            omp_unset_lock(&openmp_lock);
            hold();
        } else {
            want();
            began = seconds_on(CLOCK_MONOTONIC);
#pragma omp critical(journal)
            printf("omp_critical %f\n", seconds_on(CLOCK_MONOTONIC) - began);
            want();
            TIMED("omp_lock", omp_set_lock(&openmp_lock));
            omp_unset_lock(&openmp_lock);
            want();
            began = seconds_on(CLOCK_MONOTONIC);
        }
#pragma omp barrier
        if (omp_get_thread_num() == 0)
            printf("omp_barrier %f\n", seconds_on(CLOCK_MONOTONIC) - began);
    }
}

static NOT_INLINED int use_files(void)
{
    static char block[1000];
    int file = open("direct.dat", O_WRONLY | O_CREAT, 0600);
    long bytes = 0;
    for (int round = 0; round < 7; round++)
        bytes += write(file, block, sizeof block);
    close(file);
    FILE *stream = fopen("stream.dat", "w");
    for (int round = 0; round < 5000; round++)
        fprintf(stream, "%9d\n", round);
    fclose(stream);
    stream = fopen("stream.dat", "r");
    for (size_t count; (count = fread(block, 1, sizeof block, stream));)
        bytes += (long)count;
    fclose(stream);
    return bytes == 57000;
}

int main(void)
{
    for (int round = 0; round < 1000; round++) {
        pthread_mutex_lock(&never_contended);
        pthread_mutex_unlock(&never_contended);
    }
    wait_for_threads();
    wait_in_openmp();
    TIMED("sleep", usleep(100000));
    return !use_files();
}
