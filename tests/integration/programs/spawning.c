/* Spawns copies of itself. The first argument says what this copy is. */
#include "cases.h"

static char *program;
static char out[256], in[256];
static MPI_Comm parent;

/* Two ranks, in reverse, spawn two workers; and stay until those are done. */
static void controller(void)
{
    MPI_Comm reversed, workers, all;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Comm_spawn(program, (char *[]){"worker", "two words", NULL}, 2, MPI_INFO_NULL, 0, reversed,
                   &workers, MPI_ERRCODES_IGNORE);
    MPI_Send(out, 10 + rank, MPI_CHAR, rank, 0, workers);
    MPI_Intercomm_merge(workers, 0, &all);
    if (rank == 0)
        MPI_Recv(in, 256, MPI_CHAR, 3, 0, all, MPI_STATUS_IGNORE);
    MPI_Barrier(all);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&workers);
}

static void worker(void)
{
    MPI_Comm all, helpers;
    MPI_Recv(in, 256, MPI_CHAR, MPI_ANY_SOURCE, 0, parent, MPI_STATUS_IGNORE);
    MPI_Intercomm_merge(parent, 1, &all);
    if (rank == 1) {
        MPI_Send(out, 20, MPI_CHAR, 1, 0, all);
        MPI_Comm_spawn_multiple(2, (char *[]){program, program},
                                (char **[]){(char *[]){"helper", NULL}, (char *[]){"helper", NULL}},
                                (int[]){1, 1}, (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0,
                                MPI_COMM_SELF, &helpers, MPI_ERRCODES_IGNORE);
        for (int i = 0; i < 2; i++)
            MPI_Recv(in, 256, MPI_CHAR, i, 0, helpers, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&helpers);
    }
    MPI_Barrier(all);
    MPI_Comm_free(&all);
}

static void helper(void)
{
    MPI_Ssend(out, 30 + rank, MPI_CHAR, 0, 0, parent);
}

static void missing(void)
{
    MPI_Comm children;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    int code = MPI_Comm_spawn("./no such program", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD,
                              &children, MPI_ERRCODES_IGNORE);
    printf("spawn %s\n", code == MPI_SUCCESS ? "succeeded" : "failed");
    fflush(stdout);
    MPI_Abort(WORLD, 9);
}

int main(int argc, char **argv)
{
    start(MPI_THREAD_SINGLE);
    program = argv[0];
    MPI_Comm_get_parent(&parent);
    assert(argc != 3 || strcmp(argv[2], "two words") == 0);
    RUN_CASE(controller);
    RUN_CASE(worker);
    RUN_CASE(helper);
    RUN_CASE(missing);
    if (argc == 1)
        helper();
    if (parent != MPI_COMM_NULL)
        MPI_Comm_disconnect(&parent);
    MPI_Finalize();
}
