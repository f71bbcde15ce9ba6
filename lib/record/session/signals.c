/* Stands between the kernel and the program for the signals that end a process.
 *
 * The program sets and reads its actions through the interposed sigaction and signal, and sees only
 * its own: Python and Open MPI install their handlers only where they find the default. The profile
 * is saved when the default action is due, also after a handler has restored it to die of the same
 * signal, as the Fortran runtime's and MPI's do. */
#include "record/session/signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "record/arena.h"
#include "record/attributes.h"
#include "record/clock.h"
#include "record/recorder.h"
#include "record/sampling/sampling.h"
#include "record/session/state.h"
#include "record/session/writer.h"
#include "record/stack.h"

/* Once one rank has died, the launcher kills the others within milliseconds. */
#define TIME_FOR_OTHER_RANKS MILLISECONDS(200)

enum {
    ALTERNATE_STACK_SIZE = 1 << 20,
    SIGNAL_FRAME_SIZE = 4096,
    CLASSIC_SIGNALS = 32,
};

enum signal_role {
    UNWATCHED,
    ENDS,      /* if the program does not handle it */
    THREATENS, /* even if handled, since SIGKILL tends to follow */
    CRASHES,
};

#define WATCH(name, role) [name] = {#name, role}
static const struct {
    const char *name;
    enum signal_role role;
} signals[CLASSIC_SIGNALS] = {
    WATCH(SIGHUP, THREATENS),  WATCH(SIGINT, THREATENS), WATCH(SIGTERM, THREATENS),
    WATCH(SIGXCPU, THREATENS), WATCH(SIGQUIT, ENDS),     WATCH(SIGUSR1, ENDS),
    WATCH(SIGUSR2, ENDS),      WATCH(SIGALRM, ENDS),     WATCH(SIGPIPE, ENDS),
    WATCH(SIGXFSZ, ENDS),      WATCH(SIGSEGV, CRASHES),  WATCH(SIGBUS, CRASHES),
    WATCH(SIGFPE, CRASHES),    WATCH(SIGILL, CRASHES),   WATCH(SIGABRT, CRASHES),
    WATCH(SIGTRAP, CRASHES),   WATCH(SIGSYS, CRASHES),
};

static struct sigaction program_actions[CLASSIC_SIGNALS];
static atomic_bool watching;
static _Atomic pid_t dying_thread;
static THREAD_LOCAL void *alternate_stack;

/* The last crash that this thread passed to a handler of the program. */
static THREAD_LOCAL struct crash {
    int number;
    ucontext_t *context;
} handled_crash;

/* The functions that ours hide. They are looked up early, because a handler must not. */
enum hidden_function {
    SIGACTION,
    SIGNAL,
    SYSV_SIGNAL,
    HIDDEN_FUNCTIONS,
};

static void *hidden(enum hidden_function function)
{
    static const char *const names[] = {"sigaction", "signal", "__sysv_signal"};
    static void *_Atomic addresses[HIDDEN_FUNCTIONS];
    if (!addresses[function])
        addresses[function] = dlsym(RTLD_NEXT, names[function]);
    return addresses[function];
}

__attribute__((constructor)) static void look_up_hidden_functions(void)
{
    for (enum hidden_function function = 0; function < HIDDEN_FUNCTIONS; function++)
        hidden(function);
}

static int next_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return ((__typeof__(sigaction) *)hidden(SIGACTION))(number, action, old);
}

static bool is_watched(int number)
{
    return watching && number > 0 && number < CLASSIC_SIGNALS && signals[number].role != UNWATCHED;
}

static void wait_if_another_thread_dies(void)
{
    pid_t dying = dying_thread;
    while (dying && dying != syscall(SYS_gettid))
        pause();
}

/* A handler may recover from a crash. While it has not, its signal is blocked, and its frame lies
 * above ours on the stack. */
static bool is_handling_crash(const sigset_t *blocked)
{
    uintptr_t depth = (uintptr_t)handled_crash.context - (uintptr_t)__builtin_frame_address(0);
    return handled_crash.number && sigismember(blocked, handled_crash.number) &&
           depth < ALTERNATE_STACK_SIZE;
}

static void save_crash(struct crash crash)
{
    session_interrupt(signals[crash.number].name, stack_interrupted(crash.context));
}

void signals_before_ending(void)
{
    wait_if_another_thread_dies();
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (is_handling_crash(&blocked))
        save_crash(handled_crash);
}

static void save_before_dying(int number, ucontext_t *context)
{
    uint64_t began = clock_monotonic_nanoseconds();
    pid_t nobody = 0;
    if (!atomic_compare_exchange_strong(&dying_thread, &nobody, (pid_t)syscall(SYS_gettid)))
        wait_if_another_thread_dies();
    if (is_handling_crash(&context->uc_sigmask)) {
        save_crash(handled_crash);
    } else if (signals[number].role == CRASHES) {
        save_crash((struct crash){number, context});
    } else {
        session_interrupt(signals[number].name, 0);
        const struct identity *identity = session.identity;
        uint64_t spent = clock_monotonic_nanoseconds() - began;
        if (identity && identity->world.size > 1 && spent < TIME_FOR_OTHER_RANKS)
            syscall(SYS_nanosleep, &(struct timespec){0, (long)(TIME_FOR_OTHER_RANKS - spent)}, 0);
    }
}

/* The signal arrives again as the handler returns, with its own details and at the instruction that
 * it interrupted, so the exit status and a core dump are the program's. */
__attribute__((noinline)) static void die(int number, siginfo_t *details, ucontext_t *context)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    if (session_is_recording())
        save_before_dying(number, context);
    next_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigdelset(&context->uc_sigmask, number);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, details) != 0)
        raise(number);
}

/* Without our alternate stack, the kernel would have found no room for the program's handler. */
static bool has_overflowed_stack(const ucontext_t *context)
{
#if defined(__x86_64__)
    uintptr_t top = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
    uintptr_t top = context->uc_mcontext.sp;
#else
    uintptr_t top = (uintptr_t)context;
#endif
    /* The kernel reads the set before it refuses the operation. */
    return syscall(SYS_rt_sigprocmask, -1, top - SIGNAL_FRAME_SIZE, NULL, _NSIG / 8) != 0 &&
           errno == EFAULT;
}

typedef void signal_handler(int number, siginfo_t *details, void *context);
static signal_handler on_signal;

static void set_action(int number, const struct sigaction *wanted)
{
    struct sigaction actual = program_actions[number] = *wanted;
    if (actual.sa_handler == SIG_DFL)
        actual.sa_flags = SA_ONSTACK | SA_RESTART;
    if (actual.sa_handler != SIG_IGN) {
        actual.sa_sigaction = on_signal;
        actual.sa_flags &= ~SA_RESETHAND;
        actual.sa_flags |= SA_SIGINFO | (number == SIGSEGV ? SA_ONSTACK : 0);
    }
    next_sigaction(number, &actual, NULL);
}

/* Does all that precedes the program's handler, and returns it, or NULL if none is to run. */
__attribute__((noinline)) static signal_handler *receive(int number, siginfo_t *details,
                                                         ucontext_t *context)
{
    int saved_errno = errno;
    struct sigaction action = program_actions[number];
    bool has_own_stack = action.sa_flags & SA_ONSTACK && context->uc_stack.ss_sp != alternate_stack;
    if (action.sa_handler == SIG_IGN)
        return NULL;
    if (action.sa_handler == SIG_DFL ||
        (number == SIGSEGV && !has_own_stack && has_overflowed_stack(context))) {
        die(number, details, context);
        return NULL;
    }
    if (action.sa_flags & SA_RESETHAND)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (signals[number].role == CRASHES)
        handled_crash = (struct crash){number, context};
    if (signals[number].role == THREATENS && session_is_recording())
        writer_save(0);
    /* If this handler returns, abort ends the process by means that cannot be interposed. */
    if (number == SIGABRT && session_is_recording())
        writer_save(NANOSECONDS_PER_SECOND);
    errno = saved_errno;
    return action.sa_sigaction;
}

/* A tail call keeps this function out of the backtraces that handlers print. The kernel passes
 * three arguments to any kind of handler, and so does this. */
static void on_signal(int number, siginfo_t *details, void *context)
{
    signal_handler *handler = receive(number, details, context);
    if (handler)
        handler(number, details, context);
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number == SAMPLING_SIGNAL && action && sampling_keeps_signal(action->sa_handler)) {
        if (old)
            *old = (struct sigaction){.sa_handler = SIG_DFL};
        return 0;
    }
    if (!is_watched(number))
        return next_sigaction(number, action, old);
    struct sigaction before;
    next_sigaction(number, NULL, &before);
    if (before.sa_sigaction == on_signal)
        before = program_actions[number];
    /* The child of a vfork shares our memory but not our actions. */
    if (action && (getpid() != session.pid || action->sa_sigaction == on_signal))
        next_sigaction(number, action, NULL);
    else if (action)
        set_action(number, action);
    if (old)
        *old = before;
    return 0;
}

typedef sighandler_t handler_setter(int number, sighandler_t handler);

/* The C library knows which flags each of its simpler calls implies, so it sets the action, and we
 * step in front of that. */
static sighandler_t set_handler(handler_setter *next, int number, sighandler_t handler)
{
    if (number == SAMPLING_SIGNAL && sampling_keeps_signal(handler))
        return SIG_DFL;
    struct sigaction before = {.sa_handler = next(number, handler)}, now;
    if (before.sa_sigaction == on_signal)
        before = program_actions[number];
    if (is_watched(number) && next_sigaction(number, NULL, &now) == 0)
        sigaction(number, &now, NULL);
    return before.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(hidden(SIGNAL), number, handler);
}

/* This is `signal` in a program compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(hidden(SYSV_SIGNAL), number, handler);
}

/* A thread that has overflowed its stack needs another one to be saved. */
static void thread_began(struct thread_state *thread)
{
    (void)thread;
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE))
        return;
    alternate_stack = pages_allocate(ALTERNATE_STACK_SIZE);
    if (alternate_stack)
        sigaltstack(&(stack_t){.ss_sp = alternate_stack, .ss_size = ALTERNATE_STACK_SIZE}, NULL);
}

static void thread_ends(struct thread_state *thread)
{
    (void)thread;
    stack_t current;
    if (!alternate_stack || sigaltstack(NULL, &current) != 0)
        return;
    if (current.ss_sp != alternate_stack ||
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        pages_free(alternate_stack, ALTERNATE_STACK_SIZE);
    alternate_stack = NULL;
}

void signals_start(void)
{
    static const struct recorder_part part = {.thread_began = thread_began,
                                              .thread_ends = thread_ends};
    recorder_add_part(&part);
    watching = true;
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        struct sigaction found;
        if (is_watched(number) && next_sigaction(number, NULL, &found) == 0)
            set_action(number, &found);
    }
}

void signals_stop(void)
{
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        struct sigaction action;
        if (is_watched(number) && sigaction(number, NULL, &action) == 0)
            next_sigaction(number, &action, NULL);
    }
    watching = false;
}
