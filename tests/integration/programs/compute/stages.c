/* Works for 0.1 s before MPI_Init, 0.1 s while paused, 0.2 s in a region and 0.1 s outside it. With
 * an argument, it also spawns a copy of itself. */
#include <mpi.h>
#include <rankprof.h>

#include "burn.h"

#define STAGE(name, seconds)           \
    static NOT_INLINED void name(void) \
    {                                  \
        BURN(seconds)                  \
    }

STAGE(before_init, 0.101)
STAGE(while_paused, 0.102)
STAGE(in_region, 0.2)
STAGE(outside, 0.1)

int main(int argc, char **argv)
{
    before_init();
    MPI_Init(&argc, &argv);
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (argc > 1)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &others,
                       MPI_ERRCODES_IGNORE);
    rankprof_pause();
    while_paused();
    rankprof_resume();
    rankprof_region_begin("solve");
    in_region();
    rankprof_region_end("solve");
    outside();
    if (others != MPI_COMM_NULL)
        MPI_Comm_disconnect(&others);
    MPI_Finalize();
    return 0;
}
