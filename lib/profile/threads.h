/* Runs one function on several threads. */
#ifndef RANKPROF_PROFILE_THREADS_H
#define RANKPROF_PROFILE_THREADS_H

#include "profile/utility.h"

/* The number asked for; for 0, the cores that we may run on, but at most 8, since login nodes are
 * shared. Never more than there are tasks. */
size_t thread_count(unsigned wanted, size_t tasks);

/* The caller is one of the threads. Fewer may run, so they must take their tasks from a common
 * supply. */
void run_threads(size_t count, void *(*work)(void *), void *context);

#endif
