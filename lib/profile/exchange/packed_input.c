/* Big-endian numbers and Java's texts from a gzip stream. */
#include "profile/exchange/packed_input.h"

#include <endian.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1 << 16
};

#define UNPACKED_BYTE_LIMIT ((size_t)2 << 30)

void packed_fail(struct packed_input *input, const char *problem)
{
    if (!input->problem)
        input->problem = problem;
}

static bool inflate_more(struct packed_input *input)
{
    if (!input->file || input->problem)
        return false;
    int got = gzread(input->file, ARRAY_EXTEND(&input->bytes, CHUNK_BYTES), CHUNK_BYTES);
    input->bytes.count -= CHUNK_BYTES - (got > 0 ? (size_t)got : 0);
    int error;
    gzerror(input->file, &error);
    if (error != Z_OK)
        packed_fail(input, error == Z_BUF_ERROR ? "it is cut short" : "its gzip data is damaged");
    return got > 0;
}

/* NULL after a problem. */
static const unsigned char *take(struct packed_input *input, size_t length)
{
    if (length > UNPACKED_BYTE_LIMIT - input->position)
        packed_fail(input, "it unpacks to more than the limit of 2 GiB");
    while (!input->problem && input->bytes.count - input->position < length)
        if (!inflate_more(input))
            packed_fail(input, "it is cut short");
    if (input->problem)
        return NULL;
    input->position += length;
    return input->bytes.items + input->position - length;
}

void packed_finish(struct packed_input *input)
{
    if (input->bytes.count > input->position || inflate_more(input))
        packed_fail(input, "there is more after the last thread");
    gzclose(input->file);
    input->file = NULL;
}

void packed_skip(struct packed_input *input, size_t length)
{
    take(input, length);
}

/* The first `length` bytes are the high end of the result. */
static uint64_t take_high_bytes(struct packed_input *input, size_t length)
{
    uint64_t value = 0;
    const unsigned char *bytes = take(input, length);
    if (bytes)
        memcpy(&value, bytes, length);
    return be64toh(value);
}

uint32_t packed_count(struct packed_input *input)
{
    uint64_t count = take_high_bytes(input, 4) >> 32;
    if (count > INT32_MAX)
        packed_fail(input, "it has a negative count");
    return input->problem ? 0 : (uint32_t)count;
}

double packed_double(struct packed_input *input)
{
    uint64_t bits = take_high_bytes(input, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void packed_skip_text(struct packed_input *input)
{
    take(input, take_high_bytes(input, 2) >> 48);
}

/* The ten bits of a UTF-16 surrogate that Java wrote as three bytes, or -1. */
static int surrogate(const unsigned char *bytes, unsigned mark)
{
    if (bytes[0] != 0xed || (bytes[1] & 0xf0) != mark || (bytes[2] & 0xc0) != 0x80)
        return -1;
    return (bytes[1] & 0x0f) << 6 | (bytes[2] & 0x3f);
}

char *packed_text(struct packed_input *input)
{
    size_t length = take_high_bytes(input, 2) >> 48;
    const unsigned char *bytes = take(input, length);
    unsigned char *text = allocate(length + 1, 1), *end = text;
    for (size_t i = 0; bytes && i < length; i++) {
        int high = length - i >= 6 ? surrogate(bytes + i, 0xa0) : -1;
        int low = high >= 0 ? surrogate(bytes + i + 3, 0xb0) : -1;
        if (low < 0) {
            *end++ = bytes[i];
            continue;
        }
        unsigned character = 0x10000 + ((unsigned)high << 10 | (unsigned)low);
        *end++ = (unsigned char)(0xf0 | character >> 18);
        for (int shift = 12; shift >= 0; shift -= 6)
            *end++ = (unsigned char)(0x80 | (character >> shift & 0x3f));
        i += 5;
    }
    return (char *)text;
}
