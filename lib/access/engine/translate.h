/* Translates a block: a stretch of code with one entry, and an exit at each branch. */
#ifndef RANKPROF_ACCESS_TRANSLATE_H
#define RANKPROF_ACCESS_TRANSLATE_H

#include "access/engine/instruction.h"
#include "access/engine/passages.h"

enum {
    MAX_BLOCK_INSTRUCTIONS = 64,
};

/* Too large for the program's stack, so the engine keeps one. */
struct block {
    struct code_cache *cache;
    struct engine_client *client;
    struct code_permit permit;
    uintptr_t start;
    uintptr_t continuation; /* where the program goes after the last instruction */
    unsigned count;
    unsigned side_exit_count;
    struct instruction instructions[MAX_BLOCK_INSTRUCTIONS];
    struct side_exit side_exits[MAX_BLOCK_INSTRUCTIONS + 2];
};

/* Translates the code at `start`, given the members before it, to suit a branch in state `from`. */
struct block_slot translate_block(struct block *block, struct mark from);

/* Emits code that computes the address of a memory operand. */
void emit_operand_address(struct code_cache *cache, enum general_register to,
                          const struct instruction *instruction,
                          const ZydisDecodedOperand *operand);

/* Emits code that records the instruction's accesses, and returns how many they are. */
unsigned emit_records(struct block *block, const struct instruction *instruction);

#endif
