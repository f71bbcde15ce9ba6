/* Two threads add to the same variable, where each could keep a sum of its own.
 * Build with -fopenmp. */
#include <stdatomic.h>

#include "example.h"

static atomic_long total;

int main(int count, char **arguments)
{
    long steps = repetitions(count, arguments, 300000000);
#pragma omp parallel num_threads(2)
    {
#ifdef MENDED
        volatile long own = 0;
        for (long step = 0; step < steps; step++)
            own += step % 4;
        total += own;
#else
        for (long step = 0; step < steps; step++)
            total += step % 4; /* the fault */
#endif
    }
    printf("%ld\n", total);
}
