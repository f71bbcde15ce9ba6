/* Finds the newest whole snapshot in a rank file. */
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "format/decoder.h"
#include "format/rank_file.h"

/* A running rank can replace both snapshots between two of our reads. */
enum {
    ATTEMPTS = 4
};

const char rank_file_unwritten[] = "it is empty";
static const char truncated[] = "it is truncated";
static const char damaged[] = "it is damaged (wrong checksum)";

static ssize_t read_at(int descriptor, void *bytes, size_t length, uint64_t offset)
{
    size_t done = 0;
    while (done < length) {
        ssize_t got =
            pread(descriptor, (char *)bytes + done, length - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        if (got > 0)
            done += (size_t)got;
    }
    return (ssize_t)done;
}

static const char *read_header(int descriptor, struct rank_file_header *header)
{
    static const struct rank_file_header unwritten;
    *header = unwritten;
    ssize_t length = read_at(descriptor, header, sizeof *header, 0);
    if (length < 0)
        return strerror(errno);
    if (memcmp(header, &unwritten, sizeof *header) == 0)
        return rank_file_unwritten;
    size_t magic_length =
        (size_t)length < sizeof header->magic ? (size_t)length : sizeof header->magic;
    if (memcmp(header->magic, RANK_FILE_MAGIC, magic_length) != 0)
        return "it is not a rankprof rank file";
    if ((size_t)length < sizeof *header)
        return truncated;
    if (le32toh(header->version) > RANK_FILE_VERSION)
        return "it was written by a newer version of rankprof";
    return NULL;
}

/* Returns 0 for a slot that is unused or torn. */
static uint64_t slot_sequence(const struct rank_file_slot *slot)
{
    uLong checksum =
        crc32_z(0, (const Bytef *)slot, offsetof(struct rank_file_slot, slot_checksum));
    return checksum == le32toh(slot->slot_checksum) ? le64toh(slot->sequence) : 0;
}

static const char *read_slot(struct rank_file_reader *reader, int descriptor,
                             const struct rank_file_slot *slot)
{
    uint64_t length = le64toh(slot->length);
    if (!slot_sequence(slot))
        return damaged;
    if (length > SNAPSHOT_BYTE_LIMIT || le64toh(slot->offset) > INT64_MAX / 2)
        return "its snapshot is past the size limit";
    if (reader->capacity <= length) {
        rank_file_reader_free(reader);
        reader->bytes = malloc(length + 1);
        if (!reader->bytes)
            return strerror(errno);
        reader->capacity = length + 1;
    }
    ssize_t got = read_at(descriptor, reader->bytes, length, le64toh(slot->offset));
    if (got < 0)
        return strerror(errno);
    if ((uint64_t)got < length)
        return truncated;
    reader->length = length;
    return crc32_z(0, reader->bytes, length) == le32toh(slot->snapshot_checksum) ? NULL : damaged;
}

const char *rank_file_read(struct rank_file_reader *reader, int descriptor)
{
    struct rank_file_header header;
    struct rank_file_header previous = {0};
    const char *problem = NULL;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const char *header_problem = read_header(descriptor, &header);
        if (header_problem)
            return header_problem;
        int newer = slot_sequence(&header.slots[1]) > slot_sequence(&header.slots[0]);
        /* Nobody is writing, so the newer snapshot is lost. */
        if (memcmp(&header, &previous, sizeof header) == 0)
            return read_slot(reader, descriptor, &header.slots[!newer]) ? problem : NULL;
        problem = read_slot(reader, descriptor, &header.slots[newer]);
        if (!problem)
            break;
        previous = header;
    }
    return problem;
}

void rank_file_reader_free(struct rank_file_reader *reader)
{
    free(reader->bytes);
    *reader = (struct rank_file_reader){0};
}
