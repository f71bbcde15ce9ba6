/* A loop visits an array through shuffled indices, where the order does not matter. */
#include "example.h"

enum {
    NODES = 1 << 21
};

KERNEL void relax(double *values, const int *order)
{
    for (long i = 0; i < NODES; i++) {
        double *value = &values[order[i]];
        *value = 0.5 * *value + 1; /* the fault */
    }
}

int main(int count, char **arguments)
{
    double *values = calloc(NODES, sizeof *values); /* the data */
    int *order = calloc(NODES, sizeof *order);
    if (!values || !order)
        abort();
    unsigned seed = 1;
    for (int i = 0; i < NODES; i++) {
        seed = seed * 1664525 + 1013904223;
#ifdef MENDED
        int place = i;
#else
        int place = (int)((seed >> 8) % (i + 1));
#endif
        order[i] = order[place];
        order[place] = i;
    }
    for (long step = repetitions(count, arguments, 1500); step > 0; step--)
        relax(values, order);
    printf("%g\n", values[0]);
    free(values);
    free(order);
}
