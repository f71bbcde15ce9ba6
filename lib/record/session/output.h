/* The result directory and this process's file in it. Only the writer calls the last three. */
#ifndef RANKPROF_RECORD_SESSION_OUTPUT_H
#define RANKPROF_RECORD_SESSION_OUTPUT_H

#include "format/encoder.h"
#include "record/session/state.h"

/* Names the directory, without touching the file system. */
void output_start(void);

/* Absolute, so that it holds wherever the program moves. */
const char *output_directory(void);

/* Stores a snapshot, creating the file if need be. A file made for another identity is replaced. A
 * failure is told once, and does not keep later snapshots from being tried. */
void output_store(const struct identity *identity, const struct byte_buffer *snapshot, bool last);

/* Removes the file, if there is one. */
void output_discard(void);

/* Says once where the profile is, if anything was stored. */
void output_announce(void);

#endif
