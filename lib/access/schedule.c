/* Many short windows find the program's phases; a few long ones fill the large caches. */
#include "access/schedule.h"

#include "access/access.h"

enum {
    ROUNDS = 45, /* with one long window; odd, so that it meets every sample of sets */
    PACING = 4500 * MICROSECOND,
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

struct moment schedule_moment(uint64_t now)
{
    uint64_t cost = schedule_counts() ? SHORT_TRACING + COUNTING_ALLOWANCE : WINDOW;
    uint64_t native = (uint64_t)((double)(cost + LONGER / ROUNDS) / budget);
    uint64_t pause = native - (WINDOW - cost), period = pause + WINDOW;
    uint64_t cycle = ROUNDS * period + LONGER, since = now % cycle;
    uint64_t place = since / period < ROUNDS ? since / period : ROUNDS - 1;
    uint64_t tracing = SHORT_TRACING + (place == ROUNDS - 1 ? LONGER : 0);
    struct moment moment = {.round = now / cycle * ROUNDS + place};
    /* The window comes early by a random amount, so as not to keep step with the program. */
    uint64_t start = pause - pause / 2 * hash_bits(moment.round * moment.round, 8) / 256;
    since -= place * period + start;
    if (since >= PACING + tracing + COUNTING)
        moment.part = PART_PAUSE;
    else if (!schedule_counts() || since - PACING < tracing)
        moment.part = PART_TRACING;
    else
        moment.part = since < PACING ? PART_PACING : PART_COUNTING;
    return moment;
}
