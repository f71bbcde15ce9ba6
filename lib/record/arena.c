/* A bump allocator over chunks that are mapped as they are needed: batch systems limit a job's
 * address space too, so none is reserved. */
#include "record/arena.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    CHUNK_SIZE = 1 << 20,
};

/* The first cache line of a chunk. */
struct chunk {
    atomic_size_t used;
};

static struct chunk *_Atomic current;
static size_t capacity;
static atomic_size_t used;
static atomic_bool exhausted;

/* MPI libraries hook the C library's mmap, and take locks there that a handler must not. */
void *pages_allocate(size_t size)
{
    int saved_errno = errno;
    void *pages = (void *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (pages == MAP_FAILED)
        return NULL;
    /* A huge page would charge the job 2 MB for the first byte. */
    syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
    errno = saved_errno;
    return pages;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        syscall(SYS_munmap, pages, size);
}

void arena_start(size_t limit)
{
    capacity = limit;
}

static void *take_from_chunk(size_t size)
{
    for (;;) {
        struct chunk *chunk = current;
        size_t start = chunk ? atomic_fetch_add(&chunk->used, size) : CHUNK_SIZE;
        if (start + size <= CHUNK_SIZE)
            return (char *)chunk + start;
        struct chunk *fresh = pages_allocate(CHUNK_SIZE);
        if (!fresh)
            return NULL;
        fresh->used = CACHE_LINE;
        if (!atomic_compare_exchange_strong(&current, &chunk, fresh))
            pages_free(fresh, CHUNK_SIZE);
    }
}

static bool charge(size_t size)
{
    size_t before = used;
    do {
        if (size > capacity - before)
            return false;
    } while (!atomic_compare_exchange_weak(&used, &before, before + size));
    return true;
}

void *arena_allocate(size_t size)
{
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    void *memory = !charge(size)           ? NULL
                   : size > CHUNK_SIZE / 8 ? pages_allocate(size)
                                           : take_from_chunk(size);
    if (!memory)
        exhausted = true;
    return memory;
}

bool arena_was_exhausted(void)
{
    return exhausted;
}
