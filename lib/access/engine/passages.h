/* The code between blocks: from one to another, and to and from the dispatcher. */
#ifndef RANKPROF_ACCESS_PASSAGES_H
#define RANKPROF_ACCESS_PASSAGES_H

#include "access/engine/code_cache.h"

/* A branch out of a block, to an exit that follows the block's code. */
struct side_exit {
    enum exit_reason reason;
    uint32_t forward;
    struct mark state;
};

/* Empties the cache, and emits the code that all blocks share. */
void passages_reset(struct code_cache *cache);

/* These return where the dispatcher, or a direct branch, must go in order to run the block, and
 * emit what that needs. */
uint32_t passage_from_dispatcher(struct code_cache *cache, struct block_slot *block);
uint32_t passage_from(struct code_cache *cache, struct mark state, const struct block_slot *block);

/* Lets indirect branches find the block. */
void passage_from_table(struct code_cache *cache, struct block_slot *block);

/* Borrows these registers, and returns the others. The scratch register loses its value. */
void emit_loan(struct code_cache *cache, struct loan loan);

/* Moves the cursor past the records that have been written. */
void emit_advance(struct code_cache *cache);

/* Hands over to engine_dispatch, which is told `offset`. */
void emit_exit(struct code_cache *cache, enum exit_reason reason, uint32_t offset);

/* Emits the head of a block whose address and loan are set, and sets its offsets. */
void emit_head(struct code_cache *cache, struct block_slot *block);

/* The same for a repeated string instruction, while counting. It counts the accesses of up to
 * 65,535 elements itself, and leaves more to the dispatcher, which goes on at `copy`. */
void emit_string_head(struct code_cache *cache, struct block_slot *block, unsigned element_bytes,
                      unsigned streams, uint32_t copy);

/* Leaves if the batch is full. */
struct side_exit emit_check(struct code_cache *cache);

/* Jumps to the translation of next_address. The loan must be the usual one, and the batch must have
 * been checked. */
void emit_indirect_jump(struct code_cache *cache, enum exit_reason reason);

#endif
