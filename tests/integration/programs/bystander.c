/* Does what programs do around MPI, and prints what it sees. A profiler must change none of it.
 *
 * Usage: bystander WHAT. Each case makes two MPI_Barrier calls. */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t received;
static int *volatile nowhere;
static sigjmp_buf recovery;

static void count(int number)
{
    received += number;
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void show_action(int number)
{
    struct sigaction action;
    sigaction(number, NULL, &action);
    printf("%d: %s, flags %x\n", number,
           action.sa_handler == SIG_DFL   ? "default"
           : action.sa_handler == SIG_IGN ? "ignored"
           : action.sa_handler == count   ? "count"
                                          : "other",
           action.sa_flags & (SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER));
}

static void use_signals(void)
{
    for (int number = 1; number <= SIGTERM; number++)
        show_action(number);
    signal(SIGTERM, count);
    raise(SIGTERM);
    show_action(SIGTERM);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = count, .sa_flags = SA_RESETHAND}, NULL);
    raise(SIGUSR2);
    printf("reset: %d\n", signal(SIGUSR2, SIG_IGN) == SIG_DFL);
    raise(SIGUSR2);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count}, NULL);
    ualarm(10000, 0);
    printf("interrupted: %d\n", sleep(5) > 0 && errno == EINTR);
    signal(SIGSEGV, recover);
    if (sigsetjmp(recovery, 1) == 0)
        *nowhere = 1;
    printf("received %d\n", received);
}

static void start_children(void)
{
    for (int kind = 0; kind < 3; kind++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0 && kind == 0)
            exit(3);
        if (child == 0 && kind == 1)
            _exit(4);
        if (child == 0)
            raise(SIGTERM);
        int status;
        waitpid(child, &status, 0);
        printf("child: %x\n", status);
    }
    printf("system: %x\n", system("exit 7"));
    FILE *pipe = popen("echo hello", "r");
    printf("popen: %c", fgetc(pipe));
    printf(" %x\n", pclose(pipe));
}

/* Puts a file of its own in place of every regular file that it did not open. */
static void take_descriptors(void)
{
    int own = open("own", O_WRONLY | O_CREAT, 0666);
    for (int descriptor = 3; descriptor < 1024; descriptor++) {
        char link[64], target[4096] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
        if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, ".rprof"))
            dup2(own, descriptor);
    }
}

static void finalize(void)
{
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    const char *what = argv[1];
    if (strcmp(what, "atexit") == 0)
        atexit(finalize);
    if (strcmp(what, "chdir") == 0 && chdir("/") != 0)
        return 1;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(what, "signals") == 0)
        use_signals();
    if (strcmp(what, "children") == 0)
        start_children();
    if (strcmp(what, "descriptors") == 0)
        take_descriptors();
    if (strcmp(what, "remove") == 0 && rank == 0 && system("rm -r result") != 0)
        return 1;
    if (strcmp(what, "quota") == 0 || (strcmp(what, "quota-of-one") == 0 && rank == 1))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(what, "atexit") != 0)
        finalize();
    fputs("done\n", stdout); /* in one write, also where MPI has turned buffering off */
    return 0;
}
