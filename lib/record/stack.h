/* Call paths by plain unwinding, for code that is off the hot path.
 *
 * All functions are async-signal-safe, take no lock of the loader, and read only memory that can be
 * read, whatever the stack holds. */
#ifndef RANKPROF_RECORD_STACK_H
#define RANKPROF_RECORD_STACK_H

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "record/frames.h"

/* Arguments for frames_intern. */
struct stack {
    uint32_t outermost;
    size_t count;
    uintptr_t addresses[MAX_STACK_DEPTH];
};

/* The calling thread's path, from its start down to the frame that `return_address` returns to.
 * An interposed function passes __builtin_return_address(0). */
uint32_t stack_here(uintptr_t return_address);

/* The path of the code that a signal interrupted; takes the handler's third argument. */
uint32_t stack_interrupted(const void *context);

/* The same path, not yet interned. */
void stack_walk(struct stack *stack, const ucontext_t *context);

#endif
