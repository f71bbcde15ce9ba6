/* Copies a block of the program into the code cache, with its branches redirected. */
#include "access/engine/translate.h"

#include <string.h>

enum {
    /* rcx is needed for jrcxz, the only branch that reads no flag. */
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

/* Chooses the block's instructions, and returns the registers that they leave free. */
static unsigned decode_block(struct block *block)
{
    unsigned free_registers = BORROWABLE;
    block->continuation = block->start;
    for (block->count = 0; block->count < MAX_BLOCK_INSTRUCTIONS;) {
        struct instruction *instruction = &block->instructions[block->count];
        instruction_decode(instruction, block->continuation, block->permit.end);
        if (needs_dispatcher(block, instruction->flow) ||
            __builtin_popcount(free_registers & ~instruction->registers) < 2)
            break;
        free_registers &= ~instruction->registers;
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
    return free_registers;
}

static void advance_cursor(struct block *block)
{
    struct code_cache *cache = block->cache;
    if (cache->state.records == 0)
        return;
    emit_memory(cache, LEA, block->cursor,
                AT(block->cursor, cache->state.records * sizeof(uint64_t)));
    cache->state.records = 0;
    emit_mark(cache);
}

static void return_registers(struct block *block)
{
    struct code_cache *cache = block->cache;
    advance_cursor(block);
    emit_memory(cache, STORE, block->cursor, VARIABLE(&cache->cursor));
    cache->state.cursor_register = NO_REGISTER;
    emit_mark(cache);
    emit_restore(cache, block->borrowed);
}

static void move_rcx(struct code_cache *cache, enum general_register to)
{
    emit_move(cache, to, cache->state.rcx_register);
    cache->state.rcx_register = to;
    emit_mark(cache);
}

/* Borrows the two registers and leaves if the batch is full. Returns the offset of the entry, and
 * in `head` that of the check, to which a loop returns. */
static uint32_t emit_prologue(struct block *block, uint32_t *head)
{
    struct code_cache *cache = block->cache;
    uint32_t full = cache->length;
    cache->state = (struct mark){.address = block->start,
                                 .spilled = block->borrowed,
                                 .cursor_register = block->cursor,
                                 .rcx_register = block->scratch};
    emit_mark(cache);
    move_rcx(cache, RCX);
    return_registers(block);
    emit_exit(cache, EXIT_OBSERVE, block->start);

    uint32_t entry = cache->length;
    emit_spill(cache, block->borrowed);
    emit_memory(cache, LOAD, block->cursor, VARIABLE(&cache->cursor));
    cache->state.cursor_register = block->cursor;
    emit_mark(cache);

    /* The top byte of cursor - limit turns from 255 to 0 when the limit is reached. */
    *head = cache->length;
    move_rcx(cache, block->scratch);
    emit_memory(cache, LEA_32, RCX, AT(block->cursor, (int32_t)-code_cache_limit(cache)));
    EMIT(cache, 0x0f, 0xc9, 0x0f, 0xb6, 0xc9);     /* bswap ecx; movzx ecx, cl */
    EMIT(cache, 0xe3, full - (cache->length + 2)); /* jrcxz */
    move_rcx(cache, RCX);
    return entry;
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

/* An operand relative to the instruction pointer becomes relative to a register that holds the
 * original pointer. Only the ModRM byte changes. */
static void emit_with_base_register(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    unsigned usable = (0xff & ~(1U << RSP)) << register_bank(&instruction->decoded);
    bool scratch_serves = usable >> block->scratch & 1;
    enum general_register base =
        scratch_serves
            ? block->scratch
            : (unsigned)__builtin_ctz(usable & ~instruction->registers & ~block->borrowed);
    if (!scratch_serves)
        emit_spill(cache, 1 << base);
    emit_constant(cache, base, instruction->next);
    uint8_t *modrm = cache->code + cache->length + instruction->decoded.raw.modrm.offset;
    emit_bytes(cache, (const void *)instruction->address, instruction->decoded.length);
    *modrm = 0x80 | (*modrm & 0x38) | (base & 7);
}

static void add_side_exit(struct block *block, uintptr_t address)
{
    struct side_exit *side_exit = &block->side_exits[block->side_exit_count++];
    side_exit->forward = emit_forward(block->cache);
    side_exit->state = block->cache->state;
    side_exit->state.address = address;
}

static void emit_counted_branch(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    emit_bytes(cache, (const void *)instruction->address, instruction->decoded.length - 1);
    EMIT(cache, 2);
    cache->state.address = instruction->next;
    emit_mark(cache);
    EMIT(cache, 0xeb, 5); /* jumps over the next jump */
    cache->state.address = instruction->target;
    emit_mark(cache);
    EMIT(cache, 0xe9);
    add_side_exit(block, instruction->target);
}

/* Emits an instruction after which the block goes on. */
static void emit_instruction(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    bool loops = closes_loop(block, instruction);
    unsigned records = emit_records(block, instruction);
    if (instruction->flow == FLOW_CONDITIONAL) {
        /* The lowest bit of a condition negates it. */
        EMIT(cache, 0x0f, 0x80 | ((instruction->decoded.opcode & 0xf) ^ loops));
        add_side_exit(block, loops ? instruction->next : instruction->target);
    } else if (instruction->flow == FLOW_COUNTED) {
        emit_counted_branch(block, instruction);
    } else if (instruction->relative_data) {
        emit_with_base_register(block, instruction);
    } else if (!loops) {
        emit_bytes(cache, (const void *)instruction->address, instruction->decoded.length);
    }
    cache->state.address = loops ? block->start : instruction->next;
    cache->state.records += records;
    emit_mark(cache);
    emit_restore(cache, cache->state.spilled & ~block->borrowed);
}

static void emit_indirect_target(struct code_cache *cache, const struct instruction *instruction)
{
    const ZydisDecodedOperand *operand = &instruction->operands[0];
    emit_spill(cache, 1 << RAX | 1 << RCX);
    if (instruction->flow == FLOW_RETURN) {
        emit_memory(cache, LOAD, RAX, AT(RSP, 0));
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_move(cache, RAX, general_register(operand->reg.value));
    } else {
        emit_operand_address(cache, RAX, instruction, operand);
        emit_memory(cache, LOAD, RAX, AT(RAX, 0));
    }
    emit_memory(cache, STORE, RAX, VARIABLE(&cache->next_address));
}

/* Emits a jump, call or return. One instruction moves the stack pointer, so a signal finds the
 * branch either not begun or done. A call pushes the original return address. */
static void emit_last_branch(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    unsigned records = emit_records(block, instruction);
    cache->state.records += records;
    return_registers(block);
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
        emit_exit(cache, EXIT_BRANCH, instruction->target);
    else
        emit_indirect_jump(cache, instruction->flow == FLOW_RETURN ? EXIT_RETURN : EXIT_INDIRECT);
    if (return_address) {
        emit_arrival(cache, return_address);
        emit_bytes(cache, &instruction->next, sizeof instruction->next);
    }
}

static void emit_body(struct block *block, uint32_t head)
{
    for (unsigned i = 0; i < block->count; i++) {
        const struct instruction *instruction = &block->instructions[i];
        if (ends_block(instruction->flow) && !closes_loop(block, instruction)) {
            emit_last_branch(block, instruction);
            return;
        }
        emit_instruction(block, instruction);
    }
    if (block->continuation == block->start) {
        advance_cursor(block);
        emit_jump(block->cache, head);
    } else {
        return_registers(block);
        emit_exit(block->cache, EXIT_BRANCH, block->continuation);
    }
}

static uint32_t emit_dispatched(struct code_cache *cache, const struct instruction *instruction)
{
    uint32_t entry = cache->length;
    if (instruction->flow == FLOW_REPEAT) {
        emit_exit(cache, EXIT_REPEAT, instruction->address);
        emit_bytes(cache, (const void *)instruction->address, instruction->decoded.length);
        emit_exit(cache, EXIT_BRANCH, instruction->next);
    } else {
        bool is_plain_call =
            instruction->flow == FLOW_SYSTEM_CALL && instruction->decoded.length == 2;
        emit_exit(cache, is_plain_call ? EXIT_SYSTEM_CALL : EXIT_NATIVE, instruction->address);
    }
    return entry;
}

uint32_t translate_block(struct block *block)
{
    struct code_cache *cache = block->cache;
    unsigned free_registers = decode_block(block);
    if (block->count == 0)
        return emit_dispatched(cache, &block->instructions[0]);
    block->scratch = __builtin_ctz(free_registers);
    block->cursor = 31 - __builtin_clz(free_registers);
    block->borrowed = 1 << block->scratch | 1 << block->cursor;
    block->side_exit_count = 0;
    uint32_t head;
    uint32_t entry = emit_prologue(block, &head);
    emit_body(block, head);
    for (unsigned i = 0; i < block->side_exit_count; i++) {
        emit_arrival(cache, block->side_exits[i].forward);
        cache->state = block->side_exits[i].state;
        emit_mark(cache);
        return_registers(block);
        emit_exit(cache, EXIT_BRANCH, cache->state.address);
    }
    return entry;
}
