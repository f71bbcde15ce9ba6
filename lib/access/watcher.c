/* The engine's client: leads a burst through its stages, and weighs it when it ends. */
#include "access/watcher.h"

#include <sys/mman.h>

#include "access/bursts.h"
#include "access/handlers.h"
#include "access/schedule.h"
#include "access/system_calls.h"
#include "record/sites.h"

enum {
    GLIMPSE_BATCHES = 96,
};

_Atomic unsigned watchers_held;
_Atomic unsigned watchers_alive;
static double budget;

static struct moment moment_now(const struct watcher *watcher)
{
    const struct turn *turn = &watcher->turn;
    struct moment moment = schedule_moment(budget, nanoseconds(CLOCK_REALTIME));
    bool may_count = moment.round == turn->round &&
                     turn->preparation + pace_cost(&turn->pace) < COUNTING_ALLOWANCE;
    if (watchers_held || (moment.part == PART_COUNTING && !may_count))
        moment.part = PART_PAUSE;
    return moment;
}

bool watcher_may_burst(const struct watcher *watcher)
{
    return moment_now(watcher).part != PART_PAUSE;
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

static void weigh_turn(struct watcher *watcher)
{
    struct observer *observer = &watcher->observer;
    double pace = pace_value(&watcher->turn.pace);
    watcher->totals.burst_time += watcher_account(watcher);
    /* A trace is like what came just before it, and the counted stretches like their mean. */
    double time = (double)watcher->unseen_time;
    struct burst_reach reach = {
        .traced = watcher->turn.tracing_pace * time +
                  watcher->turn.tracing_pace / pace * (double)watcher->unseen_accesses,
        .counted = pace * time + (double)watcher->unseen_accesses,
    };
    uint64_t traced = observer->accesses;
    watcher->unseen_accesses += traced;
    if (!observer_end(observer, &watcher->map, reach))
        return;
    watcher->totals.bursts++;
    watcher->totals.observed += traced;
    /* Natively the bursts' work would have taken no longer than it did. */
    double spent = (double)(watcher->totals.burst_time - watcher->weighed_time);
    double accesses = (double)watcher->unseen_accesses;
    watcher->totals.counted_time +=
        watcher->unseen_time + (accesses < pace * spent ? accesses / pace : spent);
    watcher->weighed_time = watcher->totals.burst_time;
    watcher->unseen_time = watcher->unseen_accesses = 0;
}

/* What was only counted waits for the next turn that traces. */
void watcher_end_turn(struct watcher *watcher)
{
    if (watcher->turn.tracing_pace > 0 && watcher->observer.accesses > 0)
        weigh_turn(watcher);
    watcher->stage = STAGE_NEW;
}

void watcher_end_burst(struct watcher *watcher)
{
    watcher->totals.burst_time += watcher_account(watcher);
    watcher->stage = STAGE_NEW;
    /* Were a turn weighed as a system call cuts it short, the code before it would gain. */
    if (!schedule_counts(budget) || !watcher_may_burst(watcher))
        watcher_end_turn(watcher);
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
    /* The recorder stands in for these two, but would not resume the burst after them. */
    bool sets_mask = address == (uintptr_t)sigprocmask || address == (uintptr_t)pthread_sigmask;
    if (!range || range->class == CODE_NATIVE ||
        (range->class == CODE_WRAPPERS && called && !sets_mask))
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
    if (watcher->stage >= STAGE_GLIMPSING)
        tally_link(&watcher->observer.tally, (struct link_key){.frame = frame_of_address(tail),
                                                               .other = frame_of_address(head),
                                                               .link = LINK_LOOP});
}

/* Returns false if no burst is safe. */
static bool prepare(struct watcher *watcher, uint64_t round)
{
    uint64_t began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if (code_map_refresh(&watcher->map))
        engine_flush(watcher->engine);
    if (!handlers_wrap_all())
        return false;
    struct turn *turn = &watcher->turn;
    if (round != turn->round)
        *turn = (struct turn){.round = round};
    else if (!schedule_counts(budget) && pace_is_known(&turn->pace))
        turn->pace = (struct pace){0};
    turn->preparation += nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began;
    return true;
}

static void enter_stage(struct watcher *watcher, enum burst_stage stage)
{
    watcher->stage = stage;
    if (stage == STAGE_COUNTING)
        pace_begin(&watcher->turn.pace, engine_overhead(watcher->engine));
    else
        observer_begin(&watcher->observer, watcher->turn.round, watchers_alive > 1);
}

static void take_count(struct watcher *watcher, enum round_part part, size_t count, uintptr_t place)
{
    struct turn *turn = &watcher->turn;
    if (count == 0) /* the thread may have been in a call */
        pace_begin(&turn->pace, engine_overhead(watcher->engine));
    else
        pace_add(&turn->pace, count, place != 0, engine_overhead(watcher->engine));
    if (place && schedule_counts(budget))
        observer_take_place(&watcher->observer, place, false);
    if (part == PART_TRACING && pace_is_known(&turn->pace)) {
        turn->tracing_pace = pace_value(&turn->pace);
        enter_stage(watcher, STAGE_TRACING);
    } else if (part == PART_COUNTING && place && turn->glimpsed == 0 &&
               observer_meets_new_code(&watcher->observer, place)) {
        enter_stage(watcher, STAGE_GLIMPSING);
    }
}

static void take_records(struct watcher *watcher, const uint64_t *records, size_t count,
                         uintptr_t place)
{
    if (place && schedule_counts(budget))
        observer_take_place(&watcher->observer, place, true);
    observer_take(&watcher->observer, records, count);
    if (!place || watcher->stage != STAGE_GLIMPSING)
        return;
    /* A glimpse belongs to the counted stretch too, which would else miss most of a short phase. */
    if (++watcher->turn.glimpsed % (COUNTS_PER_BATCH / RECORDS_PER_BATCH) == 0)
        observer_take_place(&watcher->observer, place, false);
    if (watcher->turn.glimpsed >= GLIMPSE_BATCHES)
        enter_stage(watcher, STAGE_COUNTING);
}

static enum engine_mode observe(struct engine_client *client, const uint64_t *records, size_t count,
                                uintptr_t place)
{
    struct watcher *watcher = (struct watcher *)client;
    struct moment moment = moment_now(watcher);
    watcher->observer.tally.region = watcher->thread->region;
    if (!records)
        watcher->unseen_accesses += count;
    if (!records && watcher->stage == STAGE_COUNTING)
        take_count(watcher, moment.part, count, place);
    else if (records && watcher->stage >= STAGE_GLIMPSING)
        take_records(watcher, records, count, place);
    if (moment.round != watcher->turn.round)
        watcher_end_turn(watcher);
    if (moment.part == PART_PAUSE)
        return ENGINE_LEAVE;
    if (watcher->stage == STAGE_NEW) {
        if (!prepare(watcher, moment.round))
            return ENGINE_LEAVE;
        enter_stage(watcher, STAGE_COUNTING);
    }
    if (watcher->stage == STAGE_TRACING && moment.part == PART_COUNTING)
        enter_stage(watcher, STAGE_COUNTING);
    return watcher->stage == STAGE_COUNTING ? ENGINE_COUNT : ENGINE_TRACE;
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
