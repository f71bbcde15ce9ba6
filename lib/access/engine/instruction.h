/* Decodes one instruction and says what the translator must know of it. */
#ifndef RANKPROF_ACCESS_INSTRUCTION_H
#define RANKPROF_ACCESS_INSTRUCTION_H

#include <Zydis/Zydis.h>

#include "access/engine/code_cache.h"

enum flow {
    FLOW_PLAIN,
    FLOW_CONDITIONAL,
    FLOW_COUNTED, /* loop and jrcxz, which have only a short form */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_REPEAT, /* rep movs and rep stos */
    FLOW_SYSTEM_CALL,
    FLOW_NATIVE, /* cannot be translated */
};

struct instruction {
    uintptr_t address;
    uintptr_t next;
    uintptr_t target; /* of a direct branch, else 0 */
    enum flow flow;
    uint16_t registers; /* a bit for each general register that it uses */
    bool relative_data; /* an operand is relative to the instruction pointer */
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Reads no byte at or beyond `end`. */
void instruction_decode(struct instruction *instruction, uintptr_t address, uintptr_t end);

/* Returns false if that operand accesses no memory. */
bool instruction_site(const struct instruction *instruction, unsigned operand,
                      struct operand_site *site);

/* The general register that holds this one, or NO_REGISTER. */
enum general_register general_register(ZydisRegister name);

#endif
