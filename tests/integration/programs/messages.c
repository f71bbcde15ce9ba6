/* Point-to-point, one-sided and file traffic whose bytes and peers are known. */
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"

static char out[4096], in[4096];

/* Two ranks. Rank 0 sends 1, 2, 4, ... bytes, once in each mode. */
static void modes(void)
{
    static char attached[4096];
    MPI_Request requests[8];
    MPI_Buffer_attach(attached, sizeof attached);
    for (int tag = 0; rank == 1 && tag < 8; tag++)
        MPI_Irecv(&in[512 * tag], 512, MPI_CHAR, 0, tag, WORLD, &requests[tag]);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Send(out, 1, MPI_CHAR, 1, 0, WORLD);
        MPI_Bsend(out, 2, MPI_CHAR, 1, 1, WORLD);
        MPI_Ssend(out, 4, MPI_CHAR, 1, 2, WORLD);
        MPI_Rsend(out, 8, MPI_CHAR, 1, 3, WORLD);
        MPI_Isend(out, 16, MPI_CHAR, 1, 4, WORLD, &requests[0]);
        MPI_Ibsend(out, 32, MPI_CHAR, 1, 5, WORLD, &requests[1]);
        MPI_Issend(out, 64, MPI_CHAR, 1, 6, WORLD, &requests[2]);
        MPI_Irsend(out, 128, MPI_CHAR, 1, 7, WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    } else {
        int done, index, indices[2];
        for (done = 0; !done;)
            MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
        for (done = 0; !done;)
            MPI_Testall(2, &requests[1], &done, MPI_STATUSES_IGNORE);
        for (done = 0; !done;)
            MPI_Testany(1, &requests[3], &index, &done, MPI_STATUS_IGNORE);
        for (done = 0; done != MPI_UNDEFINED;)
            MPI_Testsome(2, &requests[4], &done, indices, MPI_STATUSES_IGNORE);
        for (done = 0; !done;)
            MPI_Request_get_status(requests[6], &done, MPI_STATUS_IGNORE);
        MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
    }
}

/* Two ranks. */
static void odd_requests(void)
{
    int other = 1 - rank, found = 0;
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Irecv(in, 100, MPI_CHAR, other, 99, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Irecv(in, 100, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Isend(out, 100, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);

    MPI_Isend(out, 10, MPI_CHAR, other, 1, WORLD, &requests[0]);
    MPI_Request_free(&requests[0]);
    while (!found)
        MPI_Improbe(MPI_ANY_SOURCE, 1, WORLD, &found, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 100, MPI_CHAR, &message, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

    MPI_Sendrecv(out, 20 + rank, MPI_CHAR, other, 2, in, 100, MPI_CHAR, MPI_ANY_SOURCE, 2, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 40, MPI_CHAR, rank ? MPI_PROC_NULL : 1, 3, rank ? 0 : MPI_PROC_NULL, 3,
                         WORLD, MPI_STATUS_IGNORE);

    MPI_Send_init(out, 1000, MPI_CHAR, other, 4, WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
}

/* Two ranks. Each message is still in the buffer when the next is started. */
static void buffered(void)
{
    static char attached[4 << 20], message[1 << 20];
    MPI_Request request;
    MPI_Buffer_attach(attached, sizeof attached);
    MPI_Bsend_init(message, sizeof message, MPI_CHAR, 1, 0, WORLD, &request);
    for (int round = 0; rank == 0 && round < 3; round++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
    for (int round = 0; rank == 1 && round < 3; round++)
        MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

static void send_ring(MPI_Comm communicator, int bytes)
{
    int own, count;
    MPI_Comm_rank(communicator, &own);
    MPI_Comm_size(communicator, &count);
    MPI_Sendrecv(out, bytes, MPI_CHAR, (own + 1) % count, 0, in, bytes, MPI_CHAR, MPI_ANY_SOURCE, 0,
                 communicator, MPI_STATUS_IGNORE);
}

/* Four ranks. Each communicator is freed before the next is made, so handles are reused. */
static void translation(void)
{
    MPI_Comm first, second;
    MPI_Request request;
    MPI_Comm_split(WORLD, 0, -rank, &first);
    send_ring(first, 1);
    MPI_Comm_free(&first);
    MPI_Comm_split(WORLD, rank % 2, rank, &first); /* the halves */
    MPI_Comm_set_name(first, rank % 2 ? "odd" : "even");
    send_ring(first, 10);
    MPI_Intercomm_create(first, 0, WORLD, 1 - rank % 2, 0, &second);
    send_ring(second, 100);
    MPI_Comm_free(&second);
    MPI_Comm_free(&first);
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 1}, 0, &first);
    MPI_Cart_sub(first, (int[]){0, 1}, &second);
    MPI_Comm_free(&first);
    MPI_Comm_idup(second, &first, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    send_ring(first, 1000);
    MPI_Comm_free(&first);
    MPI_Comm_free(&second);
    for (int round = 0; round < 20; round++) {
        MPI_Comm_dup(WORLD, &first);
        MPI_Barrier(first);
        MPI_Comm_free(&first);
    }
}

/* Any number of ranks, in falling order and then in an uneven one. */
static void wide(void)
{
    MPI_Comm communicator;
    MPI_Comm_split(WORLD, 0, -rank, &communicator);
    send_ring(communicator, 1);
    MPI_Comm_split(WORLD, 0, rank == size - 3 ? size : rank, &communicator);
    send_ring(communicator, 10);
}

static void reused_type(void)
{
    for (int length = 1; length <= 3; length++) {
        MPI_Datatype type;
        MPI_Type_contiguous(length, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(in, 1, type, 0, WORLD);
        MPI_Type_free(&type);
    }
}

/* Two ranks, in reverse. World rank 0 acts on the other. */
static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win window;
    MPI_Request requests[2];
    int *base, values[64] = {0}, results[64];
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(1024, sizeof(int), MPI_INFO_NULL, reversed, &base, &window);
    MPI_Comm_free(&reversed);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(values, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Get(results, 2, MPI_INT, 0, 8, 2, MPI_INT, window);
        MPI_Accumulate(values, 3, MPI_INT, 0, 16, 3, MPI_INT, MPI_SUM, window);
        MPI_Get_accumulate(values, 4, MPI_INT, &results[8], 4, MPI_INT, 0, 24, 4, MPI_INT, MPI_SUM,
                           window);
        MPI_Fetch_and_op(values, &results[16], MPI_INT, 0, 32, MPI_NO_OP, window);
        MPI_Compare_and_swap(values, &values[1], &results[24], MPI_INT, 0, 40, window);
        MPI_Rput(values, 5, MPI_INT, 0, 48, 5, MPI_INT, window, &requests[0]);
        MPI_Rget(&results[32], 6, MPI_INT, 0, 56, 6, MPI_INT, window, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
}

/* One rank. The file ends after 700 bytes. */
static void files(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "data file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write(file, out, 100, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 100, out, 200, MPI_CHAR, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_at_all_begin(file, 300, out, 100, MPI_INT);
    MPI_File_write_at_all_end(file, out, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 650, in, 1000, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 0, in, 30, MPI_CHAR, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* Two ranks pass 5 GiB in one element of a datatype. Their buffers are one small file, mapped many
 * times over. */
static void huge(void)
{
    enum {
        PIECE = 1 << 24,
        PIECES = 320
    };
    FILE *backing = tmpfile();
    char *memory =
        mmap(NULL, (size_t)PIECES * PIECE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(backing && memory != MAP_FAILED && ftruncate(fileno(backing), PIECE) == 0);
    for (size_t i = 0; i < PIECES; i++)
        assert(mmap(memory + i * PIECE, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                    fileno(backing), 0) != MAP_FAILED);
    MPI_Datatype piece, whole;
    MPI_Type_contiguous(PIECE, MPI_CHAR, &piece);
    MPI_Type_contiguous(PIECES, piece, &whole);
    MPI_Type_commit(&whole);
    if (rank == 0)
        MPI_Send(memory, 1, whole, 1, 0, WORLD);
    else
        MPI_Recv(memory, 1, whole, 0, 0, WORLD, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
    MPI_Bcast_c(memory, (MPI_Count)PIECES * PIECE, MPI_CHAR, 0, MPI_COMM_SELF);
#endif
}

#ifdef MPI_SESSION_NULL /* Open MPI 5 has much of MPI 4, but does not claim it */
/* Two ranks. */
static void version_4(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 10, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 4, 10, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        if (rank == 0)
            MPI_Pready_range(0, 3, request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Isendrecv(out, 7, MPI_CHAR, 1 - rank, 1, in, 7, MPI_CHAR, 1 - rank, 1, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
    MPI_Count counts[] = {3, 5};
    MPI_Aint places[] = {0, 8};
    MPI_Allgatherv_c(out, counts[rank], MPI_CHAR, in, counts, places, MPI_CHAR, WORLD);
#endif
}
#endif

int main(int argc, char **argv)
{
    start(MPI_THREAD_SINGLE);
    RUN_CASE(modes);
    RUN_CASE(odd_requests);
    RUN_CASE(translation);
    RUN_CASE(buffered);
    RUN_CASE(wide);
    RUN_CASE(reused_type);
    RUN_CASE(one_sided);
    RUN_CASE(files);
    RUN_CASE(huge);
#ifdef MPI_SESSION_NULL
    RUN_CASE(version_4);
#endif
    MPI_Finalize();
}
