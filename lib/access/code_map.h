/* Which code a thread may run in a burst, and where the global variables lie. Async-signal-safe. */
#ifndef RANKPROF_ACCESS_CODE_MAP_H
#define RANKPROF_ACCESS_CODE_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum code_class {
    CODE_RECORDED,
    CODE_SILENT,   /* translated, so that the burst goes on, but not recorded */
    CODE_WRAPPERS, /* librankprof.so: a call into it runs natively, and so does MPI behind it */
    CODE_NATIVE,
};

enum code_class code_class_of(const char *path);

struct code_range {
    uintptr_t start;
    uintptr_t end;
    uintptr_t module_start; /* with its data */
    uintptr_t module_end;
    uint32_t identity; /* differs for another file at the same place */
    uint32_t name;     /* a hash of the path; 0 for the kernel's own code */
    enum code_class class;
    bool is_used; /* set by whoever translates it */
};

enum {
    MAX_CODE_RANGES = 4096,
};

/* A zeroed map is empty. */
struct code_map {
    uint64_t signature;
    atomic_bool is_in_doubt;
    atomic_bool is_changing;
    size_t count;
    struct code_range ranges[MAX_CODE_RANGES];
};

/* Returns true if the process's code has changed since the last call. */
bool code_map_refresh(struct code_map *map);

/* Whether the ranges in use are still mapped as they were. This is much quicker than a refresh, but
 * learns of no new code. */
bool code_map_still_holds(const struct code_map *map);

/* For any thread to call when these bytes may have changed. Returns whether they hold code. */
bool code_map_doubt(struct code_map *map, uintptr_t start, size_t size);

/* NULL for code that belongs to no file, or that can be overwritten. */
const struct code_range *code_map_find(const struct code_map *map, uintptr_t address);

/* Whether these bytes hold any code or global variable. */
bool code_map_overlaps(const struct code_map *map, uintptr_t start, size_t size);

#endif
