/* The frame of the programs with planted problems: PROGRAM SCENARIO [--mend].
 *
 * Each rank prints when it began and ended, and how long its planted delays really took. */
#ifndef PLANTED_H
#define PLANTED_H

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
    double began = now();
    while (strcmp(scenarios->name, argv[1]) != 0)
        scenarios++;
    scenarios->run();
    printf("{\"rank\": %d, \"entered\": %f, \"began\": %f, \"ended\": %f, \"planted\": %f}\n", rank,
           entered, began, now(), planted);
    MPI_Finalize();
    return 0;
}

#endif
