/* Two loops go through the same two arrays, and each has to fetch them. */
#include "example.h"

enum {
    POINTS = 1 << 19
};

static double positions[POINTS], velocities[POINTS];

KERNEL void advance(double time)
{
    for (long i = 0; i < POINTS; i++) {
        velocities[i] -= time * positions[i]; /* the first use */
#ifndef MENDED
    }
    for (long i = 0; i < POINTS; i++) {
#endif
        positions[i] += time * velocities[i]; /* the fault */
    }
}

int main(int count, char **arguments)
{
    for (long i = 0; i < POINTS; i++)
        positions[i] = 1;
    for (long step = repetitions(count, arguments, 15000); step > 0; step--)
        advance(0.001);
    printf("%g\n", positions[POINTS - 1]);
}
