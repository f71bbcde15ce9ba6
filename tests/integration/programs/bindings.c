/* The same calls as bindings.F90, on three ranks. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

int main(void)
{
    int rank, index, done, indices[2], length, out[16] = {0}, in[16];
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm reversed;
    MPI_Datatype triple;
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Status status;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int next = (rank + 1) % 3, previous = (rank + 2) % 3;

    MPI_Irecv(in, 16, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Send(out, rank + 1, MPI_INT, next, 1, MPI_COMM_WORLD); /* the ring */
    MPI_Wait(&requests[0], &status);
    assert(status.MPI_SOURCE == previous);

    requests[0] = MPI_REQUEST_NULL;
    MPI_Irecv(in, 16, MPI_INT, previous, 2, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(out, 4, MPI_INT, next, 2, MPI_COMM_WORLD);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 16, MPI_INT, previous, 3, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(out, 5, MPI_INT, next, 3, MPI_COMM_WORLD);
    MPI_Waitsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    assert(done == 1 && indices[0] == index);

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");
    MPI_Comm_get_name(reversed, name, &length);
    assert(strcmp(name, "reversed") == 0);
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Recv_init(in, 5, triple, MPI_ANY_SOURCE, 4, reversed, &requests[0]);
    MPI_Send_init(out, 2, triple, (2 - rank + 1) % 3, 4, reversed, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Type_free(&triple);

    MPI_Isend(out, 7, MPI_INT, next, 5, MPI_COMM_WORLD, &requests[0]);
    MPI_Mprobe(previous, 5, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 16, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

    in[rank] = rank + 10;
    MPI_Allgather(MPI_IN_PLACE, 999, MPI_DATATYPE_NULL, in, 1, MPI_INT, MPI_COMM_WORLD);
    assert(in[0] == 10 && in[1] == 11 && in[2] == 12);
    MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_INT, MPI_SUM, reversed);
    assert(in[2] == 36);
    int counts[] = {1, 1, 1}, places[] = {0, 4, 8};
    MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT};
    MPI_Alltoallw(out, counts, places, types, in, counts, places, types, MPI_COMM_WORLD);
    MPI_Barrier(reversed);
    MPI_Comm_free(&reversed);
    MPI_Finalize();
}
