/* The program and its shared libraries: turns addresses into (module, offset) pairs. */
#ifndef RANKPROF_RECORD_MODULES_H
#define RANKPROF_RECORD_MODULES_H

#include <stdint.h>

#include "format/encoder.h"

struct code_location {
    uint32_t module; /* row of the modules table; 0 if the address lies in no module */
    uint64_t offset; /* the ELF virtual address; the plain address if it lies in no module */
};

/* Takes note of what was loaded or unloaded since the last call. Not async-signal-safe. */
void modules_refresh(void);

/* Async-signal-safe. */
struct code_location modules_locate(uintptr_t address);

/* Saves every module that was ever seen. */
void modules_save(struct encoder *encoder);

#endif
