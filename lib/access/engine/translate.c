/* Copies a block of the program into the code cache, with its branches redirected. */
#include "access/engine/translate.h"

#include <string.h>

enum {
    /* A block allows for this many more unchecked records than its first caller brings. */
    UNCHECKED_MARGIN = 16,
    MAX_UNCHECKED = 256,
    BORROWABLE = 0xffff & ~(1 << RSP | 1 << RCX),
    MAX_UNROLLED_INSTRUCTIONS = 40,
};

static bool ends_block(enum flow flow)
{
    return flow == FLOW_JUMP || flow == FLOW_CALL || flow == FLOW_RETURN;
}

/* Such an instruction is a block of its own. */
static bool needs_dispatcher(const struct block *block, enum flow flow)
{
    return flow == FLOW_NATIVE || flow == FLOW_SYSTEM_CALL ||
           (flow == FLOW_REPEAT && !block->permit.silent);
}

static bool closes_loop(const struct block *block, const struct instruction *instruction)
{
    return instruction->target == block->start &&
           (instruction->flow == FLOW_CONDITIONAL || instruction->flow == FLOW_JUMP);
}

/* A short loop is repeated, so that it seldom has to check whether the batch is full. */
static void unroll(struct block *block)
{
    unsigned body = block->count;
    for (; block->count + body <= MAX_UNROLLED_INSTRUCTIONS; block->count += body)
        memcpy(&block->instructions[block->count], block->instructions,
               body * sizeof *block->instructions);
}

static void decode_block(struct block *block)
{
    block->continuation = block->start;
    for (block->count = 0; block->count < MAX_BLOCK_INSTRUCTIONS;) {
        struct instruction *instruction = &block->instructions[block->count];
        instruction_decode(instruction, block->continuation, block->permit.end);
        if (needs_dispatcher(block, instruction->flow))
            break;
        block->count++;
        if (instruction->flow == FLOW_CONDITIONAL && instruction->target <= instruction->address &&
            !block->permit.silent)
            block->client->loop(block->client, instruction->target, instruction->address);
        if (closes_loop(block, instruction)) {
            block->continuation = block->start;
            unroll(block);
            break;
        }
        block->continuation = instruction->next;
        if (ends_block(instruction->flow))
            break;
    }
}

/* The first of the eight registers that the instruction's prefix lets its ModRM byte name. */
static unsigned register_bank(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        return decoded->raw.vex.size == 3 && !decoded->raw.vex.B ? R8 : RAX;
    case ZYDIS_INSTRUCTION_ENCODING_XOP:
        return decoded->raw.xop.B ? RAX : R8;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        return decoded->raw.evex.B ? RAX : R8;
    default:
        return decoded->raw.rex.B ? R8 : RAX;
    }
}

/* An operand relative to the instruction pointer becomes relative to the scratch register. Only
 * the ModRM byte changes, which limits the choice of that register. */
static unsigned possible_scratch(const struct instruction *instruction)
{
    return instruction->relative_data && instruction->flow == FLOW_PLAIN
               ? (0xff & ~(1U << RSP)) << register_bank(&instruction->decoded)
               : BORROWABLE;
}

/* Of the candidates, one that the block leaves alone for longest from instruction `first` on.
 * `held` wins a tie, and after it those that compilers use last. */
static uint8_t idlest(const struct block *block, unsigned first, unsigned candidates, unsigned held)
{
    static const uint8_t preference[] = {R11, R10, R15, R14, R13, R12, R9,
                                         R8,  RBP, RBX, RDI, RSI, RDX};
    bool loops = block->continuation == block->start;
    for (unsigned i = first; i < block->count + (loops ? first : 0); i++) {
        unsigned rest = candidates & ~block->instructions[i % block->count].registers;
        if (!rest)
            break;
        candidates = rest;
    }
    if (candidates >> held & 1)
        return held;
    for (size_t i = 0; i < sizeof preference; i++)
        if (candidates >> preference[i] & 1)
            return preference[i];
    return RAX;
}

static struct loan entry_loan(const struct block *block, struct loan before)
{
    unsigned possible = BORROWABLE;
    for (unsigned i = 0; i < block->count && possible == BORROWABLE; i++)
        possible &= possible_scratch(&block->instructions[i]);
    uint8_t cursor = idlest(block, 0, BORROWABLE, before.cursor);
    return (struct loan){cursor, idlest(block, 0, possible & ~(1U << cursor), before.scratch)};
}

/* Returns the registers that an instruction needs, and borrows others. */
static void make_way(struct block *block, unsigned index)
{
    const struct instruction *instruction = &block->instructions[index];
    struct loan loan = block->cache->state.loan;
    unsigned free = BORROWABLE & ~instruction->registers;
    if (!(free >> loan.cursor & 1))
        loan.cursor = idlest(block, index, free & ~(1U << loan.scratch), NO_REGISTER);
    free &= possible_scratch(instruction) & ~(1U << loan.cursor);
    if (!(free >> loan.scratch & 1))
        loan.scratch = idlest(block, index, free, NO_REGISTER);
    emit_loan(block->cache, loan);
}

static void emit_with_base_register(struct code_cache *cache, const struct instruction *instruction)
{
    enum general_register base = cache->state.loan.scratch;
    emit_constant(cache, base, instruction->next);
    uint8_t *modrm = cache->code + cache->length + instruction->decoded.raw.modrm.offset;
    emit_bytes(cache, (const void *)instruction->address, instruction->decoded.length);
    *modrm = 0x80 | (*modrm & 0x38) | (base & 7);
}

/* Ends a branch instruction. */
static void add_side_exit(struct block *block, uintptr_t address)
{
    struct side_exit *side_exit = &block->side_exits[block->side_exit_count++];
    *side_exit = (struct side_exit){EXIT_BRANCH, emit_forward(block->cache), block->cache->state};
    side_exit->state.address = address;
}

static void emit_jump_out(struct block *block, uintptr_t address)
{
    block->cache->state.address = address;
    emit_mark(block->cache);
    EMIT(block->cache, 0xe9);
    add_side_exit(block, address);
}

static void emit_counted_branch(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    emit_bytes(cache, (const void *)instruction->address, instruction->decoded.length - 1);
    EMIT(cache, 2);
    cache->state.address = instruction->next;
    emit_mark(cache);
    EMIT(cache, 0xeb, 5); /* jumps over the next jump */
    emit_jump_out(block, instruction->target);
}

/* Emits an instruction after which the block goes on. */
static void emit_instruction(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    bool loops = closes_loop(block, instruction);
    unsigned records = emit_records(block, instruction);
    if (instruction->flow == FLOW_CONDITIONAL) {
        /* A branch that is seldom taken leaves the cursor to its passage. */
        if (instruction->target <= instruction->address && !loops)
            emit_advance(cache);
        /* The lowest bit of a condition negates it. */
        EMIT(cache, 0x0f, 0x80 | ((instruction->decoded.opcode & 0xf) ^ loops));
        add_side_exit(block, loops ? instruction->next : instruction->target);
    } else if (instruction->flow == FLOW_COUNTED) {
        emit_counted_branch(block, instruction);
    } else if (instruction->relative_data) {
        emit_with_base_register(cache, instruction);
    } else if (!loops) {
        emit_bytes(cache, (const void *)instruction->address, instruction->decoded.length);
    }
    cache->state.address = loops ? block->start : instruction->next;
    cache->state.records += records;
    emit_mark(cache);
}

static void emit_indirect_target(struct code_cache *cache, const struct instruction *instruction)
{
    const ZydisDecodedOperand *operand = &instruction->operands[0];
    enum general_register target = cache->state.loan.scratch;
    if (instruction->flow == FLOW_RETURN) {
        emit_memory(cache, LOAD, target, AT(RSP, 0));
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        target = general_register(operand->reg.value);
    } else {
        emit_operand_address(cache, target, instruction, operand);
        emit_memory(cache, LOAD, target, AT(target, 0));
    }
    emit_memory(cache, STORE, target, VARIABLE(&cache->next_address));
    emit_loan(cache, USUAL_LOAN);
}

/* Emits a jump, call or return. One instruction moves the stack pointer, so a signal finds the
 * branch either not begun or done. A call pushes the original return address. */
static void emit_last_branch(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    /* So a batch ends in the function that has filled it, whatever the order of translation. */
    if (instruction->flow == FLOW_CALL || !instruction->target)
        block->side_exits[block->side_exit_count++] = emit_check(cache);
    unsigned records = emit_records(block, instruction);
    cache->state.records += records;
    emit_advance(cache);
    if (!instruction->target)
        emit_indirect_target(cache, instruction);
    uint32_t return_address = 0;
    if (instruction->flow == FLOW_CALL) {
        EMIT(cache, 0xff, 0x35); /* push qword [rip + distance] */
        return_address = emit_forward(cache);
    } else if (instruction->flow == FLOW_RETURN) {
        uint16_t arguments = instruction->decoded.raw.imm[0].value.u;
        emit_memory(cache, LEA, RSP, AT(RSP, sizeof(uint64_t) + arguments));
    }
    if (instruction->target)
        emit_jump_out(block, instruction->target);
    else
        emit_indirect_jump(cache, instruction->flow == FLOW_RETURN ? EXIT_RETURN : EXIT_INDIRECT);
    if (return_address) {
        code_cache_aim(cache, return_address, cache->length);
        emit_bytes(cache, &instruction->next, sizeof instruction->next);
    }
}

static void emit_body(struct block *block, const struct block_slot *slot)
{
    for (unsigned i = 0; i < block->count; i++) {
        const struct instruction *instruction = &block->instructions[i];
        make_way(block, i);
        if (ends_block(instruction->flow) && !closes_loop(block, instruction)) {
            emit_last_branch(block, instruction);
            return;
        }
        emit_instruction(block, instruction);
    }
    emit_advance(block->cache);
    if (block->continuation == block->start) {
        emit_loan(block->cache, slot->loan);
        emit_jump(block->cache, slot->head);
    } else {
        emit_jump_out(block, block->continuation);
    }
}

static void emit_string_copy(struct block *block, const struct instruction *instruction)
{
    emit_bytes(block->cache, (const void *)instruction->address, instruction->decoded.length);
    block->cache->state.unchecked = UINT16_MAX;
    emit_jump_out(block, instruction->next);
}

static void emit_counted_string(struct block *block, struct block_slot *slot, uint32_t copy)
{
    const struct instruction *instruction = &block->instructions[0];
    unsigned streams = 0;
    for (unsigned i = 0; i < instruction->decoded.operand_count; i++)
        streams += instruction_site(instruction, i, &(struct operand_site){0});
    slot->loan = USUAL_LOAN;
    emit_string_head(block->cache, slot, instruction->operands[0].size / 8, streams, copy);
    emit_string_copy(block, instruction);
}

/* Emits the block of an instruction that may need the dispatcher. */
static void emit_dispatched(struct block *block, struct block_slot *slot)
{
    const struct instruction *instruction = &block->instructions[0];
    struct code_cache *cache = block->cache;
    uint32_t copy = cache->length;
    if (instruction->flow == FLOW_REPEAT) {
        emit_new_state(cache, instruction->address, NO_LOAN);
        emit_string_copy(block, instruction);
        if (cache->mode == ENGINE_COUNT) {
            emit_counted_string(block, slot, copy);
            return;
        }
    }
    slot->head = slot->body = cache->length;
    bool is_plain_call = instruction->flow == FLOW_SYSTEM_CALL && instruction->decoded.length == 2;
    emit_new_state(cache, instruction->address, NO_LOAN);
    if (instruction->flow == FLOW_REPEAT)
        emit_exit(cache, EXIT_REPEAT, copy);
    else
        emit_exit(cache, is_plain_call ? EXIT_SYSTEM_CALL : EXIT_NATIVE, 0);
}

struct block_slot translate_block(struct block *block, struct mark from)
{
    struct code_cache *cache = block->cache;
    struct block_slot slot = {.address = block->start, .loan = NO_LOAN};
    block->side_exit_count = 0;
    decode_block(block);
    if (block->count == 0) {
        emit_dispatched(block, &slot);
    } else {
        unsigned unchecked = from.unchecked + from.records;
        slot.loan = entry_loan(block, from.loan);
        slot.unchecked = (unchecked < MAX_UNCHECKED ? unchecked : 0) + UNCHECKED_MARGIN;
        emit_head(cache, &slot);
        emit_body(block, &slot);
    }
    for (unsigned i = 0; i < block->side_exit_count; i++) {
        const struct side_exit *side_exit = &block->side_exits[i];
        code_cache_aim(cache, side_exit->forward, cache->length);
        cache->state = side_exit->state;
        emit_mark(cache);
        emit_exit(cache, side_exit->reason, side_exit->forward);
    }
    return slot;
}
