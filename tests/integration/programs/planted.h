/* The frame of the programs with planted problems: PROGRAM SCENARIO [--mend].
 *
 * Each rank prints when it began and ended, and how long its planted delays really took. */
#ifndef PLANTED_H
#define PLANTED_H

#include <glob.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD

struct scenario {
    const char *name;
    void (*run)(void);
};

static int rank, ranks;
static bool mend;
static double planted;

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* Seconds for which this process's threads were ready to run and had no core; 0 if unknown. */
static inline double queued(void)
{
    glob_t threads = {0};
    double seconds = 0;
    glob("/proc/self/task/*/schedstat", 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        FILE *file = fopen(threads.gl_pathv[i], "r");
        double nanoseconds;
        if (file && fscanf(file, "%*f %lf", &nanoseconds) == 1)
            seconds += 1e-9 * nanoseconds;
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return seconds;
}

/* These are macros so that the time belongs to the line that uses them. */
#define SLEEP(milliseconds)                                                          \
    do {                                                                             \
        long nanoseconds = (long)(1e6 * (milliseconds));                             \
        struct timespec span = {nanoseconds / 1000000000, nanoseconds % 1000000000}; \
        nanosleep(&span, NULL);                                                      \
    } while (0)

#define COMPUTE(millions)                                   \
    do {                                                    \
        double value = 1;                                   \
        for (long i = 0; i < (long)(1e6 * (millions)); i++) \
            value = value * 0.999 + 0.5;                    \
        __asm__ volatile("" : : "g"(value));                \
    } while (0)

#define PLANT(statement)          \
    do {                          \
        double began = now();     \
        statement;                \
        planted += now() - began; \
    } while (0)

static inline int run_scenario(const struct scenario *scenarios, int argc, char **argv)
{
    double entered = now();
    int provided;
    mend = argc > 2;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided); /* start of MPI */
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    double queued_before = queued();
    double began = now();
    while (strcmp(scenarios->name, argv[1]) != 0)
        scenarios++;
    scenarios->run();
    double ended = now();
    printf("{\"entered\": %f, \"began\": %f, \"ended\": %f, \"planted\": %f, \"queued\": %f}\n",
           entered, began, ended, planted, queued() - queued_before);
    MPI_Finalize();
    return 0;
}

#endif
