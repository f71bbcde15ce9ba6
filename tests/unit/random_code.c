/* Makes instructions from random bytes that Zydis accepts, and joins them with control flow. */
#include "random_code.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <string.h>

struct writer {
    struct sandbox *sandbox;
    uint8_t *at;
    uint64_t seed;
    bool in_loop;
};

uint64_t random_next(uint64_t *seed)
{
    uint64_t value = *seed += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static unsigned below(struct writer *writer, unsigned limit)
{
    return random_next(&writer->seed) % limit;
}

static void put(struct writer *writer, const void *bytes, size_t length)
{
    memcpy(writer->at, bytes, length);
    writer->at += length;
}

#define PUT(writer, ...) \
    put(writer, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void set_register(struct writer *writer, unsigned number, uint64_t value)
{
    PUT(writer, 0x48 | number >> 3, 0xb8 | (number & 7));
    put(writer, &value, sizeof value);
}

static uint8_t *somewhere(struct writer *writer)
{
    return writer->sandbox->data + 2048 + below(writer, 128) * (below(writer, 4) ? 64 : 1);
}

/* Ends an instruction with its distance from `target`, which may be set later by aim. */
static uint8_t *put_distance(struct writer *writer, const void *target)
{
    int32_t distance = (int32_t)((intptr_t)target - (intptr_t)(writer->at + 4));
    put(writer, &distance, sizeof distance);
    return writer->at;
}

static void aim(uint8_t *end, const uint8_t *target)
{
    int32_t distance = target - end;
    memcpy(end - 4, &distance, sizeof distance);
}

static void fill_candidate(struct writer *writer, uint8_t bytes[32])
{
    static const uint8_t prefixes[] = {0x66, 0xf2, 0xf3, 0xf0};
    for (int i = 0; i < 32; i++)
        bytes[i] = below(writer, 256);
    uint8_t *at = bytes;
    unsigned family = below(writer, 8);
    if (family < 4) {
        if (below(writer, 3) == 0)
            *at++ = prefixes[below(writer, sizeof prefixes)];
        if (below(writer, 2))
            *at++ = 0x40 | below(writer, 16);
        if (family >= 2)
            *at++ = 0x0f;
        if (family == 3)
            *at++ = below(writer, 2) ? 0x38 : 0x3a;
    } else if (family == 4) {
        at[0] = 0xc5;
        at += 2;
    } else if (family == 5) {
        at[0] = 0xc4;
        at[1] = (at[1] & 0xe0) | (1 + below(writer, 3));
        at += 3;
    } else {
        at[0] = 0x62;
        at[1] = (at[1] & 0xf0) | (1 + below(writer, 3));
        at[2] |= 4;
        at += 4;
    }
    if (below(writer, 6) == 0)
        at[1] = (at[1] & 0x38) | 5; /* relative to the instruction pointer */
}

static bool is_repeatable(const ZydisDecodedInstruction *decoded)
{
    static const ZydisInstructionCategory unsafe[] = {
        ZYDIS_CATEGORY_SYSTEM,   ZYDIS_CATEGORY_SYSCALL,  ZYDIS_CATEGORY_INTERRUPT,
        ZYDIS_CATEGORY_RDRAND,   ZYDIS_CATEGORY_RDSEED,   ZYDIS_CATEGORY_RDPID,
        ZYDIS_CATEGORY_RDPRU,    ZYDIS_CATEGORY_RDWRFSGS, ZYDIS_CATEGORY_XSAVE,
        ZYDIS_CATEGORY_XSAVEOPT, ZYDIS_CATEGORY_PKU,      ZYDIS_CATEGORY_STRINGOP,
        ZYDIS_CATEGORY_VTX,      ZYDIS_CATEGORY_WAITPKG,  ZYDIS_CATEGORY_UINTR,
    };
    /* These show or set where the last x87 instruction lay, or depend on the core. */
    static const ZydisMnemonic unsteady[] = {
        ZYDIS_MNEMONIC_FNSTENV,   ZYDIS_MNEMONIC_FNSAVE,   ZYDIS_MNEMONIC_FXSAVE,
        ZYDIS_MNEMONIC_FXSAVE64,  ZYDIS_MNEMONIC_CPUID,    ZYDIS_MNEMONIC_FXRSTOR,
        ZYDIS_MNEMONIC_FXRSTOR64, ZYDIS_MNEMONIC_FLDENV,   ZYDIS_MNEMONIC_FRSTOR,
        ZYDIS_MNEMONIC_FLDCW,     ZYDIS_MNEMONIC_MONITORX, ZYDIS_MNEMONIC_MWAITX,
    };
    for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++)
        if (decoded->meta.category == unsafe[i])
            return false;
    for (size_t i = 0; i < sizeof unsteady / sizeof *unsteady; i++)
        if (decoded->mnemonic == unsteady[i])
            return false;
    return !(decoded->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_HAS_ADDRESSSIZE));
}

static int number_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? ZydisRegisterGetId(whole) : -1;
}

static bool stays_in_sandbox(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return number_of(operand->mem.base) != 4 && operand->mem.base != ZYDIS_REGISTER_NONE;
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return true;
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    return number_of(operand->reg.value) != 4 && class != ZYDIS_REGCLASS_IP &&
           class != ZYDIS_REGCLASS_SEGMENT;
}

static bool try_instruction(struct writer *writer)
{
    uint8_t bytes[32];
    fill_candidate(writer, bytes);
    ZydisDisassembledInstruction found;
    if (ZYAN_FAILED(
            ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, bytes, sizeof bytes, &found)) ||
        !is_repeatable(&found.info))
        return false;
    const ZydisDecodedOperandMem *memory = NULL;
    for (int i = 0; i < found.info.operand_count; i++) {
        if (!stays_in_sandbox(&found.operands[i]))
            return false;
        if (found.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            memory = &found.operands[i].mem;
    }
    if (memory && found.info.meta.category == ZYDIS_CATEGORY_BITBYTE)
        return false; /* a bit offset reaches far beyond the operand */
    if (memory && memory->base == ZYDIS_REGISTER_RIP) {
        int32_t distance = somewhere(writer) - (writer->at + found.info.length);
        memcpy(bytes + found.info.raw.disp.offset, &distance, sizeof distance);
    } else if (memory) {
        if (number_of(memory->index) >= 0)
            set_register(writer, number_of(memory->index), below(writer, 4) * 64);
        set_register(writer, number_of(memory->base),
                     (uintptr_t)somewhere(writer) - memory->disp.value);
    }
    put(writer, bytes, found.info.length);
    return true;
}

static void write_statements(struct writer *writer, int depth);

static void write_condition(struct writer *writer, int depth)
{
    if (below(writer, 4) == 0) {
        set_register(writer, 1, below(writer, 3));
        PUT(writer, 0xe0 + below(writer, 4), 5, 0xe9); /* loopne, loope, loop or jrcxz */
    } else {
        PUT(writer, 0x0f, 0x80 + below(writer, 16));
    }
    uint8_t *skip = put_distance(writer, NULL);
    write_statements(writer, depth);
    aim(skip, writer->at);
}

static void write_loop(struct writer *writer, int depth)
{
    if (writer->in_loop)
        return;
    writer->in_loop = true;
    set_register(writer, 0, 1 + below(writer, 12));
    PUT(writer, 0x48, 0x89, 0x05); /* mov [rip + distance], rax */
    uint8_t *head = put_distance(writer, &writer->sandbox->loop_count);
    write_statements(writer, below(writer, 2) ? depth : 0);
    PUT(writer, 0x48, 0xff, 0x0d); /* dec qword [rip + distance] */
    put_distance(writer, &writer->sandbox->loop_count);
    PUT(writer, 0x0f, 0x85);
    put_distance(writer, head);
    writer->in_loop = false;
}

/* Calls (`operation` 2) or jumps (4) through a register or through memory. */
static void write_indirect(struct writer *writer, unsigned operation, const uint8_t *target)
{
    uint8_t *slot = somewhere(writer);
    unsigned number = 5 + below(writer, 7);
    switch (below(writer, 3)) {
    case 0:
        set_register(writer, number, (uintptr_t)target);
        PUT(writer, 0x40 | number >> 3, 0xff, 0xc0 | operation << 3 | (number & 7));
        return;
    case 1:
        set_register(writer, 1, (uintptr_t)target);
        set_register(writer, 0, (uintptr_t)slot);
        PUT(writer, 0x48, 0x89, 0x08, 0xff, operation << 3); /* mov [rax], rcx; then [rax] */
        return;
    default:
        set_register(writer, 0, (uintptr_t)target);
        PUT(writer, 0x48, 0x89, 0x05);
        put_distance(writer, slot);
        PUT(writer, 0xff, operation << 3 | 5);
        put_distance(writer, slot);
    }
}

static void write_call(struct writer *writer, int depth)
{
    bool pops = below(writer, 3) == 0;
    PUT(writer, 0xe9);
    uint8_t *function = put_distance(writer, NULL);
    PUT(writer, 0x48, 0x33, 0x14, 0x24); /* xor rdx, [rsp]: shows the return address */
    write_statements(writer, depth);
    if (pops)
        PUT(writer, 0xc2, 8, 0);
    else
        PUT(writer, 0xc3);
    aim(function, writer->at);
    if (pops)
        PUT(writer, 0x53);
    if (below(writer, 2)) {
        write_indirect(writer, 2, function);
    } else {
        PUT(writer, 0xe8);
        put_distance(writer, function);
    }
}

static void write_jump(struct writer *writer, int depth)
{
    PUT(writer, 0xeb, 5, 0xe9);
    uint8_t *onward = put_distance(writer, NULL);
    write_statements(writer, depth);
    write_indirect(writer, 4, onward - 5);
    PUT(writer, 0x0f, 0x0b);
    aim(onward, writer->at);
}

static void write_string(struct writer *writer, int depth)
{
    (void)depth;
    static const uint8_t opcodes[] = {0xa4, 0xa5, 0xaa, 0xab, 0xa6, 0xae};
    set_register(writer, 6, (uintptr_t)somewhere(writer));
    set_register(writer, 7, (uintptr_t)somewhere(writer));
    set_register(writer, 1, below(writer, 20));
    PUT(writer, 0xfc + below(writer, 2), 0xf3, 0x40 + 8 * below(writer, 2),
        opcodes[below(writer, sizeof opcodes)]);
}

static void write_red_zone(struct writer *writer, int depth)
{
    (void)depth;
    uint8_t offset = -8 * (1 + below(writer, 16));
    PUT(writer, 0x48, 0x89, 0x5c, 0x24, offset, 0xeb, 0); /* mov [rsp + offset], rbx; jmp */
    write_statements(writer, 0);
    PUT(writer, 0x4c, 0x33, 0x44, 0x24, offset); /* xor r8, [rsp + offset] */
}

static void write_push(struct writer *writer, int depth)
{
    PUT(writer, 0x41, 0x50 + below(writer, 8));
    write_statements(writer, depth);
    PUT(writer, 0x41, 0x58 + below(writer, 8));
}

static void write_statements(struct writer *writer, int depth)
{
    static void (*const structures[])(struct writer *, int) = {
        write_condition, write_loop, write_call,     write_jump,
        write_string,    write_push, write_red_zone,
    };
    const uint8_t *limit = writer->sandbox->code + SANDBOX_CODE_BYTES / 2;
    for (unsigned left = 1 + below(writer, 6) + 3 * depth; left > 0 && writer->at < limit; left--) {
        if (depth > 0 && below(writer, 3) == 0)
            structures[below(writer, sizeof structures / sizeof *structures)](writer, depth - 1);
        else
            while (!try_instruction(writer))
                continue;
    }
}

void random_code_write(struct sandbox *sandbox, uint64_t seed)
{
    struct writer writer = {.sandbox = sandbox, .at = sandbox->code, .seed = seed};
    write_statements(&writer, 3);
    PUT(&writer, 0xc3);
}
