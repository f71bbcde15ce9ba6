/* Saves what the wrappers have recorded, with the peers that each call in progress waits for. */
#ifndef RANKPROF_WRAPPERS_PENDING_H
#define RANKPROF_WRAPPERS_PENDING_H

#include "format/encoder.h"

/* The `save` of the wrappers' recorder part. */
void callers_save(struct encoder *encoder, uint64_t now);

#endif
