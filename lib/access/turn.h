/* A thread's use of each window. Async-signal-safe, and for the watcher's own thread. */
#ifndef RANKPROF_ACCESS_TURN_H
#define RANKPROF_ACCESS_TURN_H

#include "access/watcher.h"

/* Whether the thread may be in a burst now. */
bool turn_is_open(const struct watcher *watcher);

/* Whether it will not open again. */
bool turn_is_over(const struct watcher *watcher);

/* The engine's callback of that name. */
enum engine_mode turn_observe(struct engine_client *client, const uint64_t *records, size_t count,
                              uintptr_t place);

/* Adds what the thread has seen in its last window to the totals. */
void turn_end(struct watcher *watcher);

#endif
