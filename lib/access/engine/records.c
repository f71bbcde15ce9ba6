/* Emits the code that appends an instruction's addresses to the batch of records. */
#include "access/engine/translate.h"

enum {
    SITE_OFFSET = 6, /* within a record */
};

void emit_operand_address(struct code_cache *cache, enum general_register to,
                          const struct instruction *instruction, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    enum general_register base = general_register(memory->base);
    enum general_register index = general_register(memory->index);
    int64_t displacement = memory->disp.value;
    bool is_local = memory->segment == ZYDIS_REGISTER_FS;
    if (is_local)
        displacement += (int64_t)cache->thread_pointer;
    if (memory->base == ZYDIS_REGISTER_RIP)
        displacement += (int64_t)instruction->next;
    /* Zydis describes a push by the stack pointer after it. */
    if (base == RSP && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
        (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        displacement -= operand->size / 8;

    if (!is_local && (base != NO_REGISTER || index != NO_REGISTER)) {
        emit_memory(cache, LEA, to, INDEXED(base, index, memory->scale, displacement));
        return;
    }
    emit_constant(cache, to, displacement);
    if (base != NO_REGISTER)
        emit_memory(cache, LEA, to, INDEXED(base, to, 1, 0));
    if (index != NO_REGISTER)
        emit_memory(cache, LEA, to, INDEXED(to, index, memory->scale, 0));
}

static ZydisEncoderOperand in_register(ZydisRegister name)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

static ZydisEncoderOperand in_variable(const void *variable, unsigned bytes)
{
    return (ZydisEncoderOperand){
        .type = ZYDIS_OPERAND_TYPE_MEMORY,
        .mem = {.base = ZYDIS_REGISTER_RIP, .displacement = (intptr_t)variable, .size = bytes},
    };
}

static void emit_encoded(struct code_cache *cache, ZydisEncoderRequest request)
{
    request.machine_mode = ZYDIS_MACHINE_MODE_LONG_64;
    while (request.operands[request.operand_count].type != ZYDIS_OPERAND_TYPE_UNUSED)
        request.operand_count++;
    uint8_t *place = cache->code + cache->length;
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_SUCCESS(
            ZydisEncoderEncodeInstructionAbsolute(&request, place, &length, (uintptr_t)place)))
        cache->length += length;
}

#define ENCODE(cache, name, ...) \
    emit_encoded(cache, (ZydisEncoderRequest){.mnemonic = (name), .operands = {__VA_ARGS__}})

/* The shape of a gather or scatter. */
struct lanes {
    const ZydisDecodedOperandMem *memory;
    unsigned count;
    unsigned index_bytes;
    unsigned vector_bytes; /* of the indices */
};

static struct lanes lanes_of(const struct instruction *instruction,
                             const ZydisDecodedOperand *operand)
{
    /* In every such opcode, the lowest bit chooses 64-bit indices. */
    unsigned index_bytes = instruction->decoded.opcode & 1 ? 8 : 4;
    unsigned element_bytes = operand->size / 8;
    unsigned widest = index_bytes > element_bytes ? index_bytes : element_bytes;
    return (struct lanes){
        .memory = &operand->mem,
        .count = instruction->decoded.avx.vector_length / 8 / widest,
        .index_bytes = index_bytes,
        .vector_bytes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->mem.index) / 8,
    };
}

/* Leaves lane_site in the scratch register if the lane is active, else NO_SITE. */
static void emit_lane_site(struct code_cache *cache, const struct instruction *instruction,
                           unsigned lane)
{
    struct loan loan = cache->state.loan;
    ZydisEncoderOperand scratch = in_register(ZYDIS_REGISTER_EAX + loan.scratch);
    if (instruction->decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        ENCODE(cache, ZYDIS_MNEMONIC_KMOVW, scratch,
               in_register(instruction->decoded.avx.mask.reg));
    else
        ENCODE(cache,
               instruction->operands[1].size == 64 ? ZYDIS_MNEMONIC_VMOVMSKPD
                                                   : ZYDIS_MNEMONIC_VMOVMSKPS,
               scratch, in_register(instruction->operands[2].reg.value));
    ENCODE(cache, ZYDIS_MNEMONIC_PEXT, scratch, scratch, in_variable(&cache->lane_bits[lane], 4));
    emit_memory(cache, LEA_32, loan.scratch, AT(loan.scratch, -1));
    ENCODE(cache, ZYDIS_MNEMONIC_NOT, scratch);
    ENCODE(cache, ZYDIS_MNEMONIC_PDEP, scratch, scratch, in_variable(&cache->lane_site, 4));
}

static void emit_lane_records(struct code_cache *cache, const struct instruction *instruction,
                              struct lanes lanes, uint16_t site, int32_t place)
{
    struct loan loan = cache->state.loan;
    const ZydisDecodedOperandMem *memory = lanes.memory;
    bool needs_evex = lanes.vector_bytes == 64 || ZydisRegisterGetId(memory->index) >= 16;
    ZydisEncoderOperand indices = in_variable(cache->lane_indices, lanes.vector_bytes);
    if (needs_evex)
        ENCODE(cache, ZYDIS_MNEMONIC_VMOVDQU32, indices, in_register(ZYDIS_REGISTER_K0),
               in_register(memory->index));
    else
        ENCODE(cache, ZYDIS_MNEMONIC_VMOVDQU, indices, in_register(memory->index));
    emit_store_32(cache, VARIABLE(&cache->lane_site), site);
    for (unsigned lane = 0; lane < lanes.count; lane++, place += sizeof(uint64_t)) {
        emit_memory(cache, lanes.index_bytes == 8 ? LOAD : LOAD_SIGNED_32, loan.scratch,
                    VARIABLE(cache->lane_indices + lane * lanes.index_bytes));
        emit_memory(cache, LEA, loan.scratch,
                    INDEXED(general_register(memory->base), loan.scratch, memory->scale,
                            memory->disp.value));
        emit_memory(cache, STORE, loan.scratch, AT(loan.cursor, place));
        emit_lane_site(cache, instruction, lane);
        EMIT(cache, 0x66); /* narrows the store to 16 bits */
        emit_memory(cache, STORE_32, loan.scratch, AT(loan.cursor, place + SITE_OFFSET));
    }
}

unsigned emit_records(struct block *block, const struct instruction *instruction)
{
    struct code_cache *cache = block->cache;
    struct loan loan = cache->state.loan;
    unsigned count = 0;
    for (unsigned i = 0; i < instruction->decoded.operand_count && !block->permit.silent; i++) {
        struct operand_site site;
        if (!instruction_site(instruction, i, &site))
            continue;
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        bool has_lanes = operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
        int32_t place = (cache->state.records + count) * sizeof(uint64_t);
        count += has_lanes ? lanes_of(instruction, operand).count : 1;
        if (cache->mode == ENGINE_COUNT)
            continue;
        uint16_t number = block->client->site(block->client, &site);
        if (has_lanes) {
            emit_lane_records(cache, instruction, lanes_of(instruction, operand), number, place);
        } else {
            emit_operand_address(cache, loan.scratch, instruction, operand);
            emit_memory(cache, STORE, loan.scratch, AT(loan.cursor, place));
            emit_store_16(cache, AT(loan.cursor, place + SITE_OFFSET), number);
        }
    }
    return count;
}
