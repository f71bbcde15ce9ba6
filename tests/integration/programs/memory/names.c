/* Changes one word a line of a block that took a freed one's place, of two globals, and of the
 * stack, while small blocks come and go. Each global is used for many bursts. */
#include <stdlib.h>

enum {
    WORDS = 12 << 10,
    SMALL_BLOCKS = 1 << 17,
};

#define WALKER(name)                                                  \
    static __attribute__((noinline)) void name(volatile long *values) \
    {                                                                 \
        for (int pass = 0; pass < 100; pass++)                        \
            for (int i = 0; i < WORDS; i += 8)                        \
                values[i] += sizeof #name;                            \
    }

WALKER(on_heap)
WALKER(on_globals)
WALKER(on_the_stack)

static long east[WORDS], west[WORDS];
static void *volatile small[SMALL_BLOCKS];

int main(void)
{
    long local[WORDS] = {0};
    void *volatile freed = calloc(WORDS, sizeof(long));
    free(freed);
    long *kept = calloc(WORDS, sizeof(long)); /* the data */
    for (int i = 0; i < SMALL_BLOCKS; i++)
        small[i] = malloc(i % 64 + 1);
    for (int i = 0; i < SMALL_BLOCKS; i++)
        free(small[i]);
    for (int round = 0; round < 1000; round++) {
        on_heap(kept);
        on_globals(round < 400 ? east : west);
        on_the_stack(local);
    }
    free(kept);
}
