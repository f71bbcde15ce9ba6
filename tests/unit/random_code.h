/* Seeded sequences of random x86-64 instructions, with loops, calls and indirect branches. */
#ifndef RANKPROF_TESTS_RANDOM_CODE_H
#define RANKPROF_TESTS_RANDOM_CODE_H

#include <stdint.h>

enum {
    SANDBOX_CODE_BYTES = 1 << 16,
    SANDBOX_DATA_BYTES = 1 << 14,
};

/* Far from all other memory, so that a wild address faults. */
struct sandbox {
    uint8_t code[SANDBOX_CODE_BYTES];
    uint8_t data[SANDBOX_DATA_BYTES];
    uint8_t gap[1 << 22]; /* keeps the count beyond the reach of the random instructions */
    uint64_t loop_count;
};

uint64_t random_next(uint64_t *seed);

/* Writes a function that may fault, and ends if each faulting instruction is skipped. */
void random_code_write(struct sandbox *sandbox, uint64_t seed);

#endif
