/* The signal handler: takes one sample. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "format/libraries.h"
#include "record/modules.h"
#include "record/sampling/sampler.h"
#include "record/sampling/sampling.h"

enum {
    STACK_NEEDED = 12 * 1024,
};

THREAD_LOCAL bool in_sample_handler;
static _Atomic uint32_t last_frame;

uint32_t sampling_last_frame(void)
{
    return last_frame;
}

void sampling_skip_counts(struct sampled_thread *thread)
{
    thread->sampled_cpu_time = thread->meter.cpu_time;
    for (size_t event = 0; event < meters_event_count(); event++)
        thread->sampled_counts[event] = thread->meter.totals[event];
}

bool is_openmp_runtime(uintptr_t address)
{
    const struct module *module = modules_find(address);
    return module && library_is_openmp_runtime(module->path);
}

/* Where a runtime's waiting ends up: futex, sched_yield, the clock. */
static bool is_system_library(uintptr_t address)
{
    static const char *const names[] = {"libc.so",           "libc-", "libpthread", "ld-",
                                        "librankprof-locks", NULL};
    const struct module *module = modules_find(address);
    return module && library_is_one_of(module->path, names);
}

/* The kernel's code for reading clocks has no file, and so no names; its caller has. */
static size_t frames_in_vdso(const struct stack *stack)
{
    size_t count = 0;
    const struct module *module;
    while (count + 1 < stack->count && (module = modules_find(stack->addresses[count])) &&
           !module->inode)
        count++;
    return count;
}

/* The index of the outermost frame of the runtime's own code, if that is what runs; else -1. */
static int openmp_entry(const struct stack *stack, size_t innermost)
{
    int entry = -1;
    for (size_t index = innermost; index < stack->count; index++) {
        if (is_openmp_runtime(stack->addresses[index]))
            entry = index;
        else if (!is_system_library(stack->addresses[index]))
            break;
    }
    return entry;
}

static bool is_in_parallel_region(const struct stack *stack)
{
    const struct module *checked = NULL;
    for (size_t index = 0; index < stack->count; index++) {
        const struct module *module = modules_find(stack->addresses[index]);
        if (module && module != checked && library_is_openmp_runtime(module->path))
            return true;
        checked = module;
    }
    /* What the missing frames held is not known, so the other threads have to be looked at. */
    return stack->outermost != ROOT_FRAME;
}

static __attribute__((noinline)) bool describe_code(struct sample_key *key,
                                                    const ucontext_t *context)
{
    struct stack stack;
    stack_walk(&stack, context);
    size_t skipped = frames_in_vdso(&stack);
    int entry = openmp_entry(&stack, skipped);
    if (entry >= 0)
        skipped = entry;
    key->activity = entry < 0 ? ACTIVITY_WORK : ACTIVITY_OPENMP_WAIT;
    key->frame = frames_intern(stack.outermost, stack.addresses + skipped, stack.count - skipped);
    return live_openmp_threads && is_in_parallel_region(&stack);
}

/* The program may have set a signal stack that is only large enough for its own handlers. */
static bool has_room(const ucontext_t *context)
{
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return room >= STACK_NEEDED || room >= context->uc_stack.ss_size;
}

static __attribute__((noinline)) void
record_sample(struct sampled_thread *thread, const siginfo_t *signal, const ucontext_t *context)
{
    struct call_in_progress call = thread_call_in_progress(thread->state);
    struct sample_key key = {
        .function = call.function,
        .frame = call.frame,
        .region = thread->state->region,
        .thread = thread->state->index,
        .activity = ACTIVITY_MPI,
    };
    meter_update(&thread->meter, true);
    uint64_t cpu_time = sample_timer_weight(&thread->timer, signal, thread->meter.cpu_time,
                                            thread->sampled_cpu_time);
    if (thread->state->in_burst)
        sampling_skip_counts(thread);
    if (thread->state->in_burst || !cpu_time)
        return;
    bool in_parallel_region = !call.function && describe_code(&key, context);
    if (!call.function && thread->state->kind == THREAD_MAIN)
        last_frame = key.frame;
    struct sample_record *record = records_find(thread, key);
    thread->sampled_cpu_time += cpu_time;
    record->cpu_time += cpu_time;
    record->samples++;
    for (size_t event = 0; event < meters_event_count(); event++) {
        uint64_t count = thread->meter.totals[event] - thread->sampled_counts[event];
        thread->sampled_counts[event] += count;
        record->counts[event] += count;
    }
    census_observe(thread, record, cpu_time, in_parallel_region);
}

void take_sample(int number, siginfo_t *details, void *context)
{
    (void)number;
    struct sampled_thread *thread = this_thread;
    if (!thread || !has_room(context))
        return;
    /* sampling.c waits for this flag once it has turned sampling off. */
    thread->in_handler = true;
    if (sampling_is_on) {
        int saved_errno = errno;
        in_sample_handler = true;
        /* PAPI reads with read(), where a pending cancellation would strike. */
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        record_sample(thread, details, context);
        in_sample_handler = false;
        thread->in_handler = false;
        pthread_setcancelstate(cancel_state, NULL);
        errno = saved_errno;
    }
    thread->in_handler = false;
}
