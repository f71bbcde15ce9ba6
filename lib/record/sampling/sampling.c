/* Follows the threads, and turns their timers and meters on and off with the recorder. */
#include "record/sampling/sampling.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/rank_list.h"
#include "record/modules.h"
#include "record/recorder.h"
#include "record/sampling/kernel.h"
#include "record/sampling/sampler.h"
#include "record/session/session.h"

THREAD_LOCAL struct sampled_thread *this_thread;
struct sampled_thread *_Atomic sampled_threads;
atomic_uint live_threads, live_openmp_threads;
atomic_bool sampling_is_on, program_wants_signal;

/* Guards what follows, and the opening and closing of timers and meters. */
static pthread_mutex_t control = PTHREAD_MUTEX_INITIALIZER;
static bool started, in_init, paused, stopped, measuring;
static bool had_threads;
static atomic_bool forked, owns_signal;

struct interruptions {
    int cancel_state;
    uint64_t signal_mask;
};

/* Neither a cancellation nor a handler that calls exit may take a thread away with the lock. */
static struct interruptions lock_control(void)
{
    struct interruptions before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before.cancel_state);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){UINT64_MAX}, &before.signal_mask,
            sizeof before.signal_mask);
    pthread_mutex_lock(&control);
    return before;
}

static void unlock_control(struct interruptions before)
{
    pthread_mutex_unlock(&control);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before.signal_mask, NULL, sizeof before.signal_mask);
    pthread_setcancelstate(before.cancel_state, NULL);
}

static void open_thread(struct sampled_thread *thread)
{
    meter_open(&thread->meter, thread->id);
    if (owns_signal && records_add_thread(thread))
        sample_timer_open(&thread->timer, thread->id);
}

static void run_thread(struct sampled_thread *thread, bool running)
{
    meter_run(&thread->meter, running);
    if (running && owns_signal) {
        /* Going on from the last sample gives short threads and short stretches their due. */
        int64_t delay = thread->sampled_cpu_time + sampling_period - thread->meter.cpu_time;
        sample_timer_start(&thread->timer, delay > 0 ? delay : 1);
    } else {
        sample_timer_stop(&thread->timer);
        census_conclude(thread);
    }
}

static void note_cpus(struct sampled_thread *thread)
{
    cpu_set_t cpus;
    if (thread->id && sched_getaffinity(thread->id, sizeof cpus, &cpus) == 0)
        thread->cpus = cpus;
}

static struct sampled_thread *sampled_thread_of(struct thread_state *state)
{
    struct sampled_thread *thread = sampled_threads;
    while (thread && thread->state != state)
        thread = thread->next;
    if (!thread && (thread = calloc(1, sizeof *thread))) {
        thread->state = state;
        thread->next = sampled_threads;
        sampled_threads = thread;
    }
    return thread;
}

static void thread_began(struct thread_state *state)
{
    if (!state || this_thread || (thread_is_foreign && state->kind != THREAD_MAIN))
        return;
    struct interruptions before = lock_control();
    struct sampled_thread *thread = sampled_thread_of(state);
    if (thread) {
        thread->id = state->id;
        live_threads++;
        live_openmp_threads += state->kind == THREAD_OPENMP;
        had_threads |= state->kind != THREAD_MAIN;
        if (started)
            open_thread(thread);
        if (measuring)
            run_thread(thread, true);
        this_thread = thread;
    }
    unlock_control(before);
    /* It may have inherited a mask that blocks everything. */
    if (!program_wants_signal)
        sampling_unblock_signal();
}

static void thread_ends(struct thread_state *state)
{
    struct sampled_thread *thread = this_thread;
    if (!thread)
        return;
    this_thread = NULL;
    struct interruptions before = lock_control();
    note_cpus(thread);
    census_conclude(thread);
    meter_close(&thread->meter);
    sample_timer_close(&thread->timer);
    thread->id = 0;
    live_threads--;
    live_openmp_threads -= state->kind == THREAD_OPENMP;
    unlock_control(before);
}

static void follow_state(void)
{
    bool wanted = started && !in_init && !paused && !stopped;
    if (wanted == measuring)
        return;
    measuring = wanted;
    sampling_is_on = measuring && owns_signal;
    for (struct sampled_thread *thread = sampled_threads; thread; thread = thread->next) {
        while (!measuring && thread->in_handler)
            sched_yield();
        if (thread->id)
            run_thread(thread, measuring);
    }
}

/* Elapsed time begins with the end of MPI_Init, so samples and counts do too. */
static void forget_the_past(void)
{
    records_reset();
    census_reset();
    for (struct sampled_thread *thread = sampled_threads; thread; thread = thread->next) {
        meter_reset(&thread->meter);
        sampling_skip_counts(thread);
        thread->cpu_time_since_census = 0;
    }
}

static void notify(enum recorder_event event)
{
    if (event == RECORDER_FORKED)
        forked = true;
    if (forked)
        return;
    /* So that the profile also lists the libraries in which no sample fell. */
    if (event == RECORDER_INIT_ENDED || event == RECORDER_STOPS)
        modules_refresh();
    struct interruptions before = lock_control();
    if (event == RECORDER_INIT_BEGINS || event == RECORDER_INIT_ENDED)
        thread_is_foreign = in_init = event == RECORDER_INIT_BEGINS;
    if (event == RECORDER_PAUSED || event == RECORDER_RESUMED)
        paused = event == RECORDER_PAUSED;
    stopped |= event == RECORDER_STOPS;
    bool was_measuring = measuring;
    follow_state();
    if (event == RECORDER_INIT_BEGINS && was_measuring)
        forget_the_past();
    unlock_control(before);
}

static uint64_t encode_cpus(struct encoder *encoder, const cpu_set_t *cpus)
{
    static uint32_t numbers[CPU_SETSIZE];
    static char text[CPU_SETSIZE * 5];
    size_t count = 0;
    for (uint32_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, cpus))
            numbers[count++] = cpu;
    }
    rank_list_fold(text, sizeof text, numbers, count);
    return count ? encoder_text(encoder, text) : 0;
}

static void save(struct encoder *encoder, uint64_t now)
{
    (void)now;
    if (!started)
        return;
    for (struct sampled_thread *thread = sampled_threads; thread; thread = thread->next) {
        meter_update(&thread->meter, false);
        note_cpus(thread);
        meter_save(&thread->meter, encoder, thread->state->index);
        ENCODE_ROW(encoder, thread_times, .thread = thread->state->index,
                   .cpus = encode_cpus(encoder, &thread->cpus), .cpu_time = thread->meter.cpu_time);
    }
    records_save(encoder, had_threads);
    census_save(encoder);
    if (sampling_period && program_wants_signal)
        ENCODE_ROW(encoder, attributes, .kind = encoder_text(encoder, "note"),
                   .name = encoder_text(encoder, "sampling"),
                   .value = encoder_text(encoder, "sampling ended when the program took SIGURG "
                                                  "for itself"));
}

/* The child of a process that was not yet recorded may still go on to MPI_Init. */
static void forget_threads(void)
{
    control = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    this_thread = NULL;
    sampled_threads = NULL;
    live_threads = live_openmp_threads = 0;
}

static void join_recorder(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
    static const struct recorder_part part = {thread_began, thread_ends, notify, save};
    recorder_add_part(&part);
}

static pthread_once_t joined = PTHREAD_ONCE_INIT;

bool sampling_prepare(void)
{
    if (forked || !(started || session_prepare()))
        return false;
    pthread_once(&joined, join_recorder);
    return true;
}

static void take_signal(void)
{
    struct sigaction action;
    sigaction(SAMPLING_SIGNAL, NULL, &action);
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        program_wants_signal = true;
    if (program_wants_signal)
        return;
    /* The first walk lists the modules and binds libunwind's functions: better here. */
    ucontext_t context;
    struct stack stack;
    getcontext(&context);
    stack_walk(&stack, &context);
    action = (struct sigaction){
        .sa_sigaction = take_sample,
        .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK,
    };
    /* Unlike sigfillset, this includes the signal of asynchronous cancellation. */
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    owns_signal = sigaction(SAMPLING_SIGNAL, &action, NULL) == 0;

    sampling_unblock_signal();
}

void sampling_start(unsigned rate, const char *counters)
{
    pthread_once(&joined, join_recorder);
    thread_began(thread_current());
    bool was_foreign = thread_is_foreign;
    thread_is_foreign = true; /* some components of PAPI start threads */
    meters_start(counters);
    thread_is_foreign = was_foreign;
    if (rate) {
        sampling_period = NANOSECONDS_PER_SECOND / rate;
        take_signal();
    } else {
        session_note("sampling", "sampling was turned off by --sample-rate 0");
    }
    struct interruptions before = lock_control();
    started = true;
    paused = recorder_is_paused();
    for (struct sampled_thread *thread = sampled_threads; thread; thread = thread->next) {
        if (thread->id)
            open_thread(thread);
    }
    follow_state();
    unlock_control(before);
}

void sampling_give_up_signal(void)
{
    program_wants_signal = true;
    if (!atomic_exchange(&owns_signal, false))
        return;
    sampling_is_on = false;
    for (struct sampled_thread *thread = sampled_threads; thread; thread = thread->next) {
        /* A handler that is under way may set its timer once more. */
        while (thread != this_thread && thread->in_handler)
            sched_yield();
        sample_timer_stop(&thread->timer);
    }
}

bool sampling_keeps_signal(void (*handler)(int))
{
    /* The default is to ignore the signal, and to the program our handler looks just the same. */
    if (handler == SIG_DFL || handler == SIG_IGN)
        return owns_signal && !forked;
    if ((void *)handler != (void *)take_sample)
        sampling_give_up_signal();
    return false;
}

size_t counters_totals(struct counter_total *totals, size_t limit)
{
    if (!started)
        return 0;
    size_t count = meters_event_count() < limit ? meters_event_count() : limit;
    for (size_t event = 0; event < count; event++)
        totals[event] = (struct counter_total){meters_event_name(event), 0};
    for (struct sampled_thread *thread = sampled_threads; thread; thread = thread->next) {
        /* Samples keep the meters fresh, and reading another thread's is slow. */
        if (!sampling_is_on)
            meter_update(&thread->meter, false);
        for (size_t event = 0; event < count; event++)
            totals[event].total += thread->meter.totals[event];
    }
    return count;
}
