/* The slow side of a wrapper: a thread's first call, a new call path, a nested call. */
#include "wrappers/call.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "record/modules.h"
#include "record/recorder.h"
#include "wrappers/pending.h"

/* Counts unloaded libraries, whose addresses other code may take. */
static _Atomic uint32_t unloads;
static atomic_bool recording;
static struct caller nobody = {.paths.entries.slots = &pair_table_empty};

THREAD_LOCAL struct caller *this_caller = &nobody;

static void outdate_all_threads(void)
{
    for (struct thread_state *thread = threads_first(); thread; thread = thread->next) {
        if (thread->calls)
            calls_outdate(thread->calls);
    }
}

static void on_event(enum recorder_event event)
{
    if (event == RECORDER_FORKED)
        recording = false;
    if (event == RECORDER_UNLOADED)
        unloads++;
    outdate_all_threads();
}

static void on_thread_end(struct thread_state *thread)
{
    (void)thread;
    if (this_caller == &nobody)
        return;
    path_cache_clear(&this_caller->paths);
    this_caller->calls.in_progress = NULL;
    this_caller = &nobody;
}

void callers_start(void)
{
    static const struct recorder_part part = {
        .thread_ends = on_thread_end,
        .notify = on_event,
        .save = callers_save,
    };
    recorder_add_part(&part);
    recording = true;
}

void callers_stop(void)
{
    recording = false;
    outdate_all_threads();
}

EXPORTED int dlclose(void *library)
{
    static int (*_Atomic next)(void *);
    if (!next)
        next = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    int result = next(library);
    if (threads_first()) {
        modules_refresh();
        recorder_notify(RECORDER_UNLOADED);
    }
    return result;
}

static struct caller *caller_attach(void)
{
    struct thread_state *thread = thread_attach(THREAD_PROGRAM, 0);
    if (!thread)
        return NULL;
    /* The calls are a caller's first member, and stay with the state for its next thread. */
    struct caller *caller = (struct caller *)thread->calls;
    if (!caller) {
        caller = aligned_alloc(64, (sizeof *caller + 127) / 64 * 64);
        if (!caller)
            return NULL;
        *caller = (struct caller){0};
        calls_init(&caller->calls);
        path_cache_init(&caller->paths);
        thread->calls = &caller->calls;
    }
    calls_set_region(&caller->calls, thread->region);
    caller->calls.last_ended = thread->began;
    return this_caller = caller;
}

/* An error handler may leave a call by longjmp or by an exception. Its wrapper's frame is then no
 * longer on the stack. */
static bool was_abandoned(const struct caller *caller, const uintptr_t *frame)
{
    return frame >= caller->frame || caller->frame[1] != caller->return_address;
}

/* When the call ended is not known, so it counts with no time. */
static void close_abandoned(struct caller *caller)
{
    struct call call = {.caller = caller, .site = caller->calls.in_progress};
    call.gap = caller->calls.began - caller->calls.last_ended;
    caller->calls.last_ended = caller->calls.began;
    call_leave_shared(&call);
}

struct site *call_site_learn(const struct wrapped_function *function, uintptr_t return_address,
                             const void *frame)
{
    struct caller *caller = this_caller;
    if (!recording || (caller == &nobody && !(caller = caller_attach())))
        return NULL;
    if (caller->calls.in_progress) {
        if (!was_abandoned(caller, frame))
            return NULL;
        close_abandoned(caller);
    }
    uint64_t context = caller->calls.context;
    if (caller->unloads != unloads) {
        caller->unloads = unloads;
        path_cache_clear(&caller->paths);
    }
    struct path_entry *entry = path_cache_find(&caller->paths, return_address, frame);
    uint32_t path =
        entry ? entry->frame : path_cache_learn(&caller->paths, return_address, frame, &entry);
    bool paused = recorder_is_paused() && !function->function.bounds_run;
    struct site *site = site_find(&caller->calls, &function->function, path,
                                  paused ? PAUSED_REGION : (uint32_t)context);
    if (entry) {
        entry->function = function;
        entry->context = context;
        entry->site = site;
    }
    caller->frame = frame;
    caller->return_address = return_address;
    return site;
}

struct site *call_site_shared(const struct wrapped_function *function, uintptr_t return_address,
                              const void *frame)
{
    return call_site_inline(function, return_address, frame);
}

void call_start_shared(struct call *call)
{
    call_start_inline(call);
}

void call_stop_shared(struct call *call)
{
    call_stop_inline(call);
}

void call_leave_shared(struct call *call)
{
    call_leave_inline(call);
}
