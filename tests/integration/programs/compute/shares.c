/* Spends 60, 30 and 10 % of the CPU seconds given in three functions, one of them inlined. */
#include <stdlib.h>

#include "burn.h"

static NOT_INLINED void sixty(long steps)
{
    SPIN(6 * steps) /* sixty's loop */
}

static inline __attribute__((always_inline)) void thirty(long steps)
{
    SPIN(3 * steps)
}

static NOT_INLINED void ten(long steps)
{
    SPIN(steps)
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    /* Rounds of changing length cannot keep step with the sampler. */
    for (long round = 0; seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds; round++) {
        long steps = 2000000 + round * 7919 % 1000 * 1000;
        sixty(steps);
        thirty(steps);
        ten(steps);
    }
    return 0;
}
