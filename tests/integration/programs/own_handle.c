/* Takes MPI from its own handle on the library that its argument names. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *mpi = dlopen(argv[argc - 1], RTLD_NOW | RTLD_GLOBAL);
    int (*init)(int *, char ***) = dlsym(mpi, "MPI_Init");
    int (*finalize)(void) = dlsym(mpi, "MPI_Finalize");
    return init(NULL, NULL) || finalize();
}
