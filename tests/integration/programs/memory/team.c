/* Relaxes a grid with OpenMP's loops, tasks and atomics, and prints a hash of the result. The
 * argument is the number of rounds. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "digest.h"

enum {
    SIDE = 400
};

static double grid[SIDE][SIDE], next[SIDE][SIDE];

static double task_sum(const double *values, int count)
{
    double left = 0, right = 0;
    if (count < 10000) {
        for (int i = 0; i < count; i++)
            left += values[i];
        return left;
    }
#pragma omp task shared(left)
    left = task_sum(values, count / 2);
    right = task_sum(values + count / 2, count - count / 2);
#pragma omp taskwait
    return left + right;
}

int main(int count, char **arguments)
{
    long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 1, rising = 0;
    double source = 1;
#pragma omp parallel num_threads(3)
    for (long round = 0; round < rounds; round++) {
#pragma omp for schedule(dynamic, 8)
        for (int i = 1; i < SIDE - 1; i++) {
            long here = 0;
            for (int j = 1; j < SIDE - 1; j++) {
                double around = grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1];
                next[i][j] = around / 4 + sin(source + i * j);
                here += next[i][j] > grid[i][j];
            }
#pragma omp atomic
            rising += here;
        }
#pragma omp for collapse(2)
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                grid[i][j] = next[i][j];
#pragma omp single
        source = task_sum((const double *)grid, SIDE * SIDE);
    }
    printf("%016" PRIx64 " %ld\n", digest(1, grid, sizeof grid), rising);
}
