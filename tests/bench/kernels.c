/* Tight loops of MPI calls on one rank. Prints each kernel's nanoseconds per call: the best of 25
 * batches. With the argument "threads", it runs the kernels that need MPI_THREAD_MULTIPLE, and with
 * "main" only the first four. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define FRAME __attribute__((noinline))
#define NO_TAIL_CALL __asm__ volatile("")

enum {
    BATCHES = 25,
    MANY = 1000,
};

static double out[4], in[MANY];
static MPI_Datatype vector;
static MPI_Comm split;
static MPI_Request many[MANY];
static pthread_barrier_t both_threads;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* clang-format off */

/* A kernel returns its time per call. */
#define KERNEL(name, rounds, calls, ...)               \
    FRAME static double name(void)                     \
    {                                                  \
        double began = now();                          \
        for (int round = 0; round < rounds; round++) { \
            __VA_ARGS__;                               \
        }                                              \
        return (now() - began) / rounds / calls;       \
    }

#define SEND MPI_Send(out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD)
#define EXCHANGE(type, source, tag, communicator)                    \
    MPI_Request requests[2];                                         \
    MPI_Irecv(in, 1, type, source, tag, communicator, &requests[0]); \
    MPI_Isend(out, 1, type, 0, 0, communicator, &requests[1]);       \
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)

KERNEL(send, 20000, 1, SEND)
KERNEL(exchange, 5000, 3, EXCHANGE(MPI_DOUBLE, 0, 0, MPI_COMM_WORLD))
KERNEL(allreduce, 20000, 1, MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))
KERNEL(iprobe, 10000, 1, int found; MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE))
KERNEL(wildcard, 5000, 3, EXCHANGE(MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD))
KERNEL(derived, 5000, 3, EXCHANGE(vector, 0, 0, MPI_COMM_WORLD))
KERNEL(communicator, 5000, 3, EXCHANGE(MPI_DOUBLE, 0, 0, split))
KERNEL(test_many, 500, 1, int index; int done;
       MPI_Testany(MANY, many, &index, &done, MPI_STATUS_IGNORE))

/* 2,000 call sites, ten to a function. */
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define HUNDRED(X, n) TEN(X, n##0) TEN(X, n##1) TEN(X, n##2) TEN(X, n##3) TEN(X, n##4) \
                      TEN(X, n##5) TEN(X, n##6) TEN(X, n##7) TEN(X, n##8) TEN(X, n##9)
#define DEFINE_SITES(n)                                             \
    FRAME static void sites_##n(void)                               \
    {                                                               \
        SEND, SEND, SEND, SEND, SEND, SEND, SEND, SEND, SEND, SEND; \
        __asm__ volatile("# " #n);                                  \
    }
#define CALL_SITES(n) sites_##n();
HUNDRED(DEFINE_SITES, 1)
HUNDRED(DEFINE_SITES, 2)
KERNEL(paths_2000, 10, 2000, HUNDRED(CALL_SITES, 1) HUNDRED(CALL_SITES, 2))

/* Each level has two call sites, so `levels` of them give 2^levels equally deep paths. */
FRAME static void choose(int levels, unsigned bits)
{
    if (!levels) {
        SEND;
        NO_TAIL_CALL;
    } else if (bits & 1) {
        choose(levels - 1, bits >> 1);
        __asm__ volatile("# odd");
    } else {
        choose(levels - 1, bits >> 1);
        __asm__ volatile("# even");
    }
}
KERNEL(alternating, 20000, 1, choose(1, round))
KERNEL(shared_site_256, 10240, 1, choose(8, round))

/* clang-format on */

static void post_many(void)
{
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, &many[i]);
}

static void send_many(void)
{
    for (int i = 0; i < MANY; i++)
        MPI_Send(out, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
}

FRAME static double waitall_1000(void)
{
    double time = 0;
    for (int round = 0; round < 4; round++) {
        post_many();
        send_many();
        double began = now();
        MPI_Waitall(MANY, many, MPI_STATUSES_IGNORE);
        time += now() - began;
    }
    return time / 4;
}

static double testany_1000(void)
{
    post_many();
    double time = test_many();
    send_many();
    MPI_Waitall(MANY, many, MPI_STATUSES_IGNORE);
    return time;
}

FRAME static double descend(int frames, double (*kernel)(void))
{
    double time = frames > 1 ? descend(frames - 1, kernel) : kernel();
    NO_TAIL_CALL;
    return time;
}

/* The depth counts the program's frames: main, this one, those of descend, and the kernel. */
FRAME static double best_batch(double (*kernel)(void), int depth)
{
    double best = 1e30;
    for (int batch = 0; batch < BATCHES; batch++) {
        double time = descend(depth - 3, kernel);
        best = time < best ? time : best;
    }
    return best;
}

static void *run_thread(void *time)
{
    pthread_barrier_wait(&both_threads);
    *(double *)time = best_batch(send, 10);
    return NULL;
}

static void measure_threads(void)
{
    pthread_t other;
    double times[2];
    pthread_barrier_init(&both_threads, NULL, 2);
    pthread_create(&other, NULL, run_thread, &times[0]);
    run_thread(&times[1]);
    pthread_join(other, NULL);
    printf("threads_2 %f\n", (times[0] + times[1]) / 2);
    printf("exchange_multiple %f\n", best_batch(exchange, 10));
}

#define MEASURE(kernel) printf(#kernel " %f\n", best_batch(kernel, 10))

int main(int argc, char **argv)
{
    const char *choice = argc > 1 ? argv[1] : "";
    int threads = strcmp(choice, "threads") == 0, provided;
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &vector);
    MPI_Type_commit(&vector);
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &split);
    if (threads) {
        measure_threads();
    } else {
        MEASURE(send);
        MEASURE(exchange);
        MEASURE(allreduce);
        MEASURE(iprobe);
    }
    if (!*choice) {
        MEASURE(paths_2000);
        MEASURE(alternating);
        printf("depth_50 %f\n", best_batch(send, 50));
        MEASURE(shared_site_256);
        MEASURE(wildcard);
        MEASURE(derived);
        MEASURE(communicator);
        MEASURE(waitall_1000);
        MEASURE(testany_1000);
    }
    MPI_Type_free(&vector);
    MPI_Comm_free(&split);
    MPI_Finalize();
}
