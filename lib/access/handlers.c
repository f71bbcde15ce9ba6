/* Replaces each signal handler by a thunk that is tied to it for good. A program that gets hold of
 * a thunk can therefore call it or install it like the handler itself. */
#include "access/handlers.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "access/access.h"
#include "record/next_function.h"

struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

extern const char handler_thunks[];
void handlers_deliver(int number, siginfo_t *details, void *context, unsigned thunk,
                      const void *kernel_context);

static signal_handler *_Atomic handlers[THUNK_COUNT];
static signal_filter *_Atomic filter;

void handlers_deliver(int number, siginfo_t *details, void *context, unsigned thunk,
                      const void *kernel_context)
{
    if (context == kernel_context)
        filter(number, details, context, handlers[thunk]);
    else
        handlers[thunk](number, details, context);
}

static size_t thunk_number(signal_handler *handler)
{
    return ((uintptr_t)handler - (uintptr_t)handler_thunks) / THUNK_BYTES;
}

static bool needs_thunk(signal_handler *handler)
{
    return (uintptr_t)handler > (uintptr_t)SIG_IGN && thunk_number(handler) >= THUNK_COUNT;
}

/* The handler itself if the thunks have run out. */
static signal_handler *thunk_for(signal_handler *handler)
{
    for (size_t i = 0; i < THUNK_COUNT; i++) {
        signal_handler *found = NULL;
        if (atomic_compare_exchange_strong(&handlers[i], &found, handler) || found == handler)
            return (signal_handler *)(handler_thunks + i * THUNK_BYTES);
    }
    return handler;
}

static signal_handler *without_thunk(signal_handler *handler)
{
    return thunk_number(handler) < THUNK_COUNT ? handlers[thunk_number(handler)] : handler;
}

/* The filter tells its ticks by their details. */
static int extra_flags(int number)
{
    return number == TICK_SIGNAL ? SA_SIGINFO : 0;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction wrapped;
    if (filter && action && needs_thunk(action->sa_sigaction)) {
        wrapped = *action;
        wrapped.sa_sigaction = thunk_for(action->sa_sigaction);
        wrapped.sa_flags |= extra_flags(number);
        action = &wrapped;
    }
    int result = NEXT(sigaction)(number, action, old);
    if (result == 0 && old)
        old->sa_sigaction = without_thunk(old->sa_sigaction);
    return result;
}

static bool exchange_action(int number, const struct kernel_action *action,
                            struct kernel_action *old)
{
    return syscall(SYS_rt_sigaction, number, action, old, sizeof old->mask) == 0;
}

static bool wrap_installed(int number)
{
    struct kernel_action found, replaced;
    if (!exchange_action(number, NULL, &found) || !needs_thunk(found.handler))
        return true;
    struct kernel_action wrapped = found;
    wrapped.handler = thunk_for(found.handler);
    wrapped.flags |= extra_flags(number);
    if (wrapped.handler == found.handler)
        return false;
    /* Another thread may just have installed a newer one. */
    if (exchange_action(number, &wrapped, &replaced) && replaced.handler != found.handler)
        exchange_action(number, &replaced, NULL);
    return true;
}

bool handlers_wrap_all(void)
{
    for (int number = 1; number < NSIG; number++)
        if (!wrap_installed(number))
            return false;
    return true;
}

typedef sighandler_t handler_setter(int number, sighandler_t handler);

/* The C library knows which flags its simpler calls imply, so it sets the action first. */
static sighandler_t set_and_wrap(handler_setter *next, int number, sighandler_t handler)
{
    signal_handler *old = (signal_handler *)(void *)next(number, handler);
    if (filter && (void *)old != (void *)SIG_ERR)
        wrap_installed(number);
    return (sighandler_t)(void *)without_thunk(old);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return set_and_wrap(NEXT(signal), number, handler);
}

EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_and_wrap(NEXT(__sysv_signal), number, handler);
}

void handlers_block_signals(void)
{
    uint64_t all = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
}

static void ignore(int number)
{
    (void)number;
}

void handlers_start(signal_filter *new_filter)
{
    filter = new_filter;
    struct kernel_action found;
    if (exchange_action(TICK_SIGNAL, NULL, &found) && !needs_thunk(found.handler)) {
        struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_RESTART | SA_ONSTACK};
        memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
        sigaction(TICK_SIGNAL, &action, NULL);
    }
    handlers_wrap_all();
}
