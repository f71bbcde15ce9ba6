/* Named, nested phases of the program. A thread that has opened none follows the main thread. */
#ifndef RANKPROF_RECORD_REGIONS_H
#define RANKPROF_RECORD_REGIONS_H

#include "record/threads.h"

enum {
    MAX_REGIONS = 4096,
};

/* Regions are numbered from 1, a parent before its children. These three are async-signal-safe. */
size_t regions_count(void);
uint32_t region_parent(uint32_t region); /* 0 for an outermost one */

/* Sets the thread's ticks in each region below `count`, nested ones and open visits included. */
void thread_region_times(const struct thread_state *thread, uint64_t now, uint64_t *times,
                         size_t count);

/* rankprof.h and the Fortran module find these with dlsym. */
#pragma GCC visibility push(default)
void rankprof_region_begin(const char *name);
void rankprof_region_end(const char *name);
void rankprof_pause(void);
void rankprof_resume(void);
#pragma GCC visibility pop

#endif
