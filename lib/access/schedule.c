/* Many short windows find the program's phases; a few long ones fill the large caches. */
#include "access/schedule.h"

#include "access/access.h"

enum {
    ROUNDS = 33, /* with one long window; odd, so that it meets every sample of sets */
    PACING = 4500 * MICROSECOND,
    SHORT_TRACING = 5500 * MICROSECOND,
    COUNTING = 13 * MILLISECOND,
    WINDOW = PACING + SHORT_TRACING + COUNTING,
    LONGER = 90 * MILLISECOND,
};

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

struct moment schedule_moment(uint64_t now)
{
    uint64_t cost = schedule_counts() ? TRACING_ALLOWANCE + COUNTING_ALLOWANCE : WINDOW;
    uint64_t native = (uint64_t)(((double)cost + (double)LONGER / ROUNDS) / budget);
    uint64_t pause = native - (WINDOW - cost), length = ROUNDS * (pause + WINDOW) + LONGER;
    uint64_t cycle = now / length, since = now % length;
    unsigned place = 0;
    for (; place < ROUNDS - 1 && since >= pause_at(pause, cycle, place) + WINDOW; place++)
        since -= pause_at(pause, cycle, place) + WINDOW;
    struct moment moment = {.round = cycle * ROUNDS + place, .is_long = place == ROUNDS - 1};
    uint64_t tracing = SHORT_TRACING + (moment.is_long ? LONGER : 0);
    since -= pause_at(pause, cycle, place); /* wraps round in the pause */
    if (since >= PACING + tracing + COUNTING)
        moment.part = PART_PAUSE;
    else if (!schedule_counts() || since - PACING < tracing)
        moment.part = PART_TRACING;
    else
        moment.part = since < PACING ? PART_PACING : PART_COUNTING;
    return moment;
}
