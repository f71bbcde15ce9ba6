/* Times the intervals of counting code by the thread's CPU clock. */
#include "access/pace.h"

#include "access/access.h"

enum {
    SETTLING = 150 * MICROSECOND, /* the start of a burst disturbs caches and predictors */
    ENOUGH = 400 * MICROSECOND,
    PATIENCE = 1500 * MICROSECOND,
    WAITING = 2 * MICROSECOND, /* for one access: the thread spun in code that is not recorded */
};

static void extend(struct stretch *stretch, uint64_t accesses, uint64_t time)
{
    stretch->accesses += accesses;
    stretch->time += time;
}

void pace_add(struct pace *pace, size_t accesses, uint64_t translations)
{
    uint64_t now = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    uint64_t time = now - pace->last_time;
    if (time < accesses * WAITING) {
        extend(&pace->all, accesses, time);
        if (translations == pace->last_translations && pace->all.time - time >= SETTLING)
            extend(&pace->clean, accesses, time);
    }
    pace->last_time = now;
    pace->last_translations = translations;
}

bool pace_is_known(const struct pace *pace)
{
    return pace->clean.time >= ENOUGH || pace->all.time >= PATIENCE;
}

double pace_value(const struct pace *pace)
{
    const struct stretch *best = pace->clean.time >= ENOUGH / 8 ? &pace->clean : &pace->all;
    return best->time ? (double)best->accesses / (double)best->time : 0;
}
