/* Marks the phases of a program for rankprof.
 *
 * Nothing needs to be linked: each function looks for the profiler in the running process, and does
 * nothing without it. With a C library older than glibc 2.34, add -ldl.
 *
 *     rankprof_region_begin("solve");
 *     ...
 *     rankprof_region_end("solve");
 *
 * Regions nest, and belong to the thread that opens them; a thread that has opened none follows the
 * main thread. Ending a region also ends those still open inside it. Pausing holds for the whole
 * process, like MPI_Pcontrol(0) and MPI_Pcontrol(1). All functions are thread-safe. */
#ifndef RANKPROF_H
#define RANKPROF_H

#include <dlfcn.h>
#include <stddef.h>

/* Calls the profiler's function of the same name, which it looks up once. */
#define RANKPROF_FORWARD(parameters, arguments)                \
    static char absent;                                        \
    static void *found;                                        \
    void *address = __atomic_load_n(&found, __ATOMIC_RELAXED); \
    void(*function) parameters;                                \
    if (!address) {                                            \
        address = dlsym(NULL, __func__);                       \
        address = address ? address : &absent;                 \
        __atomic_store_n(&found, address, __ATOMIC_RELAXED);   \
    }                                                          \
    __builtin_memcpy(&function, &address, sizeof function);    \
    if (address != &absent)                                    \
    function arguments

static __inline__ void rankprof_region_begin(const char *name)
{
    RANKPROF_FORWARD((const char *), (name));
}

static __inline__ void rankprof_region_end(const char *name)
{
    RANKPROF_FORWARD((const char *), (name));
}

static __inline__ void rankprof_pause(void)
{
    RANKPROF_FORWARD((void), ());
}

static __inline__ void rankprof_resume(void)
{
    RANKPROF_FORWARD((void), ());
}

#undef RANKPROF_FORWARD

#endif
