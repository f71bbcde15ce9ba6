/* Counts events of its own through PAPI's sde component, and touches a known number of pages.
 * Counter eN grows by N + 2 at each step of `first`, and by 1 at each step of `second`. */
#include <mpi.h>
#include <sde_lib.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

enum {
    EVENTS = 20,
    STEPS = 4000,
    PAGES = 5,
};

static long long counts[EVENTS];

static NOT_INLINED void first(void)
{
    for (int round = 0; round < STEPS; round++) {
        SPIN(100000)
        for (int event = 0; event < EVENTS; event++)
            ((volatile long long *)counts)[event] += event + 2;
    }
}

static NOT_INLINED void second(void)
{
    for (int round = 0; round < STEPS; round++) {
        SPIN(100000)
        for (int event = 0; event < EVENTS; event++)
            ((volatile long long *)counts)[event]++;
    }
}

static NOT_INLINED void touch_pages(void)
{
    size_t page = (size_t)getpagesize(), size = page * STEPS * PAGES;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page) {
        SPIN(20000)
        ((volatile char *)memory)[offset] = 1;
    }
}

int main(int argc, char **argv)
{
    papi_handle_t library = papi_sde_init("test");
    for (int event = 0; event < EVENTS; event++) {
        char name[8];
        snprintf(name, sizeof name, "e%d", event);
        papi_sde_register_counter(library, name, PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                                  &counts[event]);
    }
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    touch_pages();
    first();
    if (rank == 0)
        second(); /* while the others spin in the barrier */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
