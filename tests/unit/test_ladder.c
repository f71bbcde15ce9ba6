/* The ladder, with its short cuts, misses exactly as separate caches that each see every access. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "access/ladder.h"

enum {
    RUNGS = 8,
    ACCESSES = 200000,
};

static uint32_t any_frame(uint32_t outermost, const uintptr_t *addresses, size_t count)
{
    (void)outermost, (void)addresses, (void)count;
    return 1;
}

const struct recorder_services *services = &(struct recorder_services){.frames_intern = any_frame};

/* The most recent tag comes first, and 0 is none. */
static bool misses_plainly(uint32_t set[CACHE_WAYS], uint32_t tag)
{
    unsigned age = 0;
    while (age < CACHE_WAYS - 1 && set[age] != tag)
        age++;
    bool missed = set[age] != tag;
    memmove(set + 1, set, age * sizeof *set);
    set[0] = tag;
    return missed;
}

static void every_rung_misses_like_a_cache_of_its_own(void **state)
{
    (void)state;
    static struct ladder ladder;
    static struct tally tally;
    static uint32_t sets[RUNGS][1 << RUNGS][CACHE_WAYS];
    uint64_t misses[RUNGS] = {0};
    uint16_t site = tally_site(&tally, &(struct operand_site){.instruction = 1}, 0);
    ladder_empty(&ladder);
    ladder.counting = ladder.late = true;
    unsigned seed = 1;
    for (size_t i = 0; i < ACCESSES; i++) {
        /* Low tags are hot, and stay in the smallest cache while others pass through. */
        unsigned bits = rand_r(&seed) % 2 ? 3 : rand_r(&seed) % 13;
        uint32_t tag = 1 + rand_r(&seed) % (1U << bits);
        struct line_access access = {.line = (uint64_t)tag * SMALLEST_SETS, .site = site};
        ladder_access(&ladder, &tally, access);
        for (unsigned rung = 0; rung < RUNGS; rung++)
            misses[rung] += misses_plainly(sets[rung][tag % (1U << rung)], tag);
    }
    assert_true(misses[RUNGS - 1] > ACCESSES / 100 && misses[0] < ACCESSES / 2);
    for (unsigned rung = 0; rung < RUNGS; rung++)
        assert_int_equal(ladder.missed[rung], misses[rung]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_rung_misses_like_a_cache_of_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
