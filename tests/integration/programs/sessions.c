/* Uses MPI through sessions alone, and never calls MPI_Init. Two ranks. */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group group;
    MPI_Comm communicator;
    int rank, values[3] = {0};
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &communicator);
    MPI_Comm_rank(communicator, &rank);
    if (rank == 1)
        MPI_Send(values, 3, MPI_INT, 0, 0, communicator);
    else
        MPI_Recv(values, 3, MPI_INT, 1, 0, communicator, MPI_STATUS_IGNORE);
    MPI_Comm_free(&communicator);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
#endif
}
