/* Carries the borrowed registers from block to block, and checks whether the batch is full. */
#include "access/engine/passages.h"

void emit_loan(struct code_cache *cache, struct loan loan)
{
    struct mark *state = &cache->state;
    uint16_t wanted = loan_registers(loan);
    if (wanted == state->spilled && loan.cursor == state->loan.cursor)
        return;
    emit_spill(cache, wanted & ~state->spilled);
    if (loan.cursor != state->loan.cursor) {
        if (loan.cursor == NO_REGISTER)
            emit_memory(cache, STORE, state->loan.cursor, VARIABLE(&cache->cursor));
        else if (state->loan.cursor == NO_REGISTER)
            emit_memory(cache, LOAD, loan.cursor, VARIABLE(&cache->cursor));
        else
            emit_move(cache, loan.cursor, state->loan.cursor);
    }
    state->loan = loan;
    emit_mark(cache);
    emit_restore(cache, state->spilled & ~wanted);
}

void emit_advance(struct code_cache *cache)
{
    struct mark *state = &cache->state;
    if (state->records == 0)
        return;
    emit_memory(cache, LEA, state->loan.cursor,
                AT(state->loan.cursor, state->records * sizeof(uint64_t)));
    state->unchecked += state->records;
    state->records = 0;
    emit_mark(cache);
}

static void move_rcx(struct code_cache *cache, enum general_register to)
{
    emit_move(cache, to, cache->state.rcx_register);
    cache->state.rcx_register = to;
    emit_mark(cache);
}

void emit_exit(struct code_cache *cache, enum exit_reason reason, uint32_t offset)
{
    const uint8_t *halves = (const uint8_t *)&cache->next_address;
    if (cache->state.rcx_register != RCX)
        move_rcx(cache, RCX);
    emit_advance(cache);
    emit_loan(cache, NO_LOAN);
    emit_store_32(cache, VARIABLE(&cache->exit), offset << EXIT_REASON_BITS | reason);
    emit_store_32(cache, VARIABLE(halves), cache->state.address);
    emit_store_32(cache, VARIABLE(halves + 4), cache->state.address >> 32);
    emit_jump(cache, cache->switch_offset);
}

/* Leaves in rcx the top byte of cursor - limit + bias, which goes up by 1 at the limit. */
static void emit_comparison(struct code_cache *cache, uint32_t bias)
{
    struct loan loan = cache->state.loan;
    move_rcx(cache, loan.scratch);
    emit_memory(cache, LEA_32, RCX, AT(loan.cursor, (int32_t)(bias - code_cache_limit(cache))));
    EMIT(cache, 0x0f, 0xc9, 0x0f, 0xb6, 0xc9); /* bswap ecx; movzx ecx, cl */
}

/* Emits an exit for code that has moved rcx to the scratch register, and returns its offset. */
static uint32_t emit_exit_from_test(struct code_cache *cache, const struct block_slot *block,
                                    enum exit_reason reason, uint32_t offset)
{
    uint32_t start = cache->length;
    emit_new_state(cache, block->address, block->loan);
    cache->state.rcx_register = block->loan.scratch;
    emit_mark(cache);
    emit_exit(cache, reason, offset);
    return start;
}

void emit_head(struct code_cache *cache, struct block_slot *block)
{
    uint32_t full = emit_exit_from_test(cache, block, EXIT_OBSERVE, 0);
    block->head = cache->length;
    emit_new_state(cache, block->address, block->loan);
    emit_comparison(cache, 0);
    EMIT(cache, 0xe3, full - (cache->length + 2)); /* jrcxz */
    move_rcx(cache, RCX);
    block->body = cache->length;
    cache->state.unchecked = block->unchecked;
}

void emit_string_head(struct code_cache *cache, struct block_slot *block, unsigned element_bytes,
                      unsigned streams, uint32_t copy)
{
    uint32_t too_long = emit_exit_from_test(cache, block, EXIT_REPEAT, copy);
    emit_head(cache, block);
    move_rcx(cache, block->loan.scratch);
    EMIT(cache, 0x66, 0xb9, 0, 0, 0xe3, 5); /* mov cx, 0; jrcxz over the jump */
    emit_jump(cache, too_long);
    /* A shift would change the flags, so the division is a load that leaves out the low byte. */
    emit_memory(cache, LEA, RCX,
                INDEXED(NO_REGISTER, block->loan.scratch, element_bytes, STRING_PIECE - 1));
    emit_memory(cache, LEA, RCX, INDEXED(NO_REGISTER, RCX, 256 / STRING_PIECE, 0));
    emit_memory(cache, STORE, RCX, VARIABLE(cache->string_pieces));
    emit_memory(cache, LOAD_32, RCX, VARIABLE(cache->string_pieces + 1));
    for (unsigned i = 0; i < streams; i++)
        emit_memory(cache, LEA, block->loan.cursor,
                    INDEXED(block->loan.cursor, RCX, sizeof(uint64_t), 0));
    move_rcx(cache, RCX);
}

struct side_exit emit_check(struct code_cache *cache)
{
    emit_advance(cache);
    emit_comparison(cache, 1 << 24);
    EMIT(cache, 0xe3, 5, 0xe9); /* jrcxz over a jump */
    struct side_exit full = {EXIT_OBSERVE, emit_forward(cache), cache->state};
    move_rcx(cache, RCX);
    cache->state.unchecked = 0;
    return full;
}

/* A cycle of blocks that makes an access exceeds what one of them allows for, and so is checked. */
uint32_t passage_from(struct code_cache *cache, struct mark state, const struct block_slot *block)
{
    uint32_t target =
        state.unchecked + state.records <= block->unchecked ? block->body : block->head;
    if (state.records == 0 && state.loan.cursor == block->loan.cursor &&
        state.loan.scratch == block->loan.scratch)
        return target;
    uint32_t offset = cache->length;
    emit_new_state(cache, block->address, state.loan);
    cache->state.records = state.records;
    emit_mark(cache);
    emit_advance(cache);
    emit_loan(cache, block->loan);
    emit_jump(cache, target);
    return offset;
}

uint32_t passage_from_dispatcher(struct code_cache *cache, struct block_slot *block)
{
    if (!block->clean_entry)
        block->clean_entry =
            passage_from(cache, (struct mark){.loan = NO_LOAN, .unchecked = UINT16_MAX}, block);
    return block->clean_entry;
}

static void emit_indirect_state(struct code_cache *cache)
{
    emit_new_state(cache, 0, USUAL_LOAN);
    cache->state.spilled |= 1 << RCX;
    emit_mark(cache);
}

void emit_indirect_jump(struct code_cache *cache, enum exit_reason reason)
{
    enum general_register base = USUAL_LOAN.scratch;
    emit_new_state(cache, 0, USUAL_LOAN);
    emit_spill(cache, 1 << RCX);
    if (cache->mode == ENGINE_COUNT) {
        emit_memory(cache, LOAD, base, VARIABLE(&cache->indirect_branches));
        emit_memory(cache, LEA, base, AT(base, 1));
        emit_memory(cache, STORE, base, VARIABLE(&cache->indirect_branches));
    }
    emit_store_32(cache, VARIABLE(&cache->exit), reason);
    emit_memory(cache, LOAD, RCX, VARIABLE(&cache->next_address));
    EMIT(cache, 0x0f, 0xb7, 0xc9); /* movzx ecx, cx */
    emit_memory(cache, LEA, base, VARIABLE(cache->code));
    int32_t table = (const uint8_t *)cache->indirect - cache->code;
    emit_memory(cache, LOAD_32, RCX, INDEXED(base, RCX, sizeof(uint32_t), table));
    emit_memory(cache, LEA, RCX, INDEXED(base, RCX, 1, 0));
    EMIT(cache, 0xff, 0xe1); /* jmp rcx */
}

/* Blocks that share a slot form a chain. */
void passage_from_table(struct code_cache *cache, struct block_slot *block)
{
    if (block->is_in_table)
        return;
    _Atomic uint32_t *slot = &cache->indirect[block->address % INDIRECT_SLOTS];
    uint32_t next = *slot, entry = cache->length;
    emit_indirect_state(cache);
    emit_memory(cache, LOAD, RCX, VARIABLE(&cache->next_address));
    emit_constant(cache, USUAL_LOAN.scratch, -block->address);
    emit_memory(cache, LEA, RCX, INDEXED(USUAL_LOAN.scratch, RCX, 1, 0));
    EMIT(cache, 0xe3, 5); /* jrcxz over the next jump */
    emit_jump(cache, next);
    emit_loan(cache, block->loan);
    emit_jump(cache, block->body);
    /* A table that another thread has just emptied must not lead to the old chain. */
    block->is_in_table = atomic_compare_exchange_strong(slot, &next, entry);
}

static void shift_stack(struct code_cache *cache, uint8_t bytes)
{
    cache->state.stack_shift += bytes;
    emit_mark(cache);
}

void passages_reset(struct code_cache *cache)
{
    code_cache_empty(cache);
    /* An empty slot of the indirect table leads to offset 0. */
    emit_indirect_state(cache);
    emit_loan(cache, NO_LOAN);
    cache->switch_offset = cache->length;
    emit_memory(cache, LEA, RSP, AT(RSP, -RED_ZONE));
    shift_stack(cache, RED_ZONE);
    emit_push(cache, &cache->next_address);
    shift_stack(cache, 8);
    emit_push(cache, &cache->engine);
    shift_stack(cache, 8);
    emit_jump_through(cache, &cache->engine_switch);
}
