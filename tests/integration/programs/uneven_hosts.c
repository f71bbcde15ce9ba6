/* Ranks on the host "south" work for 0.6 s and all others for 0.2 s; then they meet. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    MPI_Init(&argc, &argv);
    usleep(strcmp(host, "south") == 0 ? 600000 : 200000);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
