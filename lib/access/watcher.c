/* The engine's client: leads a burst through its stages, and weighs it when it ends. */
#include "access/watcher.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "access/bursts.h"
#include "access/handlers.h"
#include "access/schedule.h"
#include "record/sites.h"

_Atomic unsigned watchers_held;
_Atomic unsigned watchers_alive;
static double budget;

static struct window window_now(void)
{
    struct window window = schedule_window(budget, nanoseconds(CLOCK_REALTIME));
    window.open &= !watchers_held;
    return window;
}

bool watcher_may_burst(void)
{
    return window_now().open;
}

bool watcher_in_call(const struct watcher *watcher)
{
    const struct thread_calls *calls = watcher->thread->calls;
    return calls && calls->in_progress;
}

uint64_t watcher_account(struct watcher *watcher)
{
    uint64_t before = watcher->accounted;
    watcher->accounted = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    return watcher->accounted - before;
}

static void set_after_call(struct watcher *watcher, void (*after_call)(void))
{
    watcher->thread->after_region_call = after_call;
    if (watcher->thread->calls)
        watcher->thread->calls->after_call = after_call;
}

static void weigh_burst(struct watcher *watcher)
{
    struct observer *observer = &watcher->observer;
    double pace = pace_value(&watcher->pace);
    watcher->stage = STAGE_NEW;
    watcher->totals.burst_time += watcher_account(watcher);
    double unseen = pace * (double)watcher->unseen_time + (double)watcher->unseen_accesses;
    watcher->unseen_accesses += observer->accesses;
    if (!observer_end(observer, &watcher->map, unseen))
        return;
    watcher->totals.bursts++;
    watcher->totals.observed += observer->accesses;
    /* Natively the bursts' work would have taken no longer than it did. */
    double spent = (double)(watcher->totals.burst_time - watcher->weighed_time);
    double accesses = (double)watcher->unseen_accesses;
    watcher->totals.counted_time +=
        watcher->unseen_time + (accesses < pace * spent ? accesses / pace : spent);
    watcher->weighed_time = watcher->totals.burst_time;
    watcher->unseen_time = watcher->unseen_accesses = 0;
}

void watcher_end_burst(struct watcher *watcher)
{
    if (watcher->stage == STAGE_TRACING)
        weigh_burst(watcher);
    set_after_call(watcher, NULL);
    watcher->totals.burst_time += watcher_account(watcher);
    watcher->thread->in_burst = false;
    watcher->state = BURST_NONE;
}

bool watcher_resume(struct watcher *watcher)
{
    enum burst_state expected = BURST_SUSPENDED;
    if (!atomic_compare_exchange_strong(&watcher->state, &expected, BURST_RUNNING))
        return false;
    set_after_call(watcher, NULL);
    watcher->thread->in_burst = true;
    return true;
}

static struct code_permit permit(struct engine_client *client, uintptr_t address, bool called)
{
    const struct code_range *range = code_map_find(&((struct watcher *)client)->map, address);
    if (!range || range->class == CODE_NATIVE || (range->class == CODE_WRAPPERS && called))
        return (struct code_permit){0};
    return (struct code_permit){.end = range->end, .silent = range->class != CODE_RECORDED};
}

static uint16_t site(struct engine_client *client, const struct operand_site *operand)
{
    struct watcher *watcher = (struct watcher *)client;
    const struct code_range *range = code_map_find(&watcher->map, operand->instruction);
    return tally_site(&watcher->observer.tally, operand, range ? range->identity : 0);
}

static void loop(struct engine_client *client, uintptr_t head, uintptr_t tail)
{
    struct watcher *watcher = (struct watcher *)client;
    if (watcher->stage == STAGE_TRACING)
        tally_link(&watcher->observer.tally, (struct link_key){.frame = frame_of_address(tail),
                                                               .other = frame_of_address(head),
                                                               .link = LINK_LOOP});
}

/* Returns false if no burst is safe. */
static bool prepare(struct watcher *watcher, uint64_t round)
{
    if (code_map_refresh(&watcher->map))
        engine_flush(watcher->engine);
    /* Bursts that system calls cut short add up to one measure of the pace. */
    if (round != watcher->round || pace_is_known(&watcher->pace))
        watcher->pace = (struct pace){0};
    watcher->round = round;
    watcher->stage = STAGE_PACING;
    return handlers_wrap_all();
}

static enum engine_mode observe(struct engine_client *client, const uint64_t *records, size_t count,
                                uintptr_t place)
{
    struct watcher *watcher = (struct watcher *)client;
    struct window window = window_now();
    watcher->observer.tally.region = watcher->thread->region;
    if (place && schedule_counts(budget) &&
        watcher->stage == (records ? STAGE_TRACING : STAGE_PACING))
        observer_take_place(&watcher->observer, place, records);
    if (watcher->stage == STAGE_TRACING && records) {
        observer_take(&watcher->observer, records, count);
        if (window.round != watcher->round)
            weigh_burst(watcher);
    }
    if (!records)
        watcher->unseen_accesses += count;
    if (!window.open)
        return ENGINE_LEAVE;
    if (watcher->stage == STAGE_NEW) {
        if (!prepare(watcher, window.round))
            return ENGINE_LEAVE;
        count = 0;
    }
    if (watcher->stage == STAGE_PACING) {
        pace_add(&watcher->pace, count, engine_translations(watcher->engine));
        if (!pace_is_known(&watcher->pace) || window.for_counting)
            return ENGINE_COUNT;
        observer_begin(&watcher->observer, watcher->round, watchers_alive > 1);
        watcher->stage = STAGE_TRACING;
    }
    return ENGINE_TRACE;
}

/* A thread that blocks in the engine's copy of a call could not be cancelled there. */
static bool may_transfer(int descriptor)
{
    struct stat status;
    return watchers_alive == 1 || (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode));
}

/* Only calls that leave code, signals and threads alone. */
static bool may_call_system(struct engine_client *client, uintptr_t address, long number,
                            const uint64_t arguments[6])
{
    const struct code_map *map = &((struct watcher *)client)->map;
    switch (number) {
    case SYS_brk:
    case SYS_clock_gettime:
    case SYS_fstat:
    case SYS_getpid:
    case SYS_getrusage:
    case SYS_gettid:
    case SYS_gettimeofday:
    case SYS_lseek:
    case SYS_newfstatat:
    case SYS_sched_yield:
    case SYS_times:
        return true;
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
        return may_transfer((int)arguments[0]);
    case SYS_mmap:
        return !(arguments[2] & PROT_EXEC) && !(arguments[3] & MAP_FIXED);
    case SYS_madvise:
    case SYS_munmap:
        return !code_map_overlaps(map, arguments[0], arguments[1]);
    case SYS_futex:
        return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE ||
               permit(client, address, false).silent;
    default:
        return false;
    }
}

static void left(struct engine_client *client, bool refused)
{
    struct watcher *watcher = (struct watcher *)client;
    if (!refused) {
        watcher_end_burst(watcher);
        return;
    }
    set_after_call(watcher, bursts_resume);
    watcher->thread->in_burst = false;
    watcher->state = BURST_SUSPENDED;
}

struct watcher *watcher_new(struct thread_state *thread)
{
    struct watcher *watcher = services->pages_allocate(sizeof *watcher);
    if (!watcher)
        return NULL;
    budget = services->session_options()->access_budget / 100;
    watcher->client = (struct engine_client){permit, site, loop, observe, may_call_system, left};
    watcher->thread = thread;
    watcher->totals.thread = thread->index;
    watcher->observer.sharer.thread = thread->index + 1;
    watcher->engine = engine_new(&watcher->client);
    if (watcher->engine)
        return watcher;
    munmap(watcher, sizeof *watcher);
    return NULL;
}

/* The time since the last burst is taken to be like the rest of the run. */
void watcher_save(const struct watcher *watcher, struct encoder *encoder)
{
    struct access_threads_row totals = watcher->totals;
    uint64_t counted = totals.counted_time;
    totals.counted_time += counted ? watcher->unseen_time : 0;
    services->encoder_row(encoder, TABLE_access_threads, &totals);
    tally_save(&watcher->observer.tally,
               counted ? (double)totals.counted_time / (double)counted : 1, encoder);
}
