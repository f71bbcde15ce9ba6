/* A loop prefetches from a table so small that it never leaves the cache. */
#include "example.h"

enum {
    ENTRIES = 1024,
    AHEAD = 64
};

static long table[ENTRIES + AHEAD];

KERNEL long checksum(long seed)
{
    long sum = 0;
    for (long i = 0; i < ENTRIES; i++) {
#ifndef MENDED
        __builtin_prefetch(&table[i + AHEAD]); /* the fault */
#endif
        sum += table[i] ^ seed;
    }
    return sum;
}

int main(int count, char **arguments)
{
    for (long i = 0; i < ENTRIES; i++)
        table[i] = i;
    long total = 0;
    for (long step = repetitions(count, arguments, 15000000); step > 0; step--)
        total += checksum(step % 100);
    printf("%ld\n", total);
}
