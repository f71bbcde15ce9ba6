/* What all parts of librankprof-access.so share. */
#ifndef RANKPROF_ACCESS_ACCESS_H
#define RANKPROF_ACCESS_ACCESS_H

#include <dlfcn.h>

#include "access/clock.h"
#include "record/attributes.h"
#include "record/extension.h"

#define FEATURE "memory-access"

/* dlsym may allocate, and copes with failure. */
static inline void *find_next(void *_Atomic *next, const char *name)
{
    static THREAD_LOCAL volatile bool finding;
    if (!*next && !finding) {
        finding = true;
        *next = dlsym(RTLD_NEXT, name);
        finding = false;
    }
    return *next;
}

/* The function that this object's own of that name stands in for. */
#define NEXT(name)                                   \
    ({                                               \
        static void *_Atomic next;                   \
        (__typeof__(name) *)find_next(&next, #name); \
    })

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
