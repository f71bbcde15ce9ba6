/* The cheapest flat profiler, to compare with: two clock readings, the size of the datatype where
 * there is a payload, and three sums. It wraps the calls of the kernels and of HPCC. */
#include <mpi.h>
#include <time.h>

struct totals {
    long calls;
    double seconds;
    long bytes;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static long payload(int count, MPI_Datatype type)
{
    int size;
    PMPI_Type_size(type, &size);
    return (long)count * size;
}

/* clang-format off */
#define WRAP(name, size, arguments, ...)                                             \
    __thread struct totals name##_totals __attribute__((tls_model("initial-exec"))); \
    int MPI_##name(__VA_ARGS__)                                                      \
    {                                                                                \
        double began = now();                                                        \
        int result = PMPI_##name arguments;                                          \
        name##_totals.seconds += now() - began;                                      \
        name##_totals.calls++;                                                       \
        name##_totals.bytes += size;                                                 \
        return result;                                                               \
    }
#define MESSAGE int n, MPI_Datatype t, int p, int g, MPI_Comm c

WRAP(Send, payload(n, t), (b, n, t, p, g, c), const void *b, MESSAGE)
WRAP(Ssend, payload(n, t), (b, n, t, p, g, c), const void *b, MESSAGE)
WRAP(Recv, payload(n, t), (b, n, t, p, g, c, s), void *b, MESSAGE, MPI_Status *s)
WRAP(Isend, payload(n, t), (b, n, t, p, g, c, r), const void *b, MESSAGE, MPI_Request *r)
WRAP(Issend, payload(n, t), (b, n, t, p, g, c, r), const void *b, MESSAGE, MPI_Request *r)
WRAP(Irecv, payload(n, t), (b, n, t, p, g, c, r), void *b, MESSAGE, MPI_Request *r)
WRAP(Sendrecv, payload(n, t), (a, m, u, q, h, b, n, t, p, g, c, s),
     const void *a, int m, MPI_Datatype u, int q, int h, void *b, MESSAGE, MPI_Status *s)
WRAP(Iprobe, 0, (p, g, c, f, s), int p, int g, MPI_Comm c, int *f, MPI_Status *s)
WRAP(Wait, 0, (r, s), MPI_Request *r, MPI_Status *s)
WRAP(Test, 0, (r, f, s), MPI_Request *r, int *f, MPI_Status *s)
WRAP(Cancel, 0, (r), MPI_Request *r)
WRAP(Waitall, 0, (n, r, s), int n, MPI_Request *r, MPI_Status *s)
WRAP(Waitany, 0, (n, r, i, s), int n, MPI_Request *r, int *i, MPI_Status *s)
WRAP(Testany, 0, (n, r, i, f, s), int n, MPI_Request *r, int *i, int *f, MPI_Status *s)
WRAP(Get_count, 0, (s, t, n), const MPI_Status *s, MPI_Datatype t, int *n)
WRAP(Comm_rank, 0, (c, n), MPI_Comm c, int *n)
WRAP(Comm_size, 0, (c, n), MPI_Comm c, int *n)
WRAP(Barrier, 0, (c), MPI_Comm c)
WRAP(Bcast, payload(n, t), (b, n, t, p, c), void *b, int n, MPI_Datatype t, int p, MPI_Comm c)
WRAP(Allreduce, payload(n, t), (a, b, n, t, o, c),
     const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c)
WRAP(Reduce, payload(n, t), (a, b, n, t, o, p, c),
     const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, int p, MPI_Comm c)
WRAP(Alltoall, payload(m, u), (a, m, u, b, n, t, c),
     const void *a, int m, MPI_Datatype u, void *b, int n, MPI_Datatype t, MPI_Comm c)
WRAP(Gather, payload(m, u), (a, m, u, b, n, t, p, c),
     const void *a, int m, MPI_Datatype u, void *b, int n, MPI_Datatype t, int p, MPI_Comm c)
/* clang-format on */
