/* A bump allocator over one reserved mapping. */
#include "record/arena.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
};

static char *base;
static size_t capacity;
static atomic_size_t used;
static atomic_bool exhausted;

void *pages_allocate(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    /* A huge page would charge the job 2 MB for the first byte. */
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

bool arena_start(size_t limit)
{
    base = pages_allocate(limit);
    capacity = base ? limit : 0;
    return base != NULL;
}

void *arena_allocate(size_t size)
{
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    size_t start = atomic_load(&used);
    do {
        if (size > capacity - start) {
            exhausted = true;
            return NULL;
        }
    } while (!atomic_compare_exchange_weak(&used, &start, start + size));
    return base + start;
}

bool arena_was_exhausted(void)
{
    return exhausted;
}
