/* A loop needs one field of each structure, but the cache fetches all eight. */
#include "example.h"

enum {
    PARTICLES = 1 << 17
};

#ifdef MENDED
static double masses[PARTICLES];
#define MASS(i) masses[i]
#else
static struct particle {
    double position[3], velocity[3], charge, mass;
} particles[PARTICLES];
#define MASS(i) particles[i].mass
#endif

KERNEL long count_heavier(double limit)
{
    long count = 0;
    for (long i = 0; i < PARTICLES; i++)
        count += MASS(i) > limit; /* the fault */
    return count;
}

int main(int count, char **arguments)
{
    for (long i = 0; i < PARTICLES; i++)
        MASS(i) = (double)(i % 100);
    long total = 0;
    for (long step = repetitions(count, arguments, 40000); step > 0; step--)
        total += count_heavier((double)(step % 100));
    printf("%ld\n", total);
}
