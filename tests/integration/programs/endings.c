/* Takes steps of one MPI_Allreduce, logs the time of each in log.RANK, and ends as it is told.
 *
 * Usage: endings HOW STEPS. Rank 1 does HOW after that many steps; all ranks do "finalize". */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int *volatile nowhere;
static volatile int deepest = -1;

__attribute__((noinline)) static void crash(void)
{
    *nowhere = 1; /* the crash */
}

__attribute__((noinline)) static int overflow(int depth)
{
    volatile char frame[4096];
    frame[0] = (char)depth;
    return depth == deepest ? 0 : overflow(depth + 1) + frame[0];
}

static void *crash_in_thread(void *unused)
{
    crash();
    return unused;
}

static void exit_from_handler(int number)
{
    _exit(100 + number);
}

static void end(const char *how)
{
    pthread_t thread;
    if (strcmp(how, "MPI_Abort") == 0) {
        MPI_Abort(MPI_COMM_WORLD, 3); /* the abort */
        pause();                      /* MPICH 5 may return before its launcher has ended the job */
    }
    if (strcmp(how, "handled") == 0)
        signal(SIGSEGV, exit_from_handler);
    if (strcmp(how, "segv") == 0 || strcmp(how, "handled") == 0)
        crash();
    if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, crash_in_thread, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(how, "overflow") == 0)
        overflow(0);
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "exit") == 0)
        exit(5);
    if (strcmp(how, "_exit") == 0)
        _exit(6);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char name[32];
    snprintf(name, sizeof name, "log.%d", rank);
    int log = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    for (long step = 1;; step++) {
        int sum;
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        dprintf(log, "%ld.%09ld\n", now.tv_sec, now.tv_nsec);
        usleep(10000);
        if (step == atol(argv[2]) && strcmp(argv[1], "finalize") == 0)
            break;
        if (step == atol(argv[2]) && rank == 1)
            end(argv[1]);
    }
    return MPI_Finalize();
}
