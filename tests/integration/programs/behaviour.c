/* Programs that use MPI in the ways that trip profilers up. One rank each. */
#include <dlfcn.h>
#include <pthread.h>
#include <rankprof.h>
#include <setjmp.h>
#include <unistd.h>

#include "cases.h"
#include "jumps.h"

static char out[256], in[256];

FRAME static void shared_site(void)
{
    MPI_Barrier(WORLD); /* shared site */
    NO_TAIL_CALL;
}

FRAME static void from_left(void)
{
    shared_site();
    __asm__ volatile("nop");
}

FRAME static void from_right(void)
{
    shared_site();
    __asm__ volatile("nop; nop");
}

static void alternating(void)
{
    for (int round = 0; round < 1001; round++)
        (round % 2 ? from_right : from_left)();
}

FRAME static void recurse(int levels)
{
    if (levels)
        recurse(levels - 1);
    else
        shared_site();
    NO_TAIL_CALL;
}

static void deep(void)
{
    recurse(70);
    recurse(1000);
}

FRAME static void branch(int levels, unsigned bits)
{
    if (!levels) {
        MPI_Bcast(in, 3, MPI_CHAR, 0, WORLD);
        NO_TAIL_CALL;
    } else if (bits & 1) {
        __asm__ volatile("nop"); /* keeps the two calls apart */
        branch(levels - 1, bits >> 1);
        __asm__ volatile("nop");
    } else {
        branch(levels - 1, bits >> 1);
        __asm__ volatile("nop; nop");
    }
}

static void many_paths(void)
{
    for (unsigned bits = 0; bits < 50000; bits++)
        branch(16, bits);
}

static int handler_calls;
static jmp_buf escape;

static void count_error(MPI_Comm *communicator, int *code, ...)
{
    (void)communicator;
    (void)code;
    handler_calls++;
}

static void report(int code)
{
    int class;
    MPI_Error_class(code, &class);
    printf("class %d after %d handler calls\n", class, handler_calls);
}

static void errors(void)
{
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    MPI_Request requests[2];
    if (getenv("OWN_HANDLER"))
        MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    report(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    report(MPI_Send(out, 1, MPI_CHAR, 77, 0, WORLD));
    report(MPI_Send(out, -1, MPI_CHAR, 0, 0, WORLD));
    report(MPI_Send(out, 1, MPI_CHAR, 0, 0, MPI_COMM_NULL));
    report(MPI_Bcast(out, 1, MPI_CHAR, 77, WORLD));
    report(MPI_Waitall(-1, requests, MPI_STATUSES_IGNORE));
    report(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    report(MPI_Type_free(&(MPI_Datatype){MPI_DATATYPE_NULL}));
    report(MPI_Comm_free(&(MPI_Comm){MPI_COMM_NULL}));
    report(MPI_Request_free(&(MPI_Request){MPI_REQUEST_NULL}));
    MPI_Irecv(in, 8, MPI_CHAR, 0, 0, WORLD, &requests[0]);
    MPI_Irecv(&in[8], 1, MPI_CHAR, 0, 1, WORLD, &requests[1]);
    MPI_Send(out, 5, MPI_CHAR, 0, 0, WORLD);
    MPI_Send(out, 2, MPI_CHAR, 0, 1, WORLD);
    report(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
}

static void jump_out(MPI_Comm *communicator, int *code, ...)
{
    (void)communicator;
    (void)code;
    before_jump();
    longjmp(escape, 1);
}

static void abandoned(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(out, 1, MPI_CHAR, 77, 0, WORLD);
    recurse(3);
}

static int on_delete(MPI_Comm communicator, int key, void *value, void *state)
{
    (void)communicator;
    (void)key;
    (void)state;
    MPI_Barrier(*(MPI_Comm *)value);
    puts("callback ran");
    return MPI_Comm_free(value);
}

static void callbacks(void)
{
    static MPI_Comm private;
    int key;
    MPI_Comm_dup(WORLD, &private);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &private);
}

static void regions(void)
{
    rankprof_region_begin("solve");
    for (int round = 0; round < 3; round++) {
        rankprof_region_begin("halo");
        shared_site();
        usleep(20000);
        rankprof_region_end("halo");
    }
    MPI_Bcast(in, 5, MPI_CHAR, 0, WORLD);
    rankprof_region_end("solve");
    rankprof_region_end("never begun");
    shared_site();
}

static void paused(void)
{
    for (int round = 0; round < 2; round++) {
        shared_site();
        MPI_Pcontrol(0);
        for (int i = 0; i < 10; i++)
            shared_site();
        usleep(400000);
        MPI_Pcontrol(1);
    }
    rankprof_pause();
    shared_site();
    rankprof_resume();
}

static void named_control(void)
{
    MPI_Pcontrol(1, "phase one");
    shared_site();
    MPI_Pcontrol(-1, "phase one");
    shared_site();
}

static void unloading(void)
{
    for (int round = 0; round < 4; round++) {
        void *library = dlopen(getenv(round % 2 ? "SECOND" : "FIRST"), RTLD_NOW);
        assert(library);
        void (*function)(void) = (void (*)(void))dlsym(library, "enter");
        function();
        dlclose(library);
    }
}

enum {
    THREADS = 4,
    ROUNDS = 2000,
};

static MPI_Request handed_over[THREADS][ROUNDS];

/* Thread n receives n + 1 bytes each time, and leaves as many receives for the next thread. */
static void *exchange(void *argument)
{
    int number = (int)(long)argument;
    static char spare[THREADS][ROUNDS];
    char buffer[8];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        MPI_Irecv(buffer, 8, MPI_CHAR, 0, number, WORLD, &request);
        MPI_Send(out, number + 1, MPI_CHAR, 0, number, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Irecv(&spare[number][round], 1, MPI_CHAR, 0, 10 + number, WORLD, /* handed over */
                  &handed_over[number][round]);
        MPI_Send(out, 1, MPI_CHAR, 0, 10 + number, WORLD);
    }
    return NULL;
}

static void *finish_for_another(void *argument)
{
    int number = (int)(long)argument;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        char buffer[8];
        MPI_Wait(&handed_over[(number + 1) % THREADS][round], MPI_STATUS_IGNORE);
        MPI_Irecv(buffer, 8, MPI_CHAR, 0, number, WORLD, &request); /* in between */
        MPI_Send(out, 7, MPI_CHAR, 0, number, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void in_threads(void *(*routine)(void *))
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, routine, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    in_threads(exchange);
    in_threads(finish_for_another);
}

int main(int argc, char **argv)
{
    int flag;
    MPI_Initialized(&flag);
    start(strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    RUN_CASE(alternating);
    RUN_CASE(deep);
    RUN_CASE(many_paths);
    RUN_CASE(errors);
    RUN_CASE(abandoned);
    RUN_CASE(callbacks);
    RUN_CASE(regions);
    RUN_CASE(paused);
    RUN_CASE(named_control);
    RUN_CASE(unloading);
    RUN_CASE(threads);
    MPI_Finalize();
    MPI_Finalized(&flag);
    return !flag;
}
