/* Each probe goes through the whole table, which is larger than the cache. */
#include "example.h"

enum {
    ENTRIES = 1 << 19,
    PROBES = 32,
#ifdef MENDED
    BLOCK = 1 << 11,
#else
    BLOCK = ENTRIES,
#endif
};

static long table[ENTRIES];
static long matches[PROBES];

KERNEL void match(void)
{
    for (long start = 0; start < ENTRIES; start += BLOCK) {
        for (long probe = 0; probe < PROBES; probe++) {
            long sum = 0;
            for (long i = start; i < start + BLOCK; i++)
                sum += table[i] ^ probe; /* the fault */
            matches[probe] += sum;
        }
    }
}

int main(int count, char **arguments)
{
    for (long i = 0; i < ENTRIES; i++)
        table[i] = i % 1000;
    for (long step = repetitions(count, arguments, 1000); step > 0; step--)
        match();
    printf("%ld\n", matches[PROBES - 1]);
}
