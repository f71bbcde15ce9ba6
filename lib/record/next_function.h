/* Finds the function that an interposer stands in for. */
#ifndef RANKPROF_RECORD_NEXT_FUNCTION_H
#define RANKPROF_RECORD_NEXT_FUNCTION_H

#include <dlfcn.h>
#include <stdbool.h>

#include "record/attributes.h"

/* NULL for a call from within dlsym, which may allocate, and copes with failure. */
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

#endif
