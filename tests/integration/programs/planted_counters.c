/* Three functions with known counts, which PAPI's sde component hands to the profiler as if they
 * were the hardware's. */
#include <sde_lib.h>

#include "planted.h"

enum {
    CYCLES,
    INSTRUCTIONS,
    ACCESSES,
    MISSES,
    EVENTS
};

static volatile long long counts[EVENTS];

#define WORK(rounds, instructions, misses)           \
    for (int round = 0; round < (rounds); round++) { \
        COMPUTE(0.1);                                \
        counts[CYCLES] += 100;                       \
        counts[INSTRUCTIONS] += (instructions);      \
        counts[ACCESSES] += 10;                      \
        counts[MISSES] += (misses);                  \
    }

static __attribute__((noinline)) void efficient(void)
{
    WORK(1000, 250, 9)
}

static __attribute__((noinline)) void dividing(void)
{
    WORK(1000, 40, 0)
}

static __attribute__((noinline)) void missing(void)
{
    WORK(2000, 20, 8)
}

static void all(void)
{
    efficient();
    dividing();
    missing();
}

int main(int argc, char **argv)
{
    static const char *const names[EVENTS] = {"PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_L3_TCA",
                                              "PAPI_L3_TCM"};
    papi_handle_t library = papi_sde_init("planted");
    for (int event = 0; event < EVENTS; event++)
        papi_sde_register_counter(library, names[event], PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                  PAPI_SDE_long_long, (void *)&counts[event]);
    return run_scenario(&(struct scenario){"all", all}, argc, argv);
}
