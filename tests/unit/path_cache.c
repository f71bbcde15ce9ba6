/* The path cache agrees with plain libunwind, whatever the shape of the stack. */
#define UNW_LOCAL_ONLY
#include <alloca.h>
#include <libunwind.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "record/frames.h"
#include "record/path_cache.h"
#include "record/recorder.h"

#define FRAME __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static struct path_cache cache;
static unsigned seed;
static size_t lookups;

static unsigned pick(unsigned count)
{
    return (unsigned)rand_r(&seed) % count;
}

static uint32_t unwound_path(uintptr_t return_address)
{
    void *stack[4 * MAX_STACK_DEPTH];
    uintptr_t addresses[MAX_STACK_DEPTH];
    int depth = unw_backtrace(stack, 4 * MAX_STACK_DEPTH), next = 0;
    while (next < depth && (uintptr_t)stack[next] != return_address)
        next++;
    size_t count = 0;
    while (next < depth && count < MAX_STACK_DEPTH)
        addresses[count++] = (uintptr_t)stack[next++] - 1;
    assert_true(count > 0);
    return frames_intern(next < depth ? CUT_FRAME : ROOT_FRAME, addresses, count);
}

/* Stands for a wrapper. */
FRAME static void look_up(void)
{
    uintptr_t return_address = (uintptr_t)__builtin_return_address(0);
    const void *frame = __builtin_frame_address(0);
    struct path_entry *entry = path_cache_find(&cache, return_address, frame);
    uint32_t path = entry ? entry->frame : path_cache_learn(&cache, return_address, frame, &entry);
    assert_int_equal(path, unwound_path(return_address));
    lookups++;
}

static void go_on(unsigned levels);

/* No frame fills its space, so that it holds the return addresses of earlier calls. The sizes are
 * few and small, so that different paths often end at the same depth. */
#define STEP(name, declaration)             \
    FRAME static void name(unsigned levels) \
    {                                       \
        declaration;                        \
        KEEP(space);                        \
        go_on(levels);                      \
        KEEP(space);                        \
    }
STEP(small, char space[8])
STEP(large, char space[72])
STEP(allocating, char *space = alloca(16 * pick(8) + 1))
STEP(variable, char space[16 * pick(8) + 1])
STEP(realigned, _Alignas(64) char space[8])
STEP(realigned_variable, _Alignas(64) char aligned[8]; KEEP(aligned); char space[16 * pick(4) + 1])

static void go_on(unsigned levels)
{
    static void (*const steps[])(unsigned) = {small,    large,     allocating,
                                              variable, realigned, realigned_variable};
    if (levels)
        steps[pick(sizeof steps / sizeof *steps)](levels - 1);
    else
        look_up();
}

static void random_stacks_agree(void **state)
{
    (void)state;
    seed = 20270103;
    lookups = cache.unwinds = 0;
    for (int round = 0; round < 200000; round++)
        go_on(pick(5));
    assert_int_equal(lookups, 200000);
#ifdef __x86_64__
    assert_true(cache.unwinds < lookups / 2);
#endif
}

static void deep_stacks_are_cut_alike(void **state)
{
    (void)state;
    seed = 7;
    for (int round = 0; round < 200; round++)
        go_on(MAX_STACK_DEPTH / 4 + pick(MAX_STACK_DEPTH));
}

FRAME static void choose(int levels, unsigned bits)
{
    if (!levels) {
        look_up();
        __asm__ volatile("nop");
    } else if (bits & 1) {
        __asm__ volatile("nop"); /* keeps the two calls apart */
        choose(levels - 1, bits >> 1);
        __asm__ volatile("nop; nop");
    } else {
        choose(levels - 1, bits >> 1);
        __asm__ volatile("nop; nop; nop");
    }
}

static void paths_through_one_site_are_unwound_once_each(void **state)
{
    (void)state;
#ifndef __x86_64__
    print_message("skipped: only x86-64 has a path cache\n");
    skip();
#endif
    cache.unwinds = 0;
    for (unsigned round = 0; round < 10 * 256; round++)
        choose(8, round * 37);
    assert_int_equal(cache.unwinds, 256);
}

static int start(void **state)
{
    (void)state;
    path_cache_init(&cache);
    return !recorder_start((size_t)256 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_stacks_agree),
        cmocka_unit_test(deep_stacks_are_cut_alike),
        cmocka_unit_test(paths_through_one_site_are_unwound_once_each),
    };
    return cmocka_run_group_tests(tests, start, NULL);
}
