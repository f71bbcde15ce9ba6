/* What the kernel knows of a thread of this process. All of it is async-signal-safe. */
#ifndef RANKPROF_RECORD_SAMPLING_KERNEL_H
#define RANKPROF_RECORD_SAMPLING_KERNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "format/counter_sets.h"
#include "record/clock.h"

clockid_t kernel_cpu_clock(pid_t thread);

/* Nanoseconds; -1 if the thread is gone. Thread 0 is the caller. */
int64_t kernel_cpu_time(pid_t thread);

/* The part of it in the kernel, as the ticks have found it. */
int64_t kernel_system_time(pid_t thread);

/* Fills in the counts since the thread began, or -1. It is much quicker for the `own` thread. */
void kernel_counts(pid_t thread, bool own, long long counts[KERNEL_QUANTITY_COUNT]);

/* Whether the thread runs, or would if it had a core. */
bool kernel_thread_wants_cpu(pid_t thread);

/* Counters and timers take file descriptors, of which most have to stay with the program. Returns
 * false if we have had our share. One thread at a time may call these two. */
bool kernel_take_descriptors(size_t count);
void kernel_return_descriptors(size_t count);

#endif
