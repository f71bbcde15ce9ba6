/* A test program made of cases: its first argument names the one to run. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline))
#define NO_TAIL_CALL __asm__ volatile("")
#define WORLD MPI_COMM_WORLD

static int rank, size;

static inline void start(int thread_level)
{
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    assert(provided >= thread_level);
    PMPI_Comm_rank(WORLD, &rank);
    PMPI_Comm_size(WORLD, &size);
}

#define RUN_CASE(name)                           \
    if (argc > 1 && strcmp(argv[1], #name) == 0) \
    name()
