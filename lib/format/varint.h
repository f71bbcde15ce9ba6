/* Reads the unsigned LEB128 numbers that both file formats use. */
#ifndef RANKPROF_FORMAT_VARINT_H
#define RANKPROF_FORMAT_VARINT_H

#include <stdbool.h>
#include <stdint.h>

/* Moves *cursor past one number. Fails if it runs into `end` or has more than ten bytes. */
static inline bool varint_read(const unsigned char **cursor, const unsigned char *end,
                               uint64_t *value)
{
    const unsigned char *at = *cursor;
    uint64_t result = 0;
    for (unsigned shift = 0; at < end && shift < 64; shift += 7) {
        unsigned char byte = *at++;
        result |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *cursor = at;
            *value = result;
            return true;
        }
    }
    return false;
}

#endif
