/* The container of a rank's snapshots: a header with two checksummed slots.
 *
 * A new snapshot never overwrites the newest whole one, so a kill at any instant leaves one of the
 * two readable. The file is named rank-RANK.LAUNCH.UNIQUE.rprof, where LAUNCH has only letters,
 * digits, '-' and '_'. In a job of more than RANKS_PER_DIRECTORY ranks, it lies in the
 * subdirectory ranks-N, with N the rank divided by that number. */
#ifndef RANKPROF_FORMAT_RANK_FILE_H
#define RANKPROF_FORMAT_RANK_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RANK_FILE_MAGIC "RANKPROF"
#define RANK_FILE_SUFFIX ".rprof"

enum {
    RANK_FILE_VERSION = 1,
    RANKS_PER_DIRECTORY = 1024,
};

/* All numbers are little-endian. */
struct rank_file_slot {
    uint64_t sequence; /* 0 for an unused slot; the higher one is newer */
    uint64_t offset;
    uint64_t length;
    uint32_t snapshot_checksum; /* CRC-32 */
    uint32_t slot_checksum;     /* CRC-32 of the 28 bytes before it */
};

struct rank_file_header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
    struct rank_file_slot slots[2];
};

/* The writer's state. Set the descriptor of an empty file and zero the rest. */
struct rank_file {
    int descriptor;
    uint64_t sequence;
    uint64_t offset; /* of the newest whole snapshot */
    uint64_t length;
};

/* Stores a snapshot; returns 0 or an errno value. After a `last` one, the file is cut down to that
 * snapshot alone. Async-signal-safe. */
int rank_file_write(struct rank_file *file, const void *snapshot, size_t length, bool last);

#endif
