/* Uses sleeps and signals as programs do, between stretches of work, and fails if any is upset. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "burn.h"

static volatile sig_atomic_t received[NSIG];

static void count(int number)
{
    received[number]++;
}

static int sleeps(void)
{
    int interrupted = 0;
    for (int round = 0; round < 100; round++) {
        BURN(0.002)
        interrupted += nanosleep(&(struct timespec){0, 500000}, NULL) != 0;
        interrupted += poll(NULL, 0, 1) != 0;
    }
    return interrupted;
}

static int own_profiler(void)
{
    signal(SIGPROF, count);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    BURN(0.3)
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    /* About 15, but this timer counts whole ticks, which a busy machine skews. */
    return received[SIGPROF] < 5 || received[SIGPROF] > 45;
}

static int blocks_all(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    BURN(0.3)
    raise(SIGXCPU);
    int number = 0;
    sigwait(&all, &number);
    return number != SIGXCPU;
}

static int resets_all(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    BURN(0.3)
    return 0;
}

static int takes_urgent(void)
{
    BURN(0.1)
    signal(SIGURG, count);
    BURN(0.1)
    raise(SIGURG);
    return received[SIGURG] != 1;
}

static int small_stack(void)
{
    static struct {
        char canary[16384];
        char stack[16384];
    } memory;
    size_t size = (size_t)sysconf(_SC_PAGESIZE) * 2;
    sigaltstack(&(stack_t){.ss_sp = memory.stack, .ss_size = size}, NULL);
    BURN(0.3)
    static const char zeros[sizeof memory.canary];
    return memcmp(memory.canary, zeros, sizeof zeros) != 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {
        {"sleeps", sleeps},         {"own_profiler", own_profiler}, {"blocks_all", blocks_all},
        {"resets_all", resets_all}, {"takes_urgent", takes_urgent}, {"small_stack", small_stack},
    };
    for (size_t index = 0; argc == 2 && index < sizeof cases / sizeof *cases; index++) {
        if (strcmp(argv[1], cases[index].name) == 0)
            return cases[index].run();
    }
    return 2;
}
