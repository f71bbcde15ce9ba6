/* Unwinds the calling thread's stack, and tells which of its words decided the result. */
#ifndef RANKPROF_RECORD_STACK_WORDS_H
#define RANKPROF_RECORD_STACK_WORDS_H

#include "record/frames.h"
#include "record/path_cache.h"

struct stack_words {
    uint32_t outermost; /* the arguments for frames_intern */
    size_t depth;
    uintptr_t addresses[MAX_STACK_DEPTH];
    size_t check_count;
    struct stack_check checks[3 * MAX_STACK_DEPTH]; /* from the inside out */
};

/* Starts at the caller of the function whose frame address is given. Returns false where comparing
 * words cannot stand in for unwinding: on other processors than x86-64, under a signal handler,
 * or when RANKPROF_PORTABLE_UNWIND is set. */
bool stack_words_find(const void *frame, struct stack_words *words);

#endif
