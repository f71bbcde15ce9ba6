/* Many short windows find the program's phases; a few long ones fill the large caches. Counting
 * needs no warm cache, so it is cut into slices, spread over the round to meet shorter phases. */
#include "access/schedule.h"

#include "access/access.h"

enum {
    ROUNDS = 21, /* with one long window; odd, so that it meets every sample of sets */
    PACING = 4500 * MICROSECOND,
    SHORT_TRACING = 5500 * MICROSECOND,
    SLICES = 2,
    SLICE = 10 * MILLISECOND, /* of which a thread misses the part before its next tick */
    WINDOW = PACING + SHORT_TRACING + SLICES * SLICE,
    LONGER = 90 * MILLISECOND,
};

/* No thread can time what counting adds, or the cold caches and predictors that a burst leaves. On
 * older processors, that takes the cost so far beyond the allowances. */
static const double untimed_cost = 1.2;

static double budget;

void schedule_set_budget(double share)
{
    budget = share;
}

bool schedule_counts(void)
{
    return budget < 1;
}

/* The pauses differ at random, so that the windows drift against any period of the program. Those
 * of a cycle make up for each other in pairs. */
static uint64_t pause_at(uint64_t mean, uint64_t cycle, unsigned place)
{
    if (place == ROUNDS - 1)
        return mean;
    uint64_t pair = cycle * ROUNDS + place % (ROUNDS / 2), range = mean / 2;
    uint64_t change = 2 * range * hash_bits(pair * pair, 8) / 256;
    return place < ROUNDS / 2 ? mean - range + change : mean + range - change;
}

/* A round is a pause, pacing, tracing, and the slices, each after a pause of the same length. */
static enum round_part part_at(uint64_t since, uint64_t pauses, bool is_long)
{
    if (!schedule_counts())
        return since < pauses ? PART_PAUSE : PART_TRACING;
    uint64_t pause = pauses / (SLICES + 1), tracing_begins = pauses - SLICES * pause + PACING;
    uint64_t tracing_ends = tracing_begins + SHORT_TRACING + (is_long ? LONGER : 0);
    if (since >= tracing_ends)
        return (since - tracing_ends) % (pause + SLICE) < pause ? PART_PAUSE : PART_COUNTING;
    if (since >= tracing_begins)
        return PART_TRACING;
    return since + PACING < tracing_begins ? PART_PAUSE : PART_PACING;
}

struct moment schedule_moment(uint64_t now)
{
    uint64_t cost = schedule_counts() ? TRACING_ALLOWANCE + COUNTING_ALLOWANCE : WINDOW;
    uint64_t native = (uint64_t)(((double)cost + (double)LONGER / ROUNDS) * untimed_cost / budget);
    uint64_t pause = native > WINDOW - cost ? native - (WINDOW - cost) : 0;
    uint64_t length = ROUNDS * (pause + WINDOW) + LONGER;
    uint64_t cycle = now / length, since = now % length;
    unsigned place = 0;
    for (; place < ROUNDS - 1 && since >= pause_at(pause, cycle, place) + WINDOW; place++)
        since -= pause_at(pause, cycle, place) + WINDOW;
    bool is_long = place == ROUNDS - 1;
    return (struct moment){.round = cycle * ROUNDS + place,
                           .part = part_at(since, pause_at(pause, cycle, place), is_long),
                           .is_long = is_long};
}
