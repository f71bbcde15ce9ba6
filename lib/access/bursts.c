/* The entry point of the analysis: threads, timers and signals. */
#include "access/bursts.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "access/handlers.h"
#include "access/heap.h"
#include "access/machine.h"
#include "access/schedule.h"
#include "access/turn.h"
#include "record/next_function.h"

enum {
    HELD_IN_INIT = 1,
    HELD_PAUSED = 2,
    HELD_FOR_GOOD = 4,
};

const struct recorder_services *services;
static struct watcher *_Atomic watchers;
static THREAD_LOCAL struct watcher *own_watcher;

bool bursts_in_program(void)
{
    return own_watcher && !(watchers_held & ~HELD_PAUSED) && !watcher_in_call(own_watcher);
}

void bursts_resume(void)
{
    if (own_watcher && !watcher_in_call(own_watcher) && watcher_resume(own_watcher))
        engine_enter(own_watcher->engine);
}

static void enter_on_return(struct watcher *watcher, ucontext_t *context)
{
    handlers_block_signals();
    engine_enter_context(watcher->engine, context);
}

/* A handler that leaves by longjmp or an exception never returns to the code that it interrupted.
 */
static bool was_abandoned(const struct watcher *watcher)
{
    void *volatile *sign = watcher->interruption;
    return sign && (!services->memory_is_readable((uintptr_t)sign) || *sign != sign);
}

static bool is_in_program(const struct watcher *watcher, const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    const struct code_range *range = code_map_find(&watcher->map, registers[REG_RIP]);
    /* The engine needs more room than a signal stack may have. */
    bool on_signal_stack =
        registers[REG_RSP] - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size;
    return !watcher_in_call(watcher) && !on_signal_stack &&
           (!range || range->class == CODE_RECORDED);
}

/* Above all in those of the allocator, whose time counts against the budget. */
static bool is_in_interposer(const struct watcher *watcher, const ucontext_t *context)
{
    const struct code_range *range =
        code_map_find(&watcher->map, context->uc_mcontext.gregs[REG_RIP]);
    return range && range == code_map_find(&watcher->map, (uintptr_t)is_in_interposer);
}

static void tick(struct watcher *watcher, ucontext_t *context)
{
    heap_tick();
    if (watcher->state == BURST_RUNNING) {
        /* Code that records nothing would never look at the clock. */
        if (engine_recover_context(watcher->engine, context))
            engine_enter_context(watcher->engine, context);
        if (!was_abandoned(watcher))
            return;
        watcher->interruption = NULL;
        engine_flush(watcher->engine);
        watcher->map.count = 0;
        watcher_end_burst(watcher);
    }
    bool in_program = is_in_program(watcher, context);
    if (watcher->state == BURST_SUSPENDED) {
        if (!in_program && turn_is_open(watcher))
            return;
        watcher_end_burst(watcher);
    }
    uint64_t time = watcher_account(watcher);
    if (turn_is_over(watcher))
        turn_end(watcher);
    if (is_in_interposer(watcher, context))
        watcher->debt += time;
    if (!in_program || watchers_held)
        return;
    watcher->unseen_time += time;
    watcher->totals.native_time += time;
    if (turn_is_open(watcher)) {
        watcher->state = BURST_RUNNING;
        watcher->thread->in_burst = true;
        engine_enter_context(watcher->engine, context);
    }
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGTRAP;
}

static void deliver_in_burst(struct watcher *watcher, int number, siginfo_t *details,
                             ucontext_t *context, signal_handler *handler)
{
    const greg_t *address = &context->uc_mcontext.gregs[REG_RIP];
    void *interrupted = (void *)*address;
    if (!engine_recover_context(watcher->engine, context)) {
        void *volatile sign = (void *)&sign;
        void *volatile *outer = watcher->interruption;
        watcher->interruption = outer ? outer : &sign;
        handler(number, details, context);
        watcher->interruption = outer;
        return;
    }
    watcher->state = BURST_SUSPENDED;
    if (is_fault(number) && details->si_addr == interrupted)
        details->si_addr = (void *)*address;
    handler(number, details, context);
    /* If the fault comes again and is fatal, the core file is to show the original code. */
    if (!is_fault(number) && watcher_resume(watcher))
        enter_on_return(watcher, context);
}

static void filter_signal(int number, siginfo_t *details, void *context, signal_handler *handler)
{
    struct watcher *watcher = own_watcher;
    if (number == TICK_SIGNAL && details->si_code == SI_TIMER &&
        details->si_value.sival_ptr == &watchers) {
        int error = errno;
        handlers_block_signals();
        if (watcher)
            tick(watcher, context);
        errno = error;
    } else if (watcher && watcher->state == BURST_RUNNING) {
        deliver_in_burst(watcher, number, details, context, handler);
    } else {
        handler(number, details, context);
    }
}

/* The kernel looks at CPU timers once in each of its own ticks, and so never wakes a sleeper. */
static void set_timer(const struct watcher *watcher)
{
    long period = watchers_held & ~HELD_PAUSED ? 0 : MILLISECOND / 2;
    if (watcher->has_timer)
        timer_settime(watcher->timer, 0, &(struct itimerspec){{0, period}, {0, period}}, NULL);
}

static void find_stack(struct observer *observer)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, (void **)&observer->stack_start, &observer->stack_size);
    pthread_attr_destroy(&attributes);
}

static struct watcher *watcher_of(struct thread_state *thread)
{
    for (struct watcher *watcher = watchers; watcher; watcher = watcher->next) {
        if (watcher->thread == thread) {
            engine_flush(watcher->engine); /* its code holds the last thread's addresses */
            return watcher;
        }
    }
    struct watcher *watcher = watcher_new(thread);
    if (watcher) {
        watcher->next = watchers;
        while (!atomic_compare_exchange_weak(&watchers, &watcher->next, watcher))
            continue;
    }
    return watcher;
}

static void thread_began(struct thread_state *thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TICK_SIGNAL,
                             .sigev_value.sival_ptr = &watchers};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    struct watcher *watcher = watcher_of(thread);
    if (!watcher || timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watcher->timer) != 0) {
        services->session_warn(FEATURE " threads", "cannot watch a thread: %s", strerror(errno));
        return;
    }
    find_stack(&watcher->observer);
    watcher_account(watcher);
    watcher->has_timer = true;
    watchers_alive++;
    own_watcher = watcher;
    heap_thread_began();
    set_timer(watcher);
}

/* No burst runs in here: the recorder reaches this by a call into librankprof.so. */
static void end_own_burst(struct watcher *watcher)
{
    if (!watcher)
        return;
    /* A tick leaves a running burst alone. */
    enum burst_state state = atomic_exchange(&watcher->state, BURST_RUNNING);
    if (state == BURST_RUNNING)
        return;
    if (state == BURST_SUSPENDED)
        watcher->totals.burst_time += watcher_account(watcher);
    else
        watcher_account(watcher);
    turn_end(watcher);
    watcher_end_burst(watcher);
}

static void thread_ends(struct thread_state *thread)
{
    (void)thread;
    struct watcher *watcher = own_watcher;
    if (!watcher)
        return;
    own_watcher = NULL;
    watcher->has_timer = false;
    timer_delete(watcher->timer);
    watchers_alive--;
    end_own_burst(watcher);
}

static void hold(unsigned reason, bool held)
{
    if (held)
        watchers_held |= reason;
    else
        watchers_held &= ~reason;
    end_own_burst(own_watcher);
    for (const struct watcher *watcher = watchers; watcher; watcher = watcher->next)
        set_timer(watcher);
}

static void forget_code(uintptr_t start, size_t size)
{
    for (struct watcher *watcher = watchers; watcher; watcher = watcher->next)
        if (code_map_doubt(&watcher->map, start, size))
            engine_invalidate(watcher->engine);
}

static void notify(enum recorder_event event)
{
    switch (event) {
    case RECORDER_INIT_BEGINS:
    case RECORDER_INIT_ENDED:
        hold(HELD_IN_INIT, event == RECORDER_INIT_BEGINS);
        /* No tick comes in MPI_Init, and the next must not take that time for the program's. */
        if (own_watcher)
            watcher_account(own_watcher);
        break;
    case RECORDER_PAUSED:
    case RECORDER_RESUMED:
        hold(HELD_PAUSED, event == RECORDER_PAUSED);
        break;
    case RECORDER_STOPS:
        hold(HELD_FOR_GOOD, true);
        break;
    case RECORDER_FORKED:
        watchers_held |= HELD_FOR_GOOD;
        watchers = own_watcher = NULL;
        break;
    case RECORDER_UNLOADED:
        forget_code(0, UINTPTR_MAX);
        break;
    }
}

/* A program that patches its code leaves the same mappings behind, from the second time on. */
EXPORTED int mprotect(void *start, size_t size, int protection)
{
    __typeof__(mprotect) *next = NEXT(mprotect);
    int result =
        next ? next(start, size, protection) : (int)syscall(SYS_mprotect, start, size, protection);
    forget_code((uintptr_t)start, size);
    return result;
}

static void save(struct encoder *encoder, uint64_t now)
{
    (void)now;
    machine_save(encoder);
    for (const struct watcher *watcher = watchers; watcher; watcher = watcher->next)
        watcher_save(watcher, encoder);
}

/* A burst knows the recorder's code, and so each MPI call, only by the name of its file. */
static bool recorder_is_shared(void)
{
    Dl_info object;
    return dladdr(services, &object) && code_class_of(object.dli_fname) == CODE_WRAPPERS;
}

void rankprof_extension_start(const struct recorder_services *recorder)
{
    static const struct recorder_part part = {thread_began, thread_ends, notify, save};
    services = recorder;
    const char *obstacle =
        recorder_is_shared() ? engine_prepare() : "the program is linked with librankprof.a";
    if (obstacle) {
        services->session_warn(FEATURE, "not collected: %s", obstacle);
        return;
    }
    services->session_note(FEATURE, "its bursts slowed the run, so elapsed and MPI times are "
                                    "perturbed; CPU samples leave the bursts out");
    schedule_set_budget(services->session_options()->access_budget / 100);
    machine_read();
    handlers_start(filter_signal);
    services->recorder_add_part(&part);
}
