/* Leads a thread through the stages of a window, and weighs what it has seen there. */
#include "access/turn.h"

#include "access/handlers.h"
#include "access/schedule.h"

enum {
    GLIMPSE_BATCHES = 96,
    MOST_SKIPPED = 4, /* turns in a row */
    LEAST_COUNTING = 8 * MILLISECOND,
};

static uint64_t cost_of(const struct turn *turn)
{
    return turn->chores + turn->pace.cost;
}

static struct moment moment_now(const struct watcher *watcher)
{
    const struct turn *turn = &watcher->turn;
    struct moment moment = schedule_moment(nanoseconds(CLOCK_REALTIME));
    bool has_begun = moment.round == turn->round;
    if (watchers_held || (has_begun && turn->is_skipped) ||
        (moment.part == PART_COUNTING && (!has_begun || cost_of(turn) >= COUNTING_ALLOWANCE)))
        moment.part = PART_PAUSE;
    return moment;
}

bool turn_is_open(const struct watcher *watcher)
{
    return moment_now(watcher).part != PART_PAUSE;
}

bool turn_is_over(const struct watcher *watcher)
{
    return watchers_held || moment_now(watcher).round != watcher->turn.round;
}

static void weigh_turn(struct watcher *watcher)
{
    struct observer *observer = &watcher->observer;
    double pace = pace_value(&watcher->turn.pace);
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
    watcher->unseen_time = watcher->unseen_accesses = watcher->counting_time = 0;
}

/* A turn that has not traced is weighed with the next. So is one that has counted only briefly, in
 * which a short phase could stand for the whole pause. */
void turn_end(struct watcher *watcher)
{
    if (watcher->turn.tracing_pace > 0 && watcher->observer.accesses > 0 &&
        (watcher->counting_time >= LEAST_COUNTING || !schedule_counts())) {
        watcher->totals.burst_time += watcher_account(watcher);
        weigh_turn(watcher);
        uint64_t time = watcher_account(watcher);
        watcher->totals.burst_time += time;
        watcher->turn.chores += time;
    }
    watcher->stage = STAGE_NEW;
}

static void begin_turn(struct watcher *watcher, struct moment moment)
{
    const uint64_t worth = COUNTING_ALLOWANCE + TRACING_ALLOWANCE;
    uint64_t owed = watcher->debt + cost_of(&watcher->turn);
    uint64_t allowed = watcher->turn.is_skipped ? worth : COUNTING_ALLOWANCE;
    watcher->debt = owed > allowed && schedule_counts() ? owed - allowed : 0;
    /* Time without a core can pass for overhead, so the debt has a limit. */
    watcher->debt = watcher->debt < MOST_SKIPPED * worth ? watcher->debt : MOST_SKIPPED * worth;
    watcher->turn = (struct turn){.round = moment.round,
                                  .is_skipped = watcher->debt >= worth && !moment.is_long};
}

/* Returns false if there is to be no burst. */
static bool prepare(struct watcher *watcher, struct moment moment)
{
    struct turn *turn = &watcher->turn;
    bool is_new = moment.round != turn->round;
    if (is_new)
        begin_turn(watcher, moment);
    else if (!schedule_counts() && pace_is_known(&turn->pace))
        turn->pace = (struct pace){0};
    if (turn->is_skipped)
        return false;
    uint64_t began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if ((is_new || !code_map_still_holds(&watcher->map)) && code_map_refresh(&watcher->map))
        engine_flush(watcher->engine);
    bool is_safe = handlers_wrap_all();
    turn->chores += nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began;
    turn->overhead = engine_overhead(watcher->engine).time;
    return is_safe;
}

/* The pace knows the engine's overhead while counting, and the schedule allows for that of tracing.
 * But translation also drives the program out of the caches, for about half as long again. */
static void charge_overhead(struct watcher *watcher)
{
    struct turn *turn = &watcher->turn;
    uint64_t added = engine_overhead(watcher->engine).time - turn->overhead;
    turn->overhead += added;
    if (watcher->stage >= STAGE_GLIMPSING)
        turn->chores += added / 2 + (watcher->stage == STAGE_GLIMPSING ? added : 0);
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
    uint64_t spent = turn->pace.spent;
    if (count == 0) /* the thread may have been in a call */
        pace_begin(&turn->pace, engine_overhead(watcher->engine));
    else
        pace_add(&turn->pace, count, place != 0, engine_overhead(watcher->engine));
    watcher->counting_time += turn->pace.spent - spent;
    if (place && schedule_counts())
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
    if (place && schedule_counts())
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

enum engine_mode turn_observe(struct engine_client *client, const uint64_t *records, size_t count,
                              uintptr_t place)
{
    struct watcher *watcher = (struct watcher *)client;
    struct moment moment = moment_now(watcher);
    watcher->observer.tally.region = watcher->thread->region;
    charge_overhead(watcher);
    if (!records)
        watcher->unseen_accesses += count;
    if (!records && watcher->stage == STAGE_COUNTING)
        take_count(watcher, moment.part, count, place);
    else if (records && watcher->stage >= STAGE_GLIMPSING)
        take_records(watcher, records, count, place);
    if (moment.round != watcher->turn.round)
        turn_end(watcher);
    if (moment.part == PART_PAUSE)
        return ENGINE_LEAVE;
    if (watcher->stage == STAGE_NEW) {
        if (!prepare(watcher, moment))
            return ENGINE_LEAVE;
        enter_stage(watcher, STAGE_COUNTING);
    }
    if (watcher->stage == STAGE_TRACING && moment.part == PART_COUNTING)
        enter_stage(watcher, STAGE_COUNTING);
    return watcher->stage == STAGE_COUNTING ? ENGINE_COUNT : ENGINE_TRACE;
}
