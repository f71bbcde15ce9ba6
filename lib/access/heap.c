/* Interposes the allocator. Blocks are kept by their size's power of two, in tables that forget
 * when they collide: a block of at least 2^n bytes is the only one to start in its 2^n bytes. */
#include "access/heap.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "access/access.h"
#include "access/bursts.h"
#include "record/next_function.h"

enum {
    SIZE_CLASSES = 48,
    SLOT_BITS = 10,
    START_BITS = 16,
    MAX_CREDIT = 128,
    /* Small blocks come in such numbers that few could be named at any rate. */
    SMALL_CLASSES = 12,
    TICKS_PER_SMALL_BLOCK = 8,
    LARGE_BLOCKS_PER_TICK = 2,
};

struct block {
    _Atomic uintptr_t start;
    _Atomic size_t size;
    _Atomic uint32_t frame;
};

static struct block blocks[SIZE_CLASSES << SLOT_BITS];
/* For free, which knows no size: one more than the index of each block, by its start. */
static _Atomic uint16_t numbers[1 << START_BITS];
static THREAD_LOCAL uint8_t credits[SIZE_CLASSES];
static THREAD_LOCAL bool busy;

void heap_thread_began(void)
{
    memset(credits, MAX_CREDIT, sizeof credits);
}

void heap_tick(void)
{
    static THREAD_LOCAL unsigned ticks;
    bool for_small = ++ticks % TICKS_PER_SMALL_BLOCK == 0;
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        if (credits[i] < MAX_CREDIT)
            credits[i] += i < SMALL_CLASSES ? for_small : LARGE_BLOCKS_PER_TICK;
}

static struct block *slot_of(unsigned class, uintptr_t start)
{
    return &blocks[(class << SLOT_BITS) + hash_bits(start >> class, SLOT_BITS)];
}

/* Neighbouring blocks have neighbouring entries, so that free seldom misses the cache. */
static _Atomic uint16_t *number_of(uintptr_t start)
{
    return &numbers[((start >> 5) + hash_bits(start >> 21, START_BITS)) % (1 << START_BITS)];
}

uint32_t heap_find(uintptr_t address)
{
    for (unsigned class = 0; class < SIZE_CLASSES; class ++) {
        for (uintptr_t back = 0; back < 3; back++) {
            const struct block *block = slot_of(class, address - (back << class));
            if (block->start && address - block->start < block->size)
                return block->frame;
        }
    }
    return 0;
}

/* A block that lost its entry could never be forgotten, so the smaller of two goes at once. */
static bool claim_entry(uintptr_t start, size_t size)
{
    unsigned number = *number_of(start);
    struct block *holder = number ? &blocks[number - 1] : NULL;
    if (!holder || !holder->start || number_of(holder->start) != number_of(start))
        return true;
    if (holder->size > size && holder->start != start)
        return false;
    holder->start = 0;
    return true;
}

static __attribute__((noinline)) void remember(uintptr_t start, size_t size, unsigned class,
                                               void *return_address)
{
    if (busy || !bursts_in_program() || !claim_entry(start, size))
        return;
    credits[class]--;
    busy = true;
    struct block *block = slot_of(class, start);
    block->start = 0;
    block->frame = services->stack_here((uintptr_t)return_address);
    block->size = size;
    block->start = start;
    *number_of(start) = block - blocks + 1;
    busy = false;
    bursts_resume();
}

static inline unsigned class_of(size_t size)
{
    return 63 - __builtin_clzll(size | 1);
}

static inline bool has_credit(size_t size)
{
    return class_of(size) < SIZE_CLASSES && credits[class_of(size)] > 0;
}

static inline void *note(void *start, size_t size, void *return_address)
{
    if (start && has_credit(size))
        remember((uintptr_t)start, size, class_of(size), return_address);
    return start;
}

static inline void forget(void *start)
{
    unsigned number = *number_of((uintptr_t)start);
    if (number && blocks[number - 1].start == (uintptr_t)start) {
        blocks[number - 1].start = 0;
        *number_of((uintptr_t)start) = 0;
    }
}

#define NOTE(start, size) note(start, size, __builtin_return_address(0))

EXPORTED void *malloc(size_t size)
{
    __typeof__(malloc) *allocate = NEXT(malloc);
    if (LIKELY(allocate && !has_credit(size)))
        return allocate(size);
    return allocate ? NOTE(allocate(size), size) : NULL;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    __typeof__(calloc) *allocate = NEXT(calloc);
    return allocate ? NOTE(allocate(count, size), count * size) : NULL;
}

EXPORTED void *realloc(void *start, size_t size)
{
    forget(start);
    return NOTE(NEXT(realloc)(start, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return NOTE(NEXT(memalign)(alignment, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return NOTE(NEXT(aligned_alloc)(alignment, size), size);
}

EXPORTED int posix_memalign(void **start, size_t alignment, size_t size)
{
    int error = NEXT(posix_memalign)(start, alignment, size);
    if (error == 0)
        NOTE(*start, size);
    return error;
}

EXPORTED void free(void *start)
{
    __typeof__(free) *release = NEXT(free);
    forget(start);
    if (release)
        release(start);
}
