/* The engine's client: says what it may run, and suspends and ends its bursts. */
#include "access/watcher.h"

#include <signal.h>
#include <sys/mman.h>

#include "access/bursts.h"
#include "access/schedule.h"
#include "access/system_calls.h"
#include "access/turn.h"
#include "record/sites.h"

_Atomic unsigned watchers_held;
_Atomic unsigned watchers_alive;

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

void watcher_end_burst(struct watcher *watcher)
{
    watcher->totals.burst_time += watcher_account(watcher);
    watcher->stage = STAGE_NEW;
    /* Were a turn weighed as a system call cuts it short, the code before it would gain. */
    if (!schedule_counts() || turn_is_over(watcher))
        turn_end(watcher);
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
    struct code_map *map = &((struct watcher *)client)->map;
    const struct code_range *range = code_map_find(map, address);
    /* The recorder stands in for these two, but would not resume the burst after them. */
    bool sets_mask = address == (uintptr_t)sigprocmask || address == (uintptr_t)pthread_sigmask;
    if (!range || range->class == CODE_NATIVE ||
        (range->class == CODE_WRAPPERS && called && !sets_mask))
        return (struct code_permit){0};
    map->ranges[range - map->ranges].is_used = true;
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
    if (watcher->stage >= STAGE_GLIMPSING)
        tally_link(&watcher->observer.tally, (struct link_key){.frame = frame_of_address(tail),
                                                               .other = frame_of_address(head),
                                                               .link = LINK_LOOP});
}

static bool may_call_system(struct engine_client *client, uintptr_t address, long number,
                            const uint64_t arguments[6])
{
    struct system_call call = {number, arguments, .is_alone = watchers_alive == 1,
                               .is_silent = permit(client, address, false).silent};
    return system_call_is_safe(&call, &((struct watcher *)client)->map);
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
    watcher->client =
        (struct engine_client){permit, site, loop, turn_observe, may_call_system, left};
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
