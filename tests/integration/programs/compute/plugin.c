/* A library to load and unload. NAME is given on the compiler's command line. */
#include "burn.h"

static NOT_INLINED void NAME(long steps)
{
    SPIN(steps)
}

long plugin_work(long steps)
{
    NAME(steps);
    return steps;
}
