/* Remembers which call path allocated a block of the heap. All functions are async-signal-safe. */
#ifndef RANKPROF_ACCESS_HEAP_H
#define RANKPROF_ACCESS_HEAP_H

#include <stdint.h>

/* Finding a call path takes time, so a thread notes only so many blocks of each size. These let the
 * calling thread note its first, and some more. */
void heap_thread_began(void);
void heap_tick(void);

/* The frame that allocated the block which holds the address; 0 if it is not known. */
uint32_t heap_find(uintptr_t address);

#endif
