/* Writes snapshots into a rank file so that one of them is always whole. */
#include "format/rank_file.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define FIRST_OFFSET sizeof(struct rank_file_header)

static int write_at(int descriptor, const void *bytes, size_t length, uint64_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, length - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0)
            done += (size_t)written;
    }
    return 0;
}

static int store(struct rank_file *file, const void *snapshot, size_t length, uint64_t offset)
{
    uint64_t sequence = file->sequence + 1;
    struct rank_file_header header = {.version = htole32(RANK_FILE_VERSION)};
    memcpy(header.magic, RANK_FILE_MAGIC, sizeof header.magic);
    struct rank_file_slot *slot = &header.slots[sequence % 2];
    slot->sequence = htole64(sequence);
    slot->offset = htole64(offset);
    slot->length = htole64(length);
    slot->snapshot_checksum = htole32((uint32_t)crc32_z(0, snapshot, length));
    slot->slot_checksum = htole32(
        (uint32_t)crc32_z(0, (const Bytef *)slot, offsetof(struct rank_file_slot, slot_checksum)));

    int error = write_at(file->descriptor, snapshot, length, offset);
    if (!error && sequence == 1)
        error = write_at(file->descriptor, &header, sizeof header, 0);
    else if (!error)
        error = write_at(file->descriptor, slot, sizeof *slot, (char *)slot - (char *)&header);
    if (!error)
        *file = (struct rank_file){file->descriptor, sequence, offset, length};
    return error;
}

int rank_file_write(struct rank_file *file, const void *snapshot, size_t length, bool last)
{
    uint64_t front_end = FIRST_OFFSET + length;
    if (file->sequence && front_end > file->offset) {
        /* The front is taken. Go far enough back that this snapshot would then fit there. */
        uint64_t end = file->offset + file->length;
        int error = store(file, snapshot, length, end > front_end ? end : front_end);
        if (error || !last)
            return error;
    }
    int error = store(file, snapshot, length, FIRST_OFFSET);
    if (!error && last && ftruncate(file->descriptor, (off_t)front_end) != 0)
        return errno;
    return error;
}
