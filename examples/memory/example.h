/* What the C examples of this directory share. Each has one planted fault, which -DMENDED removes,
 * and takes the number of repetitions as its argument. */
#include <stdio.h>
#include <stdlib.h>

/* Keeps the compiler from merging the repetitions. */
#define KERNEL __attribute__((noinline)) static

static inline long repetitions(int count, char **arguments, long usual)
{
    return count > 1 ? strtol(arguments[1], NULL, 10) : usual;
}
