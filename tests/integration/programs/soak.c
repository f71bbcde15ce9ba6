/* Makes as many MPI calls as its argument says, while it makes and frees communicators, datatypes,
 * requests and threads. Prints its resident kilobytes after a tenth of them, and at the end. */
#include <pthread.h>
#include <unistd.h>

#include "cases.h"

enum {
    EXCHANGES = 1000,
    CALLS_PER_ROUND = 3 * EXCHANGES + 7000 + 10,
};

static long resident_kilobytes(void)
{
    char text[100] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert(file);
    if (!fgets(text, sizeof text, file))
        abort();
    fclose(file);
    return strtol(strchr(text, ' '), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static void *work(void *number)
{
    static char out[512], in[512];
    MPI_Comm split, copy;
    MPI_Datatype type;
    MPI_Request requests[2];
    MPI_Comm_split(WORLD, 0, 0, &split);
    MPI_Comm_dup(split, &copy);
    MPI_Type_contiguous(1 + (int)((long)number % 500), MPI_CHAR, &type);
    MPI_Type_commit(&type);
    MPI_Recv_init(in, 1, type, 0, 1, split, &requests[0]);
    MPI_Request_free(&requests[0]);
    for (int i = 0; i < EXCHANGES; i++) {
        MPI_Irecv(in, 1, type, MPI_ANY_SOURCE, 0, copy, &requests[0]);
        MPI_Isend(out, 1, type, 0, 0, copy, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 7000; i++)
        MPI_Send(out, 1, type, MPI_PROC_NULL, 0, split);
    MPI_Barrier(copy);
    MPI_Type_free(&type);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&split);
    return NULL;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) / CALLS_PER_ROUND + 1 : 0;
    start(MPI_THREAD_MULTIPLE);
    for (long round = 1; round <= rounds; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, (void *)round);
        pthread_join(thread, NULL);
        if (round == rounds / 10 || round == rounds)
            printf("%ld\n", resident_kilobytes());
    }
    MPI_Finalize();
}
