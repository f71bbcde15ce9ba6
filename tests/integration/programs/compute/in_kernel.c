/* Spends equal CPU time in its own code and in short system calls, for the seconds given. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

static NOT_INLINED void computes(double seconds)
{
    BURN(seconds)
}

static NOT_INLINED void calls_kernel(int zeros, double seconds)
{
    static char block[1 << 20];
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end && read(zeros, block, sizeof block) > 0)
        continue;
}

int main(int argc, char **argv)
{
    int zeros = open("/dev/zero", O_RDONLY);
    while (argc == 2 && seconds_on(CLOCK_THREAD_CPUTIME_ID) < strtod(argv[1], NULL)) {
        computes(0.0503);
        calls_kernel(zeros, 0.0503);
    }
    return 0;
}
