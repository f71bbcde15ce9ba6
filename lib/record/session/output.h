/* This process's file in the result directory. Only the writer calls these. */
#ifndef RANKPROF_RECORD_SESSION_OUTPUT_H
#define RANKPROF_RECORD_SESSION_OUTPUT_H

#include "format/encoder.h"
#include "record/session/state.h"

/* Stores a snapshot, creating the file if need be. A file made for another identity is replaced. A
 * failure is told once, and does not keep later snapshots from being tried. */
void output_store(const struct identity *identity, const struct byte_buffer *snapshot, bool last);

/* Removes the file, if there is one. */
void output_discard(void);

/* Says once where the profile is, if this is the lowest rank that has stored anything there. */
void output_announce(void);

#endif
