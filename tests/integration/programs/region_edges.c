/* The region "program" is open from before MPI_Init until after MPI_Finalize, and recording is
 * paused across both. Of the time between them, at least 0.2 s are not paused: then two threads
 * are in "program/nap" and "nap". */
#include <mpi.h>
#include <pthread.h>
#include <rankprof.h>
#include <unistd.h>

static void *nap(void *unused)
{
    rankprof_region_begin("nap");
    usleep(200000);
    rankprof_region_end("nap");
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t helper;
    rankprof_region_begin("program");
    rankprof_region_begin("setup");
    usleep(200000);
    rankprof_region_end("setup");
    rankprof_pause();
    usleep(200000);
    MPI_Init(&argc, &argv);
    rankprof_resume();
    pthread_create(&helper, NULL, nap, NULL);
    nap(NULL);
    pthread_join(helper, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    rankprof_pause();
    MPI_Finalize();
    rankprof_region_end("program");
    return 0;
}
