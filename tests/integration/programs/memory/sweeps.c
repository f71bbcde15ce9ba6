/* Reads arrays of known sizes, with known miss ratios, between MPI calls that copy others. Rank 0
 * reads every word of 256 KiB, and then of 4 MiB; the others read one word a line of 4 MiB. The
 * argument is the number of rounds. */
#include <mpi.h>
#include <stdlib.h>

enum {
    SMALL = (256 << 10) / sizeof(long),
    LARGE = (4 << 20) / sizeof(long),
    LINE = 64 / sizeof(long),
};

static volatile long small[SMALL], large[LARGE];
static long outgoing[SMALL], incoming[SMALL];

static __attribute__((noinline)) void read_all(void)
{
    for (int pass = 0; pass < LARGE / SMALL; pass++)
        for (long i = 0; i < SMALL; i++) /* the small loop */
            (void)small[i];
    for (long i = 0; i < LARGE; i++) /* the large loop */
        (void)large[i];
}

static __attribute__((noinline)) void read_sparsely(void)
{
    for (long i = 0; i < LARGE; i += LINE)
        (void)large[i]; /* the fault */
}

int main(int count, char **arguments)
{
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long round = strtol(arguments[1], NULL, 10); round > 0; round--) {
        if (rank == 0)
            read_all();
        for (int pass = 0; rank > 0 && pass < LINE; pass++)
            read_sparsely();
        MPI_Sendrecv(outgoing, SMALL, MPI_LONG, 0, 0, incoming, SMALL, MPI_LONG, 0, 0,
                     MPI_COMM_SELF, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
}
