/* Walks a stack by the cached unwind rules. */
#include "record/stack.h"

#include <string.h>

#include "record/unwind/rules.h"

enum {
    OWN_FRAME_LIMIT = 16, /* of the recorder, below the frame that stack_here is asked for */
};

struct walk {
    uintptr_t registers[FOLLOWED_COUNT];
    const ucontext_t *context; /* holds the other registers, in the innermost frame only */
    uintptr_t address;         /* within the frame's current instruction */
    uintptr_t good_page;
};

/* Returns 0 for a value that cannot be recovered. */
static uintptr_t follow(struct walk *walk, struct recipe recipe, uintptr_t caller_stack)
{
    uintptr_t value = 0;
    if (recipe.base == followed_registers[STACK_POINTER])
        value = walk->registers[STACK_POINTER];
    else if (recipe.base == followed_registers[FRAME_POINTER])
        value = walk->registers[FRAME_POINTER];
    else if (recipe.base == followed_registers[SPARE_POINTER])
        value = walk->registers[SPARE_POINTER];
    else if (recipe.base == BASE_CALLER_STACK)
        value = caller_stack;
    else if (recipe.base != BASE_NONE && walk->context)
        value = context_register(walk->context, recipe.base);
    else
        return 0;
    value += recipe.offset;
    if (recipe.loads && !unwind_read(value, &value, &walk->good_page))
        return 0;
    return value + recipe.addend;
}

/* Moves to the caller if there is one. */
static enum rule_kind step(struct walk *walk)
{
    const struct module *module = modules_find(walk->address);
    if (!module)
        return RULE_UNKNOWN;
    struct unwind_rule rule = unwind_rule_find(module, walk->address);
    if (rule.kind != RULE_CALLED)
        return rule.kind;

    uintptr_t caller[FOLLOWED_COUNT] = {0};
    for (int index = 0; index < FOLLOWED_COUNT; index++)
        caller[index] = follow(walk, rule.recipes[index], caller[STACK_POINTER]);
    caller[INSTRUCTION_POINTER] &= CODE_ADDRESS_MASK;
    if (!caller[INSTRUCTION_POINTER])
        return RULE_UNKNOWN;
    /* Only a signal frame stores the stack pointer above itself. It was not left by a call. */
    const struct recipe *stack = &rule.recipes[STACK_POINTER];
    bool interrupted =
        stack->loads && !stack->addend && stack->base == followed_registers[STACK_POINTER];
    memcpy(walk->registers, caller, sizeof caller);
    walk->address = caller[INSTRUCTION_POINTER] - !interrupted;
    walk->context = NULL;
    return RULE_CALLED;
}

static void collect(struct stack *stack, struct walk *walk)
{
    enum rule_kind kind;
    stack->count = 0;
    do {
        stack->addresses[stack->count++] = walk->address;
        kind = step(walk);
    } while (kind == RULE_CALLED && stack->count < MAX_STACK_DEPTH);
    /* Unwind information that is wrong, as that of much assembly code, leads to no code at all. */
    if (kind == RULE_UNKNOWN && stack->count > 1 && !modules_find(walk->address))
        stack->count--;
    static const uint32_t outermost[] = {[RULE_UNKNOWN] = INCOMPLETE_FRAME,
                                         [RULE_OUTERMOST] = ROOT_FRAME,
                                         [RULE_CALLED] = CUT_FRAME};
    stack->outermost = outermost[kind];
}

void stack_walk(struct stack *stack, const ucontext_t *context)
{
    struct walk walk = {.context = context};
    for (int index = 0; index < FOLLOWED_COUNT; index++)
        walk.registers[index] = context_register(context, followed_registers[index]);
    walk.address = walk.registers[INSTRUCTION_POINTER];
    collect(stack, &walk);
}

uint32_t stack_interrupted(const void *context)
{
    struct stack stack;
    stack_walk(&stack, context);
    return frames_intern(stack.outermost, stack.addresses, stack.count);
}

uint32_t stack_here(uintptr_t return_address)
{
    struct walk walk = {0};
    registers_capture(walk.registers);
    walk.address = walk.registers[INSTRUCTION_POINTER];
    uintptr_t call = return_address - 1;
    for (int skipped = 0; walk.address != call; skipped++) {
        if (skipped == OWN_FRAME_LIMIT || step(&walk) != RULE_CALLED)
            return frames_intern(INCOMPLETE_FRAME, &call, 1);
    }
    struct stack stack;
    collect(&stack, &walk);
    return frames_intern(stack.outermost, stack.addresses, stack.count);
}
