/* Many short windows find the program's phases; a long one in each cycle fills the large caches. */
#include "access/schedule.h"

#include "access/access.h"

enum {
    ROUNDS_PER_CYCLE = 17, /* odd, so that long windows meet every sample of sets */
    SHORT_WINDOW = 8 * MILLISECOND,
    LONG_WINDOW = 144 * MILLISECOND,
    OPEN_PER_CYCLE = (ROUNDS_PER_CYCLE - 1) * SHORT_WINDOW + LONG_WINDOW,
};

struct window schedule_window(double budget, uint64_t now)
{
    uint64_t pause = (uint64_t)((double)OPEN_PER_CYCLE / ROUNDS_PER_CYCLE / budget);
    uint64_t cycle = OPEN_PER_CYCLE + ROUNDS_PER_CYCLE * pause;
    uint64_t place = now % cycle / (pause + SHORT_WINDOW);
    if (place >= ROUNDS_PER_CYCLE)
        place = ROUNDS_PER_CYCLE - 1;
    uint64_t round = now / cycle * ROUNDS_PER_CYCLE + place;
    uint64_t since = now % cycle - place * (pause + SHORT_WINDOW);
    /* The window comes early by a random amount, so as not to keep step with the program. */
    uint64_t start = pause - pause / 2 * hash_bits(round * round, 8) / 256;
    uint64_t length = place == ROUNDS_PER_CYCLE - 1 ? LONG_WINDOW : SHORT_WINDOW;
    return (struct window){.round = round, .open = since >= start && since < start + length};
}
