/* Many short windows find the program's phases; a few longer ones fill the large caches. */
#include "access/schedule.h"

#include "access/access.h"

enum {
    COUNTING = 10800 * MICROSECOND,
};

/* In milliseconds. Their number is odd, so that the longest meets every sample of sets. */
static const uint8_t lengths[] = {12, 12, 12, 12, 12, 40, 12, 12, 12,
                                  12, 12, 40, 12, 12, 12, 12, 128};

bool schedule_counts(double budget)
{
    return budget < 1;
}

struct window schedule_window(double budget, uint64_t now)
{
    const uint64_t rounds = sizeof lengths;
    uint64_t open = 0;
    for (size_t i = 0; i < rounds; i++)
        open += lengths[i] * MILLISECOND;
    uint64_t pause = (uint64_t)((double)open / budget) / rounds;
    uint64_t cycle = open + rounds * pause;
    uint64_t place = 0, since = now % cycle;
    for (; since >= pause + lengths[place] * MILLISECOND; place++)
        since -= pause + lengths[place] * MILLISECOND;
    uint64_t round = now / cycle * rounds + place;
    /* The window comes early by a random amount, so as not to keep step with the program. */
    uint64_t start = pause - pause / 2 * hash_bits(round * round, 8) / 256;
    return (struct window){
        .round = round,
        .open = since >= start && since < start + lengths[place] * MILLISECOND,
        .for_counting = schedule_counts(budget) && since < start + COUNTING,
    };
}
