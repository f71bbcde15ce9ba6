/* Two threads each count in a variable of their own, but both variables lie in one cache line.
 * Build with -fopenmp. */
#include <stdalign.h>
#include <stdatomic.h>

#include "example.h"

#ifdef MENDED
#define APART alignas(64)
#else
#define APART
#endif

static struct {
    alignas(64) atomic_long made;
    APART atomic_long used;
} counts;

int main(int count, char **arguments)
{
    long steps = repetitions(count, arguments, 300000000);
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        for (long step = 0; step < steps; step++)
            counts.made++; /* the fault */
#pragma omp section
        for (long step = 0; step < steps; step++)
            counts.used++; /* the other thread */
    }
    printf("%ld\n", counts.made + counts.used);
}
