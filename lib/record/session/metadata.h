/* What a profile says about the process, its machine and its environment. */
#ifndef RANKPROF_RECORD_SESSION_METADATA_H
#define RANKPROF_RECORD_SESSION_METADATA_H

#include "format/encoder.h"
#include "record/session/state.h"

/* Copies what the program might change later. */
void metadata_start(void);

/* Saves the attributes, and fills in the columns of `row` on the process and its resources. */
void metadata_save(struct encoder *encoder, const struct identity *identity,
                   struct process_row *row);

/* FORMAT_UNKNOWN where /proc does not tell. Async-signal-safe. */
struct process_status {
    uint64_t resident_bytes;
    uint64_t peak_bytes;
    uint64_t threads;
};

struct process_status metadata_process_status(void);

#endif
