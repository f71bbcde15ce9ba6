/* Calls MPI from the program, from inlined code, and from a library that is loaded and unloaded. */
#include <dlfcn.h>
#include <mpi.h>

static volatile int after_call;

static inline __attribute__((always_inline)) void inlined_step(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* in the inlined function */
    after_call++;
}

static __attribute__((noinline)) void hidden_step(void)
{
    inlined_step(); /* where it is inlined */
    after_call++;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    hidden_step(); /* in main */
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "library_step"))();
        dlclose(library);
    }
    MPI_Finalize();
    return 0;
}
