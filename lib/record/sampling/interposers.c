/* The functions of libc through which the sampler learns of threads, and keeps its signal open. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

#include "record/next_function.h"
#include "record/sampling/sampler.h"
#include "record/sampling/sampling.h"

THREAD_LOCAL bool thread_is_foreign;

struct thread_start {
    void *(*routine)(void *);
    void *argument;
    bool foreign;
};

static __typeof__(pthread_sigmask) *next_pthread_sigmask(void)
{
    return NEXT(pthread_sigmask);
}

/* Handlers call pthread_sigmask, and dlsym is not for them. */
__attribute__((constructor(101))) static void find_signal_mask_function(void)
{
    (void)next_pthread_sigmask();
}

static __attribute__((noinline)) struct thread_start begin_thread(struct thread_start *allocated)
{
    struct thread_start start = *allocated;
    free(allocated);
    thread_is_foreign = start.foreign;
    uintptr_t routine = (uintptr_t)start.routine;
    if (!start.foreign)
        thread_attach(is_openmp_runtime(routine) ? THREAD_OPENMP : THREAD_PROGRAM, routine);
    return start;
}

/* These two end in a tail call, and so leave no frame on the thread's stack. */
static void *run_posix_thread(void *allocated)
{
    struct thread_start start = begin_thread(allocated);
    return start.routine(start.argument);
}

static int run_standard_thread(void *allocated)
{
    struct thread_start start = begin_thread(allocated);
    return ((thrd_start_t)(void *)start.routine)(start.argument);
}

/* NULL if the thread is to start as it would without us. */
static struct thread_start *describe_thread(void *routine, void *argument)
{
    if (!thread_is_foreign && !sampling_prepare())
        return NULL;
    const struct thread_state *creator = thread_current();
    struct thread_start *start = malloc(sizeof *start);
    if (start)
        *start = (struct thread_start){
            .routine = routine,
            .argument = argument,
            .foreign = thread_is_foreign || (creator && thread_call_in_progress(creator).function),
        };
    return start;
}

int thread_create_unrecorded(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    return NEXT(pthread_create)(thread, attributes, routine, argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    struct thread_start *start = describe_thread(routine, argument);
    if (!start)
        return thread_create_unrecorded(thread, attributes, routine, argument);
    int status = thread_create_unrecorded(thread, attributes, run_posix_thread, start);
    if (status != 0)
        free(start);
    return status;
}

EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct thread_start *start = describe_thread(routine, argument);
    if (!start)
        return NEXT(thrd_create)(thread, routine, argument);
    int status = NEXT(thrd_create)(thread, run_standard_thread, start);
    if (status != thrd_success)
        free(start);
    return status;
}

/* A thread that blocks every signal would have no samples, and its sigwait would return ours. */
EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old_set)
{
    sigset_t without_ours;
    if (set && how != SIG_UNBLOCK && this_thread && !in_sample_handler &&
        sigismember(set, SAMPLING_SIGNAL)) {
        /* Whoever blocks it but not signals as harmless means to wait for it. */
        if (!sigismember(set, SIGWINCH) && !sigismember(set, SIGTTOU))
            sampling_give_up_signal();
        without_ours = *set;
        sigdelset(&without_ours, SAMPLING_SIGNAL);
        set = program_wants_signal ? set : &without_ours;
    }
    return next_pthread_sigmask()(how, set, old_set);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old_set)
{
    int error = pthread_sigmask(how, set, old_set);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

void sampling_unblock_signal(void)
{
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SAMPLING_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
}
