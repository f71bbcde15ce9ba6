/* Sorts instructions into those that the translator copies, rewrites, or leaves to run natively. */
#include "access/engine/instruction.h"

static const enum flow category_flows[ZYDIS_CATEGORY_MAX_VALUE + 1] = {
    [ZYDIS_CATEGORY_COND_BR] = FLOW_CONDITIONAL, [ZYDIS_CATEGORY_UNCOND_BR] = FLOW_JUMP,
    [ZYDIS_CATEGORY_CALL] = FLOW_CALL,           [ZYDIS_CATEGORY_RET] = FLOW_RETURN,
    [ZYDIS_CATEGORY_INTERRUPT] = FLOW_NATIVE,    [ZYDIS_CATEGORY_IO] = FLOW_NATIVE,
    [ZYDIS_CATEGORY_IOSTRINGOP] = FLOW_NATIVE,   [ZYDIS_CATEGORY_PADLOCK] = FLOW_NATIVE,
    [ZYDIS_CATEGORY_RDWRFSGS] = FLOW_NATIVE,     [ZYDIS_CATEGORY_SEGOP] = FLOW_NATIVE,
    [ZYDIS_CATEGORY_SGX] = FLOW_NATIVE,          [ZYDIS_CATEGORY_SYSCALL] = FLOW_NATIVE,
    [ZYDIS_CATEGORY_SYSRET] = FLOW_NATIVE,       [ZYDIS_CATEGORY_UINTR] = FLOW_NATIVE,
    [ZYDIS_CATEGORY_VTX] = FLOW_NATIVE,
};

/* These take precedence over the category. A new protection key could hide the code cache. */
static const enum flow mnemonic_flows[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    [ZYDIS_MNEMONIC_SYSCALL] = FLOW_SYSTEM_CALL, [ZYDIS_MNEMONIC_JRCXZ] = FLOW_COUNTED,
    [ZYDIS_MNEMONIC_JECXZ] = FLOW_COUNTED,       [ZYDIS_MNEMONIC_LOOP] = FLOW_COUNTED,
    [ZYDIS_MNEMONIC_LOOPE] = FLOW_COUNTED,       [ZYDIS_MNEMONIC_LOOPNE] = FLOW_COUNTED,
    [ZYDIS_MNEMONIC_ENTER] = FLOW_NATIVE,        [ZYDIS_MNEMONIC_IRET] = FLOW_NATIVE,
    [ZYDIS_MNEMONIC_IRETD] = FLOW_NATIVE,        [ZYDIS_MNEMONIC_IRETQ] = FLOW_NATIVE,
    [ZYDIS_MNEMONIC_POPF] = FLOW_NATIVE,         [ZYDIS_MNEMONIC_POPFQ] = FLOW_NATIVE,
    [ZYDIS_MNEMONIC_UD0] = FLOW_NATIVE,          [ZYDIS_MNEMONIC_UD1] = FLOW_NATIVE,
    [ZYDIS_MNEMONIC_UD2] = FLOW_NATIVE,          [ZYDIS_MNEMONIC_WRPKRU] = FLOW_NATIVE,
    [ZYDIS_MNEMONIC_XABORT] = FLOW_NATIVE,       [ZYDIS_MNEMONIC_XBEGIN] = FLOW_NATIVE,
    [ZYDIS_MNEMONIC_XEND] = FLOW_NATIVE,         [ZYDIS_MNEMONIC_XLAT] = FLOW_NATIVE,
};

static const bool bypasses_cache[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    [ZYDIS_MNEMONIC_MOVNTI] = true,   [ZYDIS_MNEMONIC_MOVNTQ] = true,
    [ZYDIS_MNEMONIC_MOVNTDQ] = true,  [ZYDIS_MNEMONIC_MOVNTPD] = true,
    [ZYDIS_MNEMONIC_MOVNTPS] = true,  [ZYDIS_MNEMONIC_MOVNTSD] = true,
    [ZYDIS_MNEMONIC_MOVNTSS] = true,  [ZYDIS_MNEMONIC_VMOVNTDQ] = true,
    [ZYDIS_MNEMONIC_VMOVNTPD] = true, [ZYDIS_MNEMONIC_VMOVNTPS] = true,
};

enum general_register general_register(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? whole - ZYDIS_REGISTER_RAX
                                                                      : NO_REGISTER;
}

static bool is_branch(enum flow flow)
{
    return flow >= FLOW_CONDITIONAL && flow <= FLOW_RETURN;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    enum flow flow = mnemonic_flows[decoded->mnemonic];
    if (flow == FLOW_PLAIN)
        flow = category_flows[decoded->meta.category];
    /* Intel and AMD disagree on what an operand-size prefix does to a branch, and only Knights
     * Corner has branches with a VEX prefix. */
    bool is_odd = decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
                  ((decoded->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE) && !decoded->raw.rex.W);
    if ((decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) ||
        decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || (is_branch(flow) && is_odd))
        return FLOW_NATIVE;
    /* To AMD this is an exchange of rax and r8, which Zydis does not list. */
    if (decoded->mnemonic == ZYDIS_MNEMONIC_PAUSE && decoded->raw.rex.B)
        return FLOW_NATIVE;
    if (decoded->meta.category == ZYDIS_CATEGORY_STRINGOP &&
        (decoded->attributes & ZYDIS_ATTRIB_HAS_REP) && decoded->opcode <= 0xab)
        return FLOW_REPEAT;
    return flow;
}

static void note_register(struct instruction *instruction, ZydisRegister name)
{
    enum general_register number = general_register(name);
    if (number != NO_REGISTER)
        instruction->registers |= 1 << number;
}

static bool accesses_memory(const struct instruction *instruction,
                            const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           instruction->decoded.mnemonic != ZYDIS_MNEMONIC_NOP &&
           (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
}

static bool is_translatable_address(const struct instruction *instruction,
                                    const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (!accesses_memory(instruction, operand))
        return memory->base != ZYDIS_REGISTER_EIP;
    bool is_stack = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
                    general_register(memory->base) == RSP;
    bool is_simple = memory->base != ZYDIS_REGISTER_RIP && memory->type == ZYDIS_MEMOP_TYPE_MEM &&
                     instruction->flow == FLOW_PLAIN;
    if (memory->type == ZYDIS_MEMOP_TYPE_VSIB && !__builtin_cpu_supports("bmi2"))
        return false;
    return (instruction->decoded.address_width == 64 || is_stack) &&
           memory->segment != ZYDIS_REGISTER_GS &&
           (memory->segment != ZYDIS_REGISTER_FS || is_simple);
}

/* Returns false if the operand keeps the instruction from being translated. */
static bool note_operand(struct instruction *instruction, const ZydisDecodedOperand *operand)
{
    switch (operand->type) {
    case ZYDIS_OPERAND_TYPE_REGISTER:
        note_register(instruction, operand->reg.value);
        switch (ZydisRegisterGetClass(operand->reg.value)) {
        case ZYDIS_REGCLASS_IP:
            return instruction->flow != FLOW_PLAIN;
        case ZYDIS_REGCLASS_SEGMENT:
            return instruction->flow == FLOW_SYSTEM_CALL;
        default:
            return true;
        }
    case ZYDIS_OPERAND_TYPE_MEMORY:
        note_register(instruction, operand->mem.base);
        note_register(instruction, operand->mem.index);
        instruction->relative_data |= operand->mem.base == ZYDIS_REGISTER_RIP;
        return is_translatable_address(instruction, operand);
    case ZYDIS_OPERAND_TYPE_IMMEDIATE:
        if (operand->imm.is_relative)
            instruction->target = instruction->next + operand->imm.value.s;
        return !operand->imm.is_relative || (is_branch(instruction->flow) && instruction->target);
    default:
        return false;
    }
}

void instruction_decode(struct instruction *instruction, uintptr_t address, uintptr_t end)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    instruction->address = address;
    instruction->target = 0;
    instruction->registers = 0;
    instruction->relative_data = false;
    instruction->flow = FLOW_NATIVE;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, (const void *)address, end - address,
                                           &instruction->decoded, instruction->operands)))
        return;
    instruction->next = address + instruction->decoded.length;
    instruction->flow = flow_of(&instruction->decoded);
    for (unsigned i = 0; i < instruction->decoded.operand_count; i++)
        if (!note_operand(instruction, &instruction->operands[i]))
            instruction->flow = FLOW_NATIVE;
}

static enum access_kind kind_of(const ZydisDecodedInstruction *decoded, ZydisOperandActions actions)
{
    if (decoded->meta.category == ZYDIS_CATEGORY_PREFETCH)
        return ACCESS_PREFETCH;
    if (!(actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return ACCESS_READ;
    if (actions & ZYDIS_OPERAND_ACTION_MASK_READ)
        return ACCESS_MODIFY;
    return bypasses_cache[decoded->mnemonic] ? ACCESS_STREAM : ACCESS_WRITE;
}

bool instruction_site(const struct instruction *instruction, unsigned operand,
                      struct operand_site *site)
{
    const ZydisDecodedOperand *decoded = &instruction->operands[operand];
    if (!accesses_memory(instruction, decoded))
        return false;
    enum access_kind kind = kind_of(&instruction->decoded, decoded->actions);
    unsigned bytes = kind == ACCESS_PREFETCH || decoded->size < 8 ? 1 : decoded->size / 8;
    *site = (struct operand_site){
        .instruction = instruction->address,
        .operand = operand,
        .bytes = bytes < MAX_ACCESS_BYTES ? bytes : MAX_ACCESS_BYTES,
        .kind = kind,
    };
    return true;
}
