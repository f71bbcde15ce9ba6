/* Makes one merged file from the snapshots of many processes. */
#ifndef RANKPROF_PROFILE_MERGE_H
#define RANKPROF_PROFILE_MERGE_H

#include "format/encoder.h"
#include "profile/profile.h"

/* Encodes process number `index` as a rank would: one process row with rank, size and
 * ticks_per_second, and any other rows; or nothing at all, for a missing rank. The merge finishes
 * the encoder. Returns false after reporting an error, which ends the merge. It is called on
 * several threads at once, unless the options ask for one thread. */
typedef bool snapshot_producer(void *context, size_t index, struct encoder *encoder);

/* Merges `count` snapshots, which should come in order of rank. The output appears whole or not
 * at all. The options may be NULL. */
bool merge_snapshots(snapshot_producer *produce, void *context, size_t count, const char *output,
                     const struct profile_options *options);

#endif
