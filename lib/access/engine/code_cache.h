/* Translated code and its data, and the few x86-64 instructions that the engine adds to a program.
 * None of those changes the flags, and none writes to the stack, whose red zone may be in use. */
#ifndef RANKPROF_ACCESS_CODE_CACHE_H
#define RANKPROF_ACCESS_CODE_CACHE_H

#include <stdalign.h>
#include <stdatomic.h>

#include "access/engine/engine.h"

/* In the processor's numbering. */
enum general_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    REGISTER_COUNT,
    NO_REGISTER = REGISTER_COUNT,
};

/* Why translated code hands over to engine_dispatch. */
enum exit_reason {
    EXIT_BRANCH, /* to a fixed address; the branch is then aimed past the exit */
    EXIT_INDIRECT,
    EXIT_RETURN,
    EXIT_OBSERVE,
    EXIT_REPEAT, /* a repeated string instruction, whose copy runs after it */
    EXIT_SYSTEM_CALL,
    EXIT_NATIVE,
};

enum {
    CODE_BYTES = 8 << 20,
    MAX_MARKS = 1 << 18,
    BLOCK_SLOTS = 1 << 16,
    INDIRECT_SLOTS = 1 << 16,
    EXIT_REASON_BITS = 3,
    MAX_LANES = 16,
    RED_ZONE = 128,
    STRING_PIECE = 32, /* a repeated string instruction counts as accesses of this size */
};

/* The two registers that translated code has borrowed from the program, whose values are in
 * `spills`. They stay borrowed from block to block until the program needs one. rcx never is: it
 * serves jrcxz, the only branch that reads no flag. */
struct loan {
    uint8_t cursor;
    uint8_t scratch;
};

#define NO_LOAN ((struct loan){NO_REGISTER, NO_REGISTER}) /* the cursor is in memory */
#define USUAL_LOAN ((struct loan){R11, R10})              /* holds at each indirect branch */

/* How to get the program's state, for the code from `offset` to the next mark. */
struct mark {
    uintptr_t address; /* of the program's next instruction; 0 if it is in next_address */
    uint32_t offset;
    uint16_t spilled;   /* a bit for each register whose value is in `spills` */
    uint16_t records;   /* written beyond the cursor */
    uint16_t unchecked; /* at most so many were written since the batch was last checked */
    struct loan loan;
    uint8_t rcx_register; /* holds the value of rcx */
    uint8_t stack_shift;  /* bytes by which rsp is too low */
};

struct block_slot {
    uintptr_t address;
    uint32_t head; /* checks whether the batch is full, and goes on to the body */
    uint32_t body;
    uint32_t clean_entry; /* for the dispatcher; 0 until it is needed */
    bool is_in_table;     /* of indirect branches */
    struct loan loan;     /* at the head and the body */
    uint16_t unchecked;   /* the most that the body allows for */
};

/* One mapping, so that the code reaches the data relative to its instruction pointer. */
struct code_cache {
    uint64_t spills[REGISTER_COUNT];
    uint64_t next_address;
    uint64_t cursor; /* where the next record goes; while counting, nothing is stored there */
    uint64_t indirect_branches; /* so far, while counting */
    uint8_t string_pieces[8];
    uint32_t exit; /* the reason, and above it an offset in the code */
    uint32_t lane_site;
    uint32_t lane_bits[MAX_LANES];
    uint8_t lane_indices[64];
    struct engine *engine;
    void (*engine_switch)(void);

    enum engine_mode mode;
    uintptr_t observed; /* the cursor, when the client last took the records */
    uintptr_t thread_pointer;
    struct mark state; /* at the end of the code so far */
    uint32_t length;
    uint32_t switch_offset;
    uint32_t mark_count;
    uint32_t block_count;
    uint64_t records[MAX_RECORDS];
    _Atomic uint32_t indirect[INDIRECT_SLOTS]; /* offsets, by the address's low bits */
    struct block_slot blocks[BLOCK_SLOTS];
    struct mark marks[MAX_MARKS];
    alignas(4096) uint8_t code[CODE_BYTES];
};

struct address {
    enum general_register base;
    enum general_register index;
    uint8_t scale;
    int32_t displacement;
    bool is_variable;     /* the members above are then ignored */
    const void *variable; /* a member of the cache */
};

#define AT(from, offset) \
    ((struct address){.base = (from), .index = NO_REGISTER, .displacement = (offset)})
#define INDEXED(from, by, factor, offset) \
    ((struct address){.base = (from), .index = (by), .scale = (factor), .displacement = (offset)})
#define VARIABLE(member) ((struct address){.is_variable = true, .variable = (member)})

/* The opcode, and WIDE for 64-bit operands. */
enum operation {
    WIDE = 0x100,
    LOAD = WIDE | 0x8b,
    LOAD_32 = 0x8b,
    LOAD_SIGNED_32 = WIDE | 0x63,
    STORE = WIDE | 0x89,
    STORE_32 = 0x89,
    LEA = WIDE | 0x8d,
    LEA_32 = 0x8d,
};

static inline uint16_t loan_registers(struct loan loan)
{
    return (uint16_t)(1 << loan.cursor | 1 << loan.scratch);
}

/* A batch is full once the cursor has reached this. */
static inline uintptr_t code_cache_limit(const struct code_cache *cache)
{
    size_t batch = cache->mode == ENGINE_TRACE ? RECORDS_PER_BATCH : COUNTS_PER_BATCH;
    return (uintptr_t)cache->records + batch * sizeof(uint64_t);
}

void code_cache_empty(struct code_cache *cache);

/* Whether the largest block still fits. */
bool code_cache_has_room(const struct code_cache *cache);

const struct mark *code_cache_mark(const struct code_cache *cache, uint32_t offset);

/* Where the distance from emit_forward leads, and a way to change that. */
uint32_t code_cache_target(const struct code_cache *cache, uint32_t forward);
void code_cache_aim(struct code_cache *cache, uint32_t forward, uint32_t target);

#define EMIT(cache, ...) \
    emit_bytes(cache, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
void emit_bytes(struct code_cache *cache, const void *bytes, size_t length);

/* Notes that `state` holds from here on. */
void emit_mark(struct code_cache *cache);

/* Notes that from here on, the program is at this address, with no register spilled but those. */
void emit_new_state(struct code_cache *cache, uintptr_t address, struct loan loan);

void emit_memory(struct code_cache *cache, enum operation operation, enum general_register with,
                 struct address address);
void emit_store_16(struct code_cache *cache, struct address address, uint16_t value);
void emit_store_32(struct code_cache *cache, struct address address, uint32_t value);
void emit_constant(struct code_cache *cache, enum general_register to, uint64_t value);
void emit_move(struct code_cache *cache, enum general_register to, enum general_register from);
void emit_jump(struct code_cache *cache, uint32_t target);

/* Saves and brings back the registers whose bits are set. */
void emit_spill(struct code_cache *cache, uint16_t registers);
void emit_restore(struct code_cache *cache, uint16_t registers);

/* Emits a 32-bit distance to a place that is not known yet, and returns its offset. */
uint32_t emit_forward(struct code_cache *cache);

/* Pushes the value of a member of the cache, or jumps to it. */
void emit_push(struct code_cache *cache, const void *variable);
void emit_jump_through(struct code_cache *cache, const void *variable);

#endif
