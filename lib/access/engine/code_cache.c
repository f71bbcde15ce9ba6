/* Writes the engine's own instructions into a code cache. Their forms are few and fixed, so they
 * are encoded here: a general encoder would take most of the time of a translation. */
#include "access/engine/code_cache.h"

#include <string.h>

enum {
    MAX_BLOCK_BYTES = 1 << 17,
    MAX_BLOCK_MARKS = 1 << 11,
    GROUP_5 = 0xff,
};

void emit_bytes(struct code_cache *cache, const void *bytes, size_t length)
{
    memcpy(cache->code + cache->length, bytes, length);
    cache->length += length;
}

static void emit_32(struct code_cache *cache, uint32_t value)
{
    emit_bytes(cache, &value, sizeof value);
}

void emit_mark(struct code_cache *cache)
{
    if (cache->mark_count > 0 && cache->marks[cache->mark_count - 1].offset == cache->length)
        cache->mark_count--;
    cache->state.offset = cache->length;
    cache->marks[cache->mark_count++] = cache->state;
}

void emit_new_state(struct code_cache *cache, uintptr_t address, struct loan loan)
{
    cache->state = (struct mark){
        .address = address, .spilled = loan_registers(loan), .loan = loan, .rcx_register = RCX};
    emit_mark(cache);
}

static unsigned high_bit(enum general_register number)
{
    return number >> 3 & 1;
}

/* `trailing` is the size of the immediate that follows. */
static void emit_operands(struct code_cache *cache, unsigned operation, unsigned with,
                          struct address address, size_t trailing)
{
    unsigned rex = (operation & WIDE ? 8 : 0) | high_bit(with) << 2;
    if (!address.is_variable)
        rex |= high_bit(address.index) << 1 | high_bit(address.base);
    if (rex)
        EMIT(cache, 0x40 | rex);
    EMIT(cache, operation & 0xff);
    unsigned field = (with & 7) << 3;
    if (address.is_variable) {
        EMIT(cache, field | 5);
        const uint8_t *next = cache->code + cache->length + sizeof(uint32_t) + trailing;
        emit_32(cache, (const uint8_t *)address.variable - next);
        return;
    }
    bool has_base = address.base != NO_REGISTER;
    bool is_short = has_base && address.displacement == (int8_t)address.displacement;
    unsigned mode = !has_base ? 0 : is_short ? 0x40 : 0x80;
    unsigned index = address.index == NO_REGISTER
                         ? RSP << 3
                         : (unsigned)__builtin_ctz(address.scale) << 6 | (address.index & 7) << 3;
    EMIT(cache, mode | field | 4, index | (has_base ? address.base & 7 : RBP));
    emit_bytes(cache, &address.displacement, is_short ? 1 : 4);
}

void emit_memory(struct code_cache *cache, enum operation operation, enum general_register with,
                 struct address address)
{
    emit_operands(cache, operation, with, address, 0);
}

void emit_store_16(struct code_cache *cache, struct address address, uint16_t value)
{
    EMIT(cache, 0x66);
    emit_operands(cache, 0xc7, 0, address, sizeof value);
    emit_bytes(cache, &value, sizeof value);
}

void emit_store_32(struct code_cache *cache, struct address address, uint32_t value)
{
    emit_operands(cache, 0xc7, 0, address, sizeof value);
    emit_32(cache, value);
}

void emit_constant(struct code_cache *cache, enum general_register to, uint64_t value)
{
    EMIT(cache, 0x48 | high_bit(to), 0xb8 | (to & 7));
    emit_bytes(cache, &value, sizeof value);
}

void emit_move(struct code_cache *cache, enum general_register to, enum general_register from)
{
    EMIT(cache, 0x48 | high_bit(to) << 2 | high_bit(from), 0x8b, 0xc0 | (to & 7) << 3 | (from & 7));
}

void emit_jump(struct code_cache *cache, uint32_t target)
{
    EMIT(cache, 0xe9);
    emit_32(cache, target - (cache->length + sizeof(uint32_t)));
}

void emit_push(struct code_cache *cache, const void *variable)
{
    emit_operands(cache, GROUP_5, 6, VARIABLE(variable), 0);
}

void emit_jump_through(struct code_cache *cache, const void *variable)
{
    emit_operands(cache, GROUP_5, 4, VARIABLE(variable), 0);
}

static void emit_for_each(struct code_cache *cache, enum operation operation, uint16_t registers)
{
    for (unsigned rest = registers; rest; rest &= rest - 1) {
        enum general_register number = __builtin_ctz(rest);
        emit_memory(cache, operation, number, VARIABLE(&cache->spills[number]));
    }
}

void emit_spill(struct code_cache *cache, uint16_t registers)
{
    emit_for_each(cache, STORE, registers);
    cache->state.spilled |= registers;
    emit_mark(cache);
}

void emit_restore(struct code_cache *cache, uint16_t registers)
{
    emit_for_each(cache, LOAD, registers);
    cache->state.spilled &= ~registers;
    emit_mark(cache);
}

uint32_t emit_forward(struct code_cache *cache)
{
    emit_32(cache, 0);
    return cache->length - sizeof(uint32_t);
}

uint32_t code_cache_target(const struct code_cache *cache, uint32_t forward)
{
    uint32_t distance;
    memcpy(&distance, cache->code + forward, sizeof distance);
    return forward + sizeof distance + distance;
}

void code_cache_aim(struct code_cache *cache, uint32_t forward, uint32_t target)
{
    uint32_t distance = target - (forward + sizeof distance);
    memcpy(cache->code + forward, &distance, sizeof distance);
}

void code_cache_empty(struct code_cache *cache)
{
    if (cache->block_count > 0) {
        memset((void *)cache->indirect, 0, sizeof cache->indirect);
        memset(cache->blocks, 0, sizeof cache->blocks);
    }
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        cache->lane_bits[lane] = 1U << lane;
    __asm__("mov %%fs:0, %0" : "=r"(cache->thread_pointer));
    cache->length = cache->mark_count = cache->block_count = 0;
}

bool code_cache_has_room(const struct code_cache *cache)
{
    return cache->length + MAX_BLOCK_BYTES <= CODE_BYTES &&
           cache->mark_count + MAX_BLOCK_MARKS <= MAX_MARKS &&
           cache->block_count < BLOCK_SLOTS * 3 / 4;
}

const struct mark *code_cache_mark(const struct code_cache *cache, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = cache->mark_count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        if (cache->marks[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &cache->marks[low];
}
