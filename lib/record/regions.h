/* Named, nested phases of the program. A thread that has opened none follows the main thread. */
#ifndef RANKPROF_RECORD_REGIONS_H
#define RANKPROF_RECORD_REGIONS_H

/* rankprof.h and the Fortran module find these with dlsym. */
#pragma GCC visibility push(default)
void rankprof_region_begin(const char *name);
void rankprof_region_end(const char *name);
void rankprof_pause(void);
void rankprof_resume(void);
#pragma GCC visibility pop

#endif
