/* Unwinds the calling thread's stack, and tells which of its words decided the result. */
#ifndef RANKPROF_RECORD_STACK_WORDS_H
#define RANKPROF_RECORD_STACK_WORDS_H

#include "record/path_cache.h"
#include "record/stack.h"

enum {
    MAX_STACK_CHECKS = 3 * MAX_STACK_DEPTH,
};

struct stack_words {
    struct stack path;
    size_t check_count;
    struct stack_check checks[MAX_STACK_CHECKS]; /* from the inside out */
};

/* Starts at the caller of the function whose frame address is given. Returns false where comparing
 * words cannot stand in for unwinding: on other processors than x86-64, under a signal handler,
 * or when RANKPROF_PORTABLE_UNWIND is set. */
bool stack_words_find(const void *frame, struct stack_words *words);

#endif
