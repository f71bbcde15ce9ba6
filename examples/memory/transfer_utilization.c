/* One thread hands another a small result in each of many large records. Build with -fopenmp. */
#include <omp.h>

#include "example.h"

enum {
    TASKS = 1 << 13
};

#ifdef MENDED
static long results[TASKS];
#define RESULT(i) results[i]
#else
static struct task {
    long result, details[7];
} tasks[TASKS];
#define RESULT(i) tasks[i].result
#endif

KERNEL void produce(long step)
{
    for (long i = 0; i < TASKS; i++)
        RESULT(i) = step + i; /* the other thread */
}

KERNEL long consume(void)
{
    long sum = 0;
    for (long i = 0; i < TASKS; i++)
        sum += RESULT(i); /* the fault */
    return sum;
}

int main(int count, char **arguments)
{
    long steps = repetitions(count, arguments, 150000), total = 0;
#pragma omp parallel num_threads(2)
    for (long step = 0; step < steps; step++) {
        if (omp_get_thread_num() == 0)
            produce(step);
#pragma omp barrier
        if (omp_get_thread_num() == omp_get_num_threads() - 1)
            total += consume();
#pragma omp barrier
    }
    printf("%ld\n", total);
}
