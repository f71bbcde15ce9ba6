/* Stands between the kernel and every signal handler of the process, so that none of them sees
 * translated code. The program cannot tell: sigaction reports its own handlers. */
#ifndef RANKPROF_ACCESS_HANDLERS_H
#define RANKPROF_ACCESS_HANDLERS_H

#define THUNK_COUNT 256
#define THUNK_BYTES 16

#ifndef __ASSEMBLER__

#include <signal.h>
#include <stdbool.h>

/* Ignored by default, so a program that resets its signals comes to no harm. The sampler's timers
 * use it too. */
#define TICK_SIGNAL SIGURG

typedef void signal_handler(int number, siginfo_t *details, void *context);

/* Gets each signal, and must call the handler. */
typedef void signal_filter(int number, siginfo_t *details, void *context, signal_handler *handler);

/* Also makes sure that TICK_SIGNAL reaches the filter. */
void handlers_start(signal_filter *filter);

/* Takes in the handlers that were installed behind its back. Returns false if there are more
 * different ones than thunks. Async-signal-safe. */
bool handlers_wrap_all(void);

/* For the rest of the running handler. */
void handlers_block_signals(void);

#endif
#endif
