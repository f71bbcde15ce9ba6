/* Wasteful uses of MPI, files, threads and cores. At most two threads are busy at a time. */
#include <omp.h>
#include <pthread.h>

#include "planted.h"

enum {
    STEPS = 8,
    VALUES = 4096,
    BLOCK = 1 << 20,
};

static double values[VALUES];
static char block[BLOCK];

static void busy(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (mend)
            COMPUTE(15);
        else if (rank == 1)
            PLANT(COMPUTE(30)); /* cause: busy. */
        COMPUTE(5);
        MPI_Barrier(WORLD);
    }
}

static void small_messages(void)
{
    int count = mend ? VALUES : 1;
    for (int step = 0; step < 32 * STEPS; step++) {
        COMPUTE(0.1);
        for (int i = 0; i < VALUES; i += count) /* clang-format off */
            MPI_Sendrecv_replace(&values[i], count, MPI_DOUBLE, 1 - rank, 0, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE); /* cause: small_messages. */
        /* clang-format on */
    }
}

static void many_barriers(void)
{
    for (int step = 0; step < 32 * STEPS; step++) {
        COMPUTE(0.1);
        for (int i = 0; i < (mend ? 1 : VALUES); i++)
            MPI_Barrier(WORLD); /* cause: many_barriers. */
    }
}

static void repeated_setup(void)
{
    for (int step = 0; step < 32 * STEPS; step++) {
        COMPUTE(0.1);
        for (int i = 0; i < (mend ? step == 0 : 200); i++) {
            MPI_Comm all;
            MPI_Comm_split(WORLD, 0, rank, &all); /* cause: repeated_setup. */
            MPI_Comm_free(&all);
        }
    }
}

/* Looks for a message far more often than one can come. */
static void polling(void)
{
    for (int step = 0; step < 1000 * STEPS; step++) {
        int found;
        COMPUTE(0.005);
        for (int i = 0; i < (mend ? 1 : 500); i++)
            MPI_Iprobe(1 - rank, 0, WORLD, &found, MPI_STATUS_IGNORE); /* cause: polling. */
    }
}

static MPI_File open_own_file(void)
{
    char name[32];
    MPI_File file;
    snprintf(name, sizeof name, "output.%d", rank);
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    return file;
}

static void small_io(void)
{
    MPI_File file = open_own_file();
    MPI_Status status;
    int size = mend ? BLOCK : 64;
    for (int step = 0; step < 2 * STEPS; step++) {
        COMPUTE(5);
        for (int at = 0; at < BLOCK; at += size)
            MPI_File_write_at(file, at, block, size, MPI_CHAR, &status); /* cause: small_io. */
    }
    MPI_File_close(&file);
}

static void write_blocks(MPI_File file)
{
    MPI_Status status;
    for (int i = 0; i < 1024; i++)
        MPI_File_write_at(file, 0, block, BLOCK, MPI_CHAR, &status); /* cause: serial_io. */
}

static void serial_io(void)
{
    MPI_File file = open_own_file();
    for (int step = 0; step < STEPS; step++) {
        for (int turn = 0; turn < ranks; turn++) {
            if (turn == (mend ? 0 : rank))
                PLANT(write_blocks(file));
            MPI_Barrier(WORLD);
        }
    }
    MPI_File_close(&file);
}

static void file_io(void)
{
    FILE *file = tmpfile();
    for (int step = 0; step < 4 * STEPS; step++) {
        COMPUTE(1);
        for (int i = 0; i < (mend ? 0 : 10 * VALUES); i++)
            fprintf(file, "%.17g\n", 1.0 / (i + 1)); /* cause: file_io. */
    }
    fclose(file);
}

static void serial_section(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (!mend)
            PLANT(COMPUTE(40)); /* cause: serial_section. */
#pragma omp parallel num_threads(2)
        COMPUTE(mend ? 30 : 10);
    }
}

static void thread_imbalance(void)
{
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2)
        {
            int millions = mend ? 25 : 5 + 40 * omp_get_thread_num();
            COMPUTE(millions); /* cause: thread_imbalance. */
        }
    }
}

static __attribute__((noinline)) void work_on_two_threads(double millions)
{
#pragma omp parallel num_threads(2) /* cause: openmp_overhead. */
    COMPUTE(millions);
}

static void openmp_overhead(void)
{
    int pieces = mend ? 1 : 50000;
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < pieces; i++)
            work_on_two_threads(2.0 / pieces);
    }
}

static void critical(void)
{
#pragma omp parallel num_threads(2)
    for (int step = 0; step < 100 * STEPS; step++) {
        COMPUTE(0.01);
#pragma omp critical /* cause: critical. */
        COMPUTE(0.1);
    }
}

static void *work_under_lock(void *lock)
{
    for (int step = 0; step < STEPS; step++) {
        if (mend)
            SLEEP(20);
        pthread_mutex_lock(lock); /* cause: lock_contention. */
        if (!mend)
            SLEEP(20);
        pthread_mutex_unlock(lock);
        SLEEP(1);
    }
    return NULL;
}

static void lock_contention(void)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, work_under_lock, &lock);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

/* The test binds both ranks to one core, or each to its own. */
static void oversubscription(void)
{
    COMPUTE(150);
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"busy", busy},
        {"small_messages", small_messages},
        {"many_barriers", many_barriers},
        {"repeated_setup", repeated_setup},
        {"polling", polling},
        {"small_io", small_io},
        {"serial_io", serial_io},
        {"file_io", file_io},
        {"serial_section", serial_section},
        {"thread_imbalance", thread_imbalance},
        {"openmp_overhead", openmp_overhead},
        {"critical", critical},
        {"lock_contention", lock_contention},
        {"oversubscription", oversubscription},
    };
    return run_scenario(scenarios, argc, argv);
}
