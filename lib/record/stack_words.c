/* What the path cache needs to know about the layout of x86-64 stack frames. */
#include "record/stack_words.h"

#ifdef __x86_64__

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>

enum {
    MAX_OWN_FRAMES = 8,
    CALLEE_SAVED_REGISTERS = 6,
    ENTRY_POINT_BYTES = 64,
};

struct registers {
    uintptr_t instruction;
    const uintptr_t *stack;
    const uintptr_t *base;       /* rbp */
    const uintptr_t *saved_base; /* where an inner frame has saved it, if anywhere */
};

static bool is_turned_off(void)
{
    static atomic_int setting; /* 0 until read */
    if (!setting)
        setting = getenv("RANKPROF_PORTABLE_UNWIND") ? 1 : -1;
    return setting > 0;
}

static struct registers read_registers(unw_cursor_t *cursor)
{
    unw_word_t instruction = 0, stack = 0, base = 0;
    unw_save_loc_t saved = {.type = UNW_SLT_NONE};
    unw_get_reg(cursor, UNW_REG_IP, &instruction);
    unw_get_reg(cursor, UNW_REG_SP, &stack);
    unw_get_reg(cursor, UNW_X86_64_RBP, &base);
    unw_get_save_loc(cursor, UNW_X86_64_RBP, &saved);
    return (struct registers){instruction, (const uintptr_t *)stack, (const uintptr_t *)base,
                              saved.type == UNW_SLT_MEMORY ? (const uintptr_t *)saved.u.addr
                                                           : NULL};
}

static void add_check(struct stack_words *words, const uintptr_t *word)
{
    words->checks[words->check_count++] = (struct stack_check){word, *word};
}

/* Adds the words that lead from a frame to its caller. It reads saved registers between the
 * program's variables, which AddressSanitizer would take for a fault. */
__attribute__((no_sanitize("address"))) static bool
add_step(struct stack_words *words, const struct registers *frame, const struct registers *caller)
{
    const uintptr_t *return_word = caller->stack - 1;
    if (return_word < frame->stack || *return_word != caller->instruction)
        return false;
    /* A frame of varying size is found through rbp, which then points just below the return
     * address, or below a copy of it if the frame was realigned. */
    if (frame->base >= frame->stack && frame->base < return_word &&
        (uintptr_t)frame->base % sizeof(uintptr_t) == 0 && frame->base[1] == caller->instruction) {
        if (!frame->saved_base)
            return false;
        add_check(words, frame->saved_base);
        /* A realigned frame keeps its caller's stack pointer among the saved registers. */
        for (int i = 1; frame->base + 1 != return_word && i <= CALLEE_SAVED_REGISTERS; i++) {
            if (frame->base - i >= frame->stack && frame->base[-i] == (uintptr_t)caller->stack) {
                add_check(words, frame->base - i);
                break;
            }
        }
    }
    add_check(words, return_word);
    return true;
}

bool stack_words_find(const void *frame, struct stack_words *words)
{
    unw_context_t context;
    unw_cursor_t cursor;
    if (is_turned_off() || unw_getcontext(&context) != 0 || unw_init_local(&cursor, &context) != 0)
        return false;
    struct registers inner = {0};
    for (int skipped = 0; inner.stack != (const uintptr_t *)frame + 2; skipped++) {
        if (skipped == MAX_OWN_FRAMES || unw_step(&cursor) <= 0)
            return false;
        inner = read_registers(&cursor);
    }

    size_t checks_before[MAX_STACK_DEPTH];
    words->depth = words->check_count = 0;
    for (;;) {
        checks_before[words->depth] = words->check_count;
        words->addresses[words->depth++] = inner.instruction - 1;
        int stepped = unw_step(&cursor);
        struct registers outer = stepped > 0 ? read_registers(&cursor) : (struct registers){0};
        if (!outer.instruction) {
            words->outermost = stepped < 0 ? INCOMPLETE_FRAME : ROOT_FRAME;
            break;
        }
        if (words->depth == MAX_STACK_DEPTH) {
            words->outermost = CUT_FRAME;
            break;
        }
        if (!add_step(words, &inner, &outer))
            return false;
        inner = outer;
    }
    /* The entry point and the C library's start-up function never return. */
    if (inner.instruction - getauxval(AT_ENTRY) < ENTRY_POINT_BYTES && words->depth >= 3)
        words->check_count = checks_before[words->depth - 3];
    return true;
}

#else

bool stack_words_find(const void *frame, struct stack_words *words)
{
    (void)frame;
    (void)words;
    return false;
}

#endif
