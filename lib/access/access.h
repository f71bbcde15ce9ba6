/* What all parts of librankprof-access.so share. */
#ifndef RANKPROF_ACCESS_ACCESS_H
#define RANKPROF_ACCESS_ACCESS_H

#include "access/clock.h"
#include "record/attributes.h"
#include "record/extension.h"

#define FEATURE "memory-access"

/* NULL until the analysis is started: the object is also preloaded into other processes. */
extern const struct recorder_services *services;

#define SAVE_ROW(encoder, name, ...) \
    services->encoder_row(encoder, TABLE_##name, &(struct name##_row){__VA_ARGS__})

/* A number below 2^bits. */
static inline size_t hash_bits(uint64_t key, unsigned bits)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static inline uint32_t frame_of_address(uintptr_t address)
{
    return services->frames_intern(ROOT_FRAME, &address, 1);
}

#endif
