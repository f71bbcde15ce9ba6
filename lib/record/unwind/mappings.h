/* The memory of this process as the kernel sees it, which needs no lock of the loader.
 *
 * All functions are async-signal-safe, keep errno, and are no cancellation points. */
#ifndef RANKPROF_RECORD_UNWIND_MAPPINGS_H
#define RANKPROF_RECORD_UNWIND_MAPPINGS_H

#include <stdbool.h>

#include "record/modules.h"

/* Executable pages of a file. */
struct mapping {
    uintptr_t start;
    uintptr_t end;
    bool writable;
    bool replaced; /* by other memory, maybe: then the offset means nothing */
    uint64_t file_offset;
    uint64_t inode;
    uintptr_t header; /* where the file's first page is mapped; 0 if that is far away */
    const char *path;
    struct scan *scan;
};

/* Visits each mapping. Returns false if the map cannot be read. */
bool mappings_scan(void (*visit)(const struct mapping *mapping, void *context), void *context);

/* Fills in all of a module but its row; its texts last until the visit ends. Returns false if the
 * mapping is not of an ELF file. */
bool mapping_describe(const struct mapping *mapping, struct module *module);

/* Whether the page that holds the address can be read. */
bool memory_is_readable(uintptr_t address);

#endif
