/* Two threads hand each other a small result in each of many large records. Build with -fopenmp. */
#include "example.h"

enum {
    TASKS = 1 << 12
};

#ifdef MENDED
static long results[2][TASKS];
#define RESULT(owner, i) results[owner][i]
#else
static struct task {
    long result, details[7];
} tasks[2][TASKS];
#define RESULT(owner, i) tasks[owner][i].result
#endif

KERNEL void produce(int owner, long step)
{
    for (long i = 0; i < TASKS; i++)
        RESULT(owner, i) = step + i; /* the other thread */
}

KERNEL long consume(int owner)
{
    long sum = 0;
    for (long i = 0; i < TASKS; i++)
        sum += RESULT(owner, i); /* the fault */
    return sum;
}

int main(int count, char **arguments)
{
    long steps = repetitions(count, arguments, 400000), total = 0;
#pragma omp parallel num_threads(2) reduction(+ : total)
    for (long step = 0; step < steps; step++) {
#pragma omp for schedule(static)
        for (int owner = 0; owner < 2; owner++)
            produce(owner, step);
#pragma omp for schedule(static)
        for (int owner = 0; owner < 2; owner++)
            total += consume(1 - owner);
    }
    printf("%ld\n", total);
}
