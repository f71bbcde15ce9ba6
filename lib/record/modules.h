/* The program and its shared libraries: turns addresses into (module, offset) pairs.
 *
 * Only modules_refresh takes the loader's lock. The rest is lock-free and async-signal-safe, and
 * finds newly loaded code by itself. */
#ifndef RANKPROF_RECORD_MODULES_H
#define RANKPROF_RECORD_MODULES_H

#include <stdint.h>

#include "format/encoder.h"

/* One file at one address. It lives for ever, also once the code is unloaded. */
struct module {
    uint32_t row; /* in the modules table */
    uintptr_t start;
    uintptr_t end;
    uintptr_t bias;         /* what the loader added to the file's addresses */
    uintptr_t unwind_index; /* the address of .eh_frame_hdr, or 0 */
    uintptr_t displacement; /* of a second mapping of code, from where the loader put it */
    uint64_t inode;         /* 0 only for the vDSO */
    const char *path;
    const char *build_id; /* hexadecimal, or NULL */
};

struct code_location {
    uint32_t module; /* row of the modules table; 0 if the address lies in no module */
    uint64_t offset; /* the ELF virtual address; the plain address if it lies in no module */
};

/* Takes note of what was loaded or unloaded since the last call. Call it after dlclose. */
void modules_refresh(void);

/* The module whose code holds the address, or NULL. */
const struct module *modules_find(uintptr_t address);

/* The same for an address that most likely lies in none, such as one of data. It does not look for
 * newly loaded code. */
const struct module *modules_find_known(uintptr_t address);

struct code_location modules_locate(uintptr_t address);

/* Saves every module that was ever seen. */
void modules_save(struct encoder *encoder);

#endif
