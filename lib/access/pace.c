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
    /* What an indirect branch adds. The pace takes the low figure, and the budget the high one. */
    LEAST_PER_BRANCH = 2,
    MOST_PER_BRANCH = 6,
    LEAST_COST_ONE_IN = 5, /* of the time: what counting adds to code without such branches */
};

static uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static void extend(struct stretch *stretch, uint64_t accesses, uint64_t time)
{
    stretch->accesses += accesses;
    stretch->time += time;
}

void pace_begin(struct pace *pace, struct overhead overhead)
{
    pace->untimed = 0;
    pace->last_time = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    pace->last_overhead = overhead;
}

void pace_add(struct pace *pace, size_t accesses, bool goes_on, struct overhead overhead)
{
    pace->untimed += accesses;
    if (goes_on && pace->untimed < LONG_INTERVAL)
        return;
    struct pace before = *pace;
    pace_begin(pace, overhead);
    uint64_t spent = pace->last_time - before.last_time;
    uint64_t dispatching =
        smaller(overhead.time - before.last_overhead.time, spent - spent / MOST_SLOWDOWN);
    uint64_t branches = overhead.indirect_branches - before.last_overhead.indirect_branches;
    uint64_t running = spent - dispatching;
    uint64_t time = running - smaller(branches * LEAST_PER_BRANCH, running / 2);
    if (time >= before.untimed * WAITING)
        return;
    if (pace->spent >= SETTLING)
        extend(&pace->settled, before.untimed, time);
    extend(&pace->all, before.untimed, time);
    pace->spent += spent;
    uint64_t added = smaller(branches * MOST_PER_BRANCH, running);
    added = added > running / LEAST_COST_ONE_IN ? added : running / LEAST_COST_ONE_IN;
    /* The dispatcher also drives the program out of the caches and predictors. */
    pace->cost += added + dispatching * 3 / 2;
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
