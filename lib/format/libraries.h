/* Knows libraries by the start of their file names, for the recorder and the reports alike. */
#ifndef RANKPROF_FORMAT_LIBRARIES_H
#define RANKPROF_FORMAT_LIBRARIES_H

#include <stdbool.h>
#include <string.h>

#define OPENMP_RUNTIME_NAMES "libgomp.", "libgomp-", "libomp.", "libomp-", "libiomp", "libnvomp"

/* The path may be NULL; the prefixes end with NULL. */
static inline bool library_is_one_of(const char *path, const char *const *prefixes)
{
    const char *name = path ? strrchr(path, '/') : NULL;
    for (; name && *prefixes; prefixes++) {
        if (strncmp(name + 1, *prefixes, strlen(*prefixes)) == 0)
            return true;
    }
    return false;
}

static inline bool library_is_openmp_runtime(const char *path)
{
    static const char *const prefixes[] = {OPENMP_RUNTIME_NAMES, NULL};
    return library_is_one_of(path, prefixes);
}

#endif
