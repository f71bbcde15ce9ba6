/* A loop sets one field of each structure, so whole lines are fetched and written back for it. */
#include "example.h"

enum {
    CELLS = 1 << 17
};

#ifdef MENDED
static int stamps[CELLS];
#define STAMP(i) stamps[i]
#else
static struct cell {
    double state[7];
    int material, stamp;
} cells[CELLS];
#define STAMP(i) cells[i].stamp
#endif

KERNEL void stamp_all(int stamp)
{
    for (long i = 0; i < CELLS; i++)
        STAMP(i) = stamp; /* the fault */
}

int main(int count, char **arguments)
{
    long total = 0;
    for (long step = repetitions(count, arguments, 40000); step > 0; step--) {
        stamp_all((int)step);
        total += STAMP(step % CELLS);
    }
    printf("%ld\n", total);
}
