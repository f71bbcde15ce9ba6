/* One loop reads with another miss ratio in each region. The argument is the number of rounds. */
#include <rankprof.h>
#include <stdlib.h>

enum {
    SMALL = (16 << 10) / sizeof(long),
    LARGE = (4 << 20) / sizeof(long),
    LINE = 64 / sizeof(long),
};

static volatile long words[LARGE];

static __attribute__((noipa)) void read_in(const char *region, long count, long step)
{
    rankprof_region_begin(region);
    for (long i = 0; i < count; i += step)
        (void)words[i];
    rankprof_region_end(region);
}

int main(int count, char **arguments)
{
    for (long i = 0; i < LARGE; i++)
        words[i] = i;
    for (long round = count > 1 ? strtol(arguments[1], NULL, 10) : 1; round > 0; round--) {
        rankprof_region_begin("large");
        read_in("dense", LARGE, 1);
        for (int pass = 0; pass < LINE; pass++)
            read_in("sparse", LARGE, LINE);
        rankprof_region_end("large");
        for (int pass = 0; pass < LARGE / SMALL / 2; pass++)
            read_in("brief", SMALL, 1);
        read_in("empty", 0, 1);
    }
}
