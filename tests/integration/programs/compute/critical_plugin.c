/* A plug-in that brings its own OpenMP runtime, and waits in a critical section. */
#include <stdatomic.h>

#include "burn.h"

long plugin_work(long steps)
{
    atomic_int arrived = 0;
#pragma omp parallel num_threads(2)
    {
        for (arrived++; arrived < 2;)
            continue;
#pragma omp critical
        BURN(0.1)
    }
    return steps;
}
