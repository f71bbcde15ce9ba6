/* Chooses the clock and measures its rate. */
#include "record/clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct reading {
    uint64_t ticks;
    uint64_t nanoseconds;
};

bool clock_uses_counter;
static struct reading origin;

uint64_t clock_monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static bool kernel_trusts_counter(void)
{
    char name[32] = "";
    int descriptor = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, name, sizeof name - 1);
    close(descriptor);
    return length > 0 && (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0);
}

/* Takes the tightest of a few tries, since the thread may be preempted between the two clocks. */
static struct reading read_both_clocks(void)
{
    struct reading best = {0, 0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = clock_ticks();
        uint64_t nanoseconds = clock_monotonic_nanoseconds();
        uint64_t width = clock_ticks() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct reading){before + width / 2, nanoseconds};
        }
    }
    return best;
}

void clock_start(void)
{
    clock_uses_counter = !getenv("RANKPROF_PORTABLE_CLOCK") && kernel_trusts_counter();
    origin = read_both_clocks();
}

uint64_t clock_origin(void)
{
    return origin.ticks;
}

uint64_t clock_ticks_per_second(void)
{
    struct reading now = read_both_clocks();
    if (!clock_uses_counter || now.nanoseconds == origin.nanoseconds)
        return NANOSECONDS_PER_SECOND;
    return (uint64_t)((double)(now.ticks - origin.ticks) * NANOSECONDS_PER_SECOND /
                      (double)(now.nanoseconds - origin.nanoseconds));
}
