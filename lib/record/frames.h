/* The one call tree of the process. A frame's number names the whole path that ends in it, and is
 * its row in the frames table. 0 is the root.
 *
 * All functions but frames_start are lock-free and async-signal-safe. */
#ifndef RANKPROF_RECORD_FRAMES_H
#define RANKPROF_RECORD_FRAMES_H

#include <stdint.h>

#include "format/encoder.h"

enum {
    MAX_STACK_DEPTH = 128,
};

/* The frames that stand in for what is not known. They are children of the root. */
enum {
    ROOT_FRAME,
    CUT_FRAME,
    INCOMPLETE_FRAME,
    FOLDED_FRAME,
};

bool frames_start(void);

/* Returns the path that leads from `outermost` through `addresses`, which are innermost first and
 * each lie within an instruction: pass a return address less one. FOLDED_FRAME if the tree is
 * full. */
uint32_t frames_intern(uint32_t outermost, const uintptr_t *addresses, size_t count);

/* Call after saving whatever refers to frames, and before modules_save. */
void frames_save(struct encoder *encoder);

#endif
