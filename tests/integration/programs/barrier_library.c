/* A library whose one call site lies in a function named by -DNAME. */
#include <mpi.h>

#ifndef NAME
#define NAME unnamed
#endif

__attribute__((noinline)) static void NAME(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    __asm__ volatile("");
}

void enter(void)
{
    NAME();
    __asm__ volatile("");
}
