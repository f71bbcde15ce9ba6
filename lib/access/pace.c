/* Times the intervals of counting code by the thread's CPU clock. */
#include "access/pace.h"

#include "access/clock.h"

enum {
    LONG_INTERVAL = 200000,       /* accesses; reading the clock takes a system call */
    SETTLING = 150 * MICROSECOND, /* the start of a burst disturbs caches and predictors */
    ENOUGH = 400 * MICROSECOND,
    PATIENCE = 1500 * MICROSECOND,
    WAITING = 2 * MICROSECOND, /* for one access: the thread spun in code that is not recorded */
    MOST_SLOWDOWN = 16,        /* an overhead beyond it was time without a core */
    HIDDEN_COST_ONE_IN = 5,    /* of the time, is the overhead that the engine cannot tell */
};

static void extend(struct stretch *stretch, uint64_t accesses, uint64_t time)
{
    stretch->accesses += accesses;
    stretch->time += time;
}

void pace_begin(struct pace *pace, uint64_t overhead)
{
    pace->untimed = 0;
    pace->last_time = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    pace->last_overhead = overhead;
}

void pace_add(struct pace *pace, size_t accesses, bool goes_on, uint64_t overhead)
{
    pace->untimed += accesses;
    if (goes_on && pace->untimed < LONG_INTERVAL)
        return;
    struct pace before = *pace;
    pace_begin(pace, overhead);
    uint64_t spent = pace->last_time - before.last_time, added = overhead - before.last_overhead;
    uint64_t time = added < spent - spent / MOST_SLOWDOWN ? spent - added : spent / MOST_SLOWDOWN;
    if (time >= before.untimed * WAITING)
        return;
    if (pace->spent >= SETTLING)
        extend(&pace->settled, before.untimed, time);
    extend(&pace->all, before.untimed, time);
    pace->spent += spent;
}

bool pace_is_known(const struct pace *pace)
{
    return pace->settled.time >= ENOUGH || pace->spent >= PATIENCE;
}

double pace_value(const struct pace *pace)
{
    const struct stretch *best = pace->settled.time >= ENOUGH / 8 ? &pace->settled : &pace->all;
    return best->time ? (double)best->accesses / (double)best->time : 0;
}

uint64_t pace_cost(const struct pace *pace)
{
    return pace->spent - pace->all.time + pace->all.time / HIDDEN_COST_ONE_IN;
}
