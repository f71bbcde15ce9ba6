/* Interposes the allocator. Blocks are kept by their size's power of two, in tables that forget
 * when they collide: a block of at least 2^n bytes is the only one to start in its 2^n bytes. */
#include "access/heap.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "access/access.h"
#include "access/bursts.h"

enum {
    SIZE_CLASSES = 48,
    SLOT_BITS = 10,
    START_BITS = 16,
    MAX_CREDIT = 128,
};

struct block {
    _Atomic uintptr_t start;
    _Atomic size_t size;
    _Atomic uint32_t frame;
};

static struct block blocks[SIZE_CLASSES][1 << SLOT_BITS];
static _Atomic uint8_t class_by_start[1 << START_BITS]; /* for free, which knows no size */
static THREAD_LOCAL uint8_t credits[SIZE_CLASSES];
static THREAD_LOCAL bool busy;

void heap_grant(unsigned count)
{
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        credits[i] = credits[i] + count < MAX_CREDIT ? credits[i] + count : MAX_CREDIT;
}

static struct block *slot_of(unsigned class, uintptr_t start)
{
    return &blocks[class][hash_bits(start >> class, SLOT_BITS)];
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

static void *note(void *start, size_t size, void *return_address)
{
    if (!start || !size)
        return start;
    unsigned class = 63 - __builtin_clzll(size);
    if (class >= SIZE_CLASSES || credits[class] == 0 || busy || !bursts_in_program())
        return start;
    credits[class]--;
    busy = true;
    struct block *block = slot_of(class, (uintptr_t)start);
    block->start = 0;
    block->frame = services->stack_here((uintptr_t)return_address);
    block->size = size;
    block->start = (uintptr_t)start;
    class_by_start[hash_bits((uintptr_t)start, START_BITS)] = class + 1;
    busy = false;
    bursts_resume();
    return start;
}

static void forget(void *start)
{
    unsigned class = class_by_start[hash_bits((uintptr_t)start, START_BITS)];
    if (class && slot_of(class - 1, (uintptr_t)start)->start == (uintptr_t)start)
        slot_of(class - 1, (uintptr_t)start)->start = 0;
}

#define NOTE(start, size) note(start, size, __builtin_return_address(0))

INTERPOSED void *malloc(size_t size)
{
    __typeof__(malloc) *allocate = NEXT(malloc);
    return allocate ? NOTE(allocate(size), size) : NULL;
}

INTERPOSED void *calloc(size_t count, size_t size)
{
    __typeof__(calloc) *allocate = NEXT(calloc);
    return allocate ? NOTE(allocate(count, size), count * size) : NULL;
}

INTERPOSED void *realloc(void *start, size_t size)
{
    forget(start);
    return NOTE(NEXT(realloc)(start, size), size);
}

INTERPOSED void *memalign(size_t alignment, size_t size)
{
    return NOTE(NEXT(memalign)(alignment, size), size);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    return NOTE(NEXT(aligned_alloc)(alignment, size), size);
}

INTERPOSED int posix_memalign(void **start, size_t alignment, size_t size)
{
    int error = NEXT(posix_memalign)(start, alignment, size);
    if (error == 0)
        NOTE(*start, size);
    return error;
}

INTERPOSED void free(void *start)
{
    __typeof__(free) *release = NEXT(free);
    forget(start);
    if (release)
        release(start);
}
