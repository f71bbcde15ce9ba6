/* Call paths by plain unwinding, for code that is off the hot path. */
#ifndef RANKPROF_RECORD_STACK_H
#define RANKPROF_RECORD_STACK_H

#include <stdint.h>

/* The calling thread's path, from its start down to the frame that `return_address` returns to.
 * An interposed function passes __builtin_return_address(0). Not for signal handlers. */
uint32_t stack_here(uintptr_t return_address);

#endif
