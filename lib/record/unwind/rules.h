/* For an address in the code, the rule that finds the registers of its caller. */
#ifndef RANKPROF_RECORD_UNWIND_RULES_H
#define RANKPROF_RECORD_UNWIND_RULES_H

#include <stdbool.h>

#include "record/modules.h"
#include "record/unwind/registers.h"

enum {
    BASE_CALLER_STACK = 254, /* the value that the rule gives the stack pointer */
    BASE_NONE = 255,         /* the register cannot be recovered */
};

/* (base + offset), loaded from memory if `loads`, plus the addend. */
struct recipe {
    int32_t offset;
    int16_t addend;
    uint8_t base; /* libunwind's number of a register, or one of the above */
    bool loads;
};

enum rule_kind {
    RULE_UNKNOWN, /* the code has no unwind information */
    RULE_OUTERMOST,
    RULE_CALLED,
};

struct unwind_rule {
    enum rule_kind kind;
    struct recipe recipes[FOLLOWED_COUNT];
};

/* Async-signal-safe. */
struct unwind_rule unwind_rule_find(const struct module *module, uintptr_t address);

/* Reads a word if that is safe. `good_page` remembers the last page that was; start it at 0. */
bool unwind_read(uintptr_t address, uintptr_t *word, uintptr_t *good_page);

#endif
