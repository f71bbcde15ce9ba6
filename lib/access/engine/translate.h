/* Translates a block: a stretch of code with one entry, and an exit at each branch. */
#ifndef RANKPROF_ACCESS_TRANSLATE_H
#define RANKPROF_ACCESS_TRANSLATE_H

#include "access/engine/instruction.h"

enum {
    MAX_BLOCK_INSTRUCTIONS = 64,
};

/* A branch out of the middle of a block. Its code follows the block's. */
struct side_exit {
    uint32_t forward;
    struct mark state;
};

/* Too large for the program's stack, so the engine keeps one. */
struct block {
    struct code_cache *cache;
    struct engine_client *client;
    struct code_permit permit;
    uintptr_t start;
    uintptr_t continuation; /* where the program goes after the last instruction */
    /* Two registers that no instruction of the block uses. */
    enum general_register cursor;
    enum general_register scratch;
    uint16_t borrowed;
    unsigned count;
    unsigned side_exit_count;
    struct instruction instructions[MAX_BLOCK_INSTRUCTIONS];
    struct side_exit side_exits[MAX_BLOCK_INSTRUCTIONS];
};

/* Translates the code at `start`, given the members before it. Returns the offset of its entry. */
uint32_t translate_block(struct block *block);

/* Emits code that computes the address of a memory operand. */
void emit_operand_address(struct code_cache *cache, enum general_register to,
                          const struct instruction *instruction,
                          const ZydisDecodedOperand *operand);

/* Emits code that records the instruction's accesses, and returns how many they are. */
unsigned emit_records(struct block *block, const struct instruction *instruction);

#endif
