/* Which system calls the engine may make for the program. Any other ends the burst. */
#ifndef RANKPROF_ACCESS_SYSTEM_CALLS_H
#define RANKPROF_ACCESS_SYSTEM_CALLS_H

#include "access/code_map.h"

struct system_call {
    long number;
    const uint64_t *arguments; /* six */
    bool is_alone;             /* the program has no other thread */
    bool is_silent;            /* the calling code is not recorded */
};

/* Async-signal-safe. */
bool system_call_is_safe(const struct system_call *call, const struct code_map *map);

#endif
