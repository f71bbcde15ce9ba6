/* Follows the unwind rules as stack.c does, and notes each word that the path depends on. */
#include "record/stack_words.h"

#ifdef __x86_64__

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "record/unwind/rules.h"

enum {
    ENTRY_POINT_BYTES = 64,
};

/* A register of one frame. A saved register needs a check only once something is found through
 * it: most frames use rbp for their own data. */
struct tracked {
    bool is_known;
    uintptr_t value;
    const uintptr_t *unchecked_source;
};

static bool is_turned_off(void)
{
    static atomic_int setting; /* 0 until read */
    if (!setting)
        setting = getenv("RANKPROF_PORTABLE_UNWIND") ? 1 : -1;
    return setting > 0;
}

static void depend_on(struct stack_words *words, struct tracked *value)
{
    if (value->unchecked_source && words->check_count == MAX_STACK_CHECKS)
        value->is_known = false;
    else if (value->unchecked_source)
        words->checks[words->check_count++] =
            (struct stack_check){value->unchecked_source, *value->unchecked_source};
    value->unchecked_source = NULL;
}

static struct tracked follow(struct stack_words *words, struct recipe recipe,
                             struct tracked *registers, struct tracked *caller_stack,
                             uintptr_t *good_page)
{
    struct tracked *base = recipe.base == BASE_CALLER_STACK ? caller_stack : NULL;
    for (int index = 0; index < FOLLOWED_COUNT; index++) {
        if (recipe.base == followed_registers[index])
            base = &registers[index];
    }
    if (base && recipe.loads)
        depend_on(words, base);
    if (!base || !base->is_known)
        return (struct tracked){0};
    struct tracked result = {true, base->value + recipe.offset, base->unchecked_source};
    if (recipe.loads) {
        result.unchecked_source = (const uintptr_t *)result.value;
        result.is_known = unwind_read(result.value, &result.value, good_page);
    }
    result.value += recipe.addend;
    return result.is_known ? result : (struct tracked){0};
}

/* Returns false unless the caller's return address lies where a call instruction puts it. */
static bool step(struct stack_words *words, const struct unwind_rule *rule,
                 struct tracked *registers, uintptr_t *good_page)
{
    struct tracked caller[FOLLOWED_COUNT] = {0};
    struct tracked *stack = &caller[STACK_POINTER], *instruction = &caller[INSTRUCTION_POINTER];
    for (int index = 0; index < FOLLOWED_COUNT; index++) {
        caller[index] = follow(words, rule->recipes[index], registers, stack, good_page);
        if (index == STACK_POINTER)
            depend_on(words, stack);
    }
    if (!stack->is_known || instruction->unchecked_source != (const uintptr_t *)stack->value - 1)
        return false;
    depend_on(words, instruction);
    for (int index = 0; index < FOLLOWED_COUNT; index++)
        registers[index] = caller[index];
    return instruction->is_known;
}

bool stack_words_find(const void *frame, struct stack_words *words)
{
    if (is_turned_off())
        return false;
    const uintptr_t *saved = frame;
    struct tracked registers[FOLLOWED_COUNT] = {
        [STACK_POINTER] = {true, (uintptr_t)(saved + 2), NULL},
        [INSTRUCTION_POINTER] = {true, saved[1], NULL},
        [FRAME_POINTER] = {true, saved[0], saved},
    };
    struct stack *path = &words->path;
    size_t checks_before[MAX_STACK_DEPTH];
    uintptr_t good_page = 0;
    path->count = words->check_count = 0;
    for (;;) {
        uintptr_t address = registers[INSTRUCTION_POINTER].value - 1;
        checks_before[path->count] = words->check_count;
        path->addresses[path->count++] = address;
        const struct module *module = modules_find(address);
        struct unwind_rule rule = {.kind = RULE_UNKNOWN};
        if (module)
            rule = unwind_rule_find(module, address);
        if (rule.kind != RULE_CALLED || path->count == MAX_STACK_DEPTH) {
            path->outermost = rule.kind == RULE_CALLED    ? CUT_FRAME
                              : rule.kind == RULE_UNKNOWN ? INCOMPLETE_FRAME
                                                          : ROOT_FRAME;
            /* The entry point and the C library's start-up function never return. */
            if (address - getauxval(AT_ENTRY) < ENTRY_POINT_BYTES && path->count >= 3)
                words->check_count = checks_before[path->count - 3];
            return true;
        }
        if (!step(words, &rule, registers, &good_page))
            return false;
    }
}

#else

bool stack_words_find(const void *frame, struct stack_words *words)
{
    (void)frame;
    (void)words;
    return false;
}

#endif
