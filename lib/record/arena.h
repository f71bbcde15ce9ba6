/* Memory for records: zeroed, never moved, never freed, and capped.
 *
 * All functions are lock-free and async-signal-safe. */
#ifndef RANKPROF_RECORD_ARENA_H
#define RANKPROF_RECORD_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Sets the cap, in bytes. Memory and address space are taken only as they are used. */
void arena_start(size_t limit);

/* Returns memory aligned to a cache line, or NULL once the cap is reached or memory runs out. */
void *arena_allocate(size_t size);

/* Whether an allocation has been refused. */
bool arena_was_exhausted(void);

/* Zeroed pages outside the cap, for tables that have a limit of their own; NULL on failure. */
void *pages_allocate(size_t size);
void pages_free(void *pages, size_t size);

#endif
