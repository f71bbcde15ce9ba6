/* Decides when snapshots are due, and takes them. */
#include "record/session/writer.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "record/clock.h"
#include "record/hidden_thread.h"
#include "record/recorder.h"
#include "record/sampling/sampling.h"
#include "record/session/children.h"
#include "record/session/metadata.h"
#include "record/session/notes.h"
#include "record/session/output.h"
#include "record/session/timeline.h"

#define SHORTEST_AGE 1.0 /* seconds, like the next */
#define LONGEST_AGE 120.0
#define AGE_PER_ELAPSED 0.1
#define RANKS_AT_FULL_RATE 1000.0
/* A snapshot starts this far into its greatest age, which leaves it time to be written. */
#define MARGIN 0.85
#define LONE_WRITER_CHECK MILLISECONDS(20)

/* Futexes, because a thread that has crashed or taken a signal can use nothing else. */
static _Atomic uint32_t requested, served;
static atomic_bool threaded, finished, main_thread_ended;
static uint64_t started, started_at, next_save;

static void sleep_while_equal(_Atomic uint32_t *word, uint32_t value, uint64_t until)
{
    struct timespec deadline = {(time_t)(until / NANOSECONDS_PER_SECOND),
                                (long)(until % NANOSECONDS_PER_SECOND)};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, &deadline, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

static void wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static uint64_t interval(const struct identity *identity, uint64_t now)
{
    double seconds = session.options.snapshot_interval;
    if (seconds == 0) {
        seconds = AGE_PER_ELAPSED * (double)(now - started) / NANOSECONDS_PER_SECOND;
        seconds = seconds < SHORTEST_AGE ? SHORTEST_AGE : seconds;
        seconds = MARGIN * (seconds > LONGEST_AGE ? LONGEST_AGE : seconds);
        if (identity && identity->world.size > RANKS_AT_FULL_RATE)
            seconds *= identity->world.size / RANKS_AT_FULL_RATE;
    }
    return (uint64_t)(seconds * NANOSECONDS_PER_SECOND);
}

/* All ranks save as MPI_Init ends. Their next interval is cut short by a share that the golden
 * ratio spreads evenly over any range of ranks, and they stay that far apart. */
static void schedule_save(const struct identity *identity, uint64_t now)
{
    static const struct identity *staggered;
    uint64_t wait = interval(identity, now);
    if (identity && identity != staggered && session.init_ended) {
        uint32_t phase = (uint32_t)identity->world.rank * UINT32_C(0x9e3779b9);
        wait -= (uint64_t)((double)wait * 0.9 * phase / UINT32_MAX);
        staggered = identity;
    }
    next_save = now + wait;
}

static uint64_t moment(uint64_t ticks)
{
    return ticks ? ticks - clock_origin() : FORMAT_UNKNOWN;
}

static const struct byte_buffer *encode(struct encoder *encoder, const struct identity *identity,
                                        bool last)
{
    const struct ending *interruption = last ? NULL : session.interruption;
    bool without_mpi = !session.init_began;
    struct process_row row = {
        .launch = encoder_text(encoder, identity->launch),
        .world = identity->world.token,
        .rank = (uint64_t)identity->world.rank,
        .size = (uint64_t)identity->world.size,
        .state = last           ? PROCESS_FINISHED
                 : interruption ? PROCESS_INTERRUPTED
                                : PROCESS_RUNNING,
        .ending = interruption ? encoder_text(encoder, interruption->reason) : 0,
        .ending_frame = interruption ? interruption->frame : 0,
        .ticks_per_second = clock_ticks_per_second(),
        .started_at = started_at,
        .init_began = without_mpi ? 0 : moment(session.init_began),
        .init_ended = without_mpi ? 0 : moment(session.init_ended),
        .finalize_began = moment(session.finalize_began),
        .finalize_ended = moment(session.finalize_ended),
        .next_save = FORMAT_UNKNOWN,
        .last_frame = last ? 0 : sampling_last_frame(),
        .concurrent_calls = identity->world.concurrent_calls,
    };
    metadata_save(encoder, identity, &row);
    uint64_t now = clock_ticks();
    row.saved = moment(now);
    uint64_t before_run = session.paused_before_run;
    uint64_t paused = recorder_paused_ticks(session.finalize_began ? session.finalize_began : now);
    row.paused = paused > before_run ? paused - before_run : 0;
    if (row.state == PROCESS_RUNNING)
        row.next_save = (uint64_t)((double)(next_save - started) / NANOSECONDS_PER_SECOND *
                                   (double)row.ticks_per_second);
    encoder_row(encoder, TABLE_process, &row);
    timeline_save(encoder, now);
    recorder_save(encoder, now);
    notes_save(encoder);
    return encoder_finish(encoder);
}

static void save(void)
{
    static struct encoder encoder;
    const struct identity *identity = session.identity;
    bool last = session.finalize_ended != 0;
    schedule_save(identity, clock_monotonic_nanoseconds());
    if (!session.init_began && children_took_over()) {
        output_discard();
    } else if (identity) {
        output_store(identity, encode(&encoder, identity, last), last);
        if (last || session.interruption)
            output_announce();
    }
    if (last) {
        encoder_free(&encoder);
        finished = true;
    }
}

/* After pthread_exit in main, the process ends with its last thread, which must not be kept waiting
 * by this one. The main thread stays in the count. */
static bool is_last_thread(void)
{
    return main_thread_ended && metadata_process_status().threads <= 2;
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), "rankprof");
    while (!finished && !is_last_thread()) {
        uint32_t request = requested;
        uint64_t now = clock_monotonic_nanoseconds();
        uint64_t until = timeline_advance(now);
        if (request != served || now >= next_save) {
            save();
            served = request;
            wake(&served);
            continue;
        }
        if (main_thread_ended)
            until = now + LONE_WRITER_CHECK;
        sleep_while_equal(&requested, request, until < next_save ? until : next_save);
    }
    threaded = false;
    return unused;
}

static void thread_ends(struct thread_state *thread)
{
    if (thread->id == session.pid) {
        main_thread_ended = true;
        writer_save(0);
    }
}

static int create_thread(pthread_t *thread, bool is_serial)
{
    if (is_serial && hidden_thread_create(thread, run))
        return 0;
    static const struct recorder_part part = {.thread_ends = thread_ends};
    recorder_add_part(&part);
    return thread_create_unrecorded(thread, NULL, run, NULL);
}

void writer_start(bool is_serial)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t age = (uint64_t)((double)(clock_ticks() - clock_origin()) * NANOSECONDS_PER_SECOND /
                              (double)clock_ticks_per_second());
    started_at = (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec - age;
    started = clock_monotonic_nanoseconds() - age;
    schedule_save(session.identity, started + age);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = create_thread(&thread, is_serial);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        session_warn("snapshots", "cannot start a thread (%s), so a killed job keeps no profile",
                     strerror(error));
        return;
    }
    pthread_detach(thread);
    threaded = true;
}

void writer_save(uint64_t patience)
{
    static atomic_flag saving_here = ATOMIC_FLAG_INIT;
    if (finished)
        return;
    if (!threaded) {
        if (!atomic_flag_test_and_set(&saving_here)) {
            save();
            atomic_flag_clear(&saving_here);
        }
        return;
    }
    uint32_t request = ++requested;
    wake(&requested);
    uint64_t deadline = clock_monotonic_nanoseconds() + patience;
    for (uint32_t done; done = served, (int32_t)(done - request) < 0 && !finished;) {
        if (clock_monotonic_nanoseconds() >= deadline)
            return;
        sleep_while_equal(&served, done, deadline);
    }
}
