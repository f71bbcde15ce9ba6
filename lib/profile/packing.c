/* A run is its smallest value, a number of bits, and each value's distance from the smallest in
 * that many bits. One is added to every value first, so that "unknown" becomes 0. */
#include "profile/packing.h"

#include <endian.h>
#include <string.h>

#include "format/decoder.h"
#include "format/varint.h"

enum {
    WORD_BYTES = 8,
    RUN_HEADER_BYTES = 11,
    WIDEST_PACKED = 56, /* a value and up to 7 bits before it fit one word */
    MATRIX_RUN = 256,
    MATRIX_CELL_LIMIT = 1 << 28,
    COMPRESSION_LEVEL = 1,
};

unsigned char *bytes_reserve(struct bytes *bytes, size_t extra)
{
    if (!bytes->items || bytes->capacity - bytes->count < extra) {
        bytes->capacity = bytes->count + extra + bytes->capacity / 2;
        bytes->items = reallocate(bytes->items, bytes->capacity, 1);
    }
    return bytes->items + bytes->count;
}

void bytes_append(struct bytes *bytes, const void *data, size_t length)
{
    if (length)
        memcpy(bytes_reserve(bytes, length), data, length);
    bytes->count += length;
}

void pack_run(struct packer *packer, const uint64_t *values, size_t count)
{
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = values[i] + 1;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    unsigned bits = high > low ? 64 - __builtin_clzll(high - low) : 0;
    if (bits > WIDEST_PACKED)
        bits = 64;

    unsigned char *at = bytes_reserve(&packer->plain, RUN_HEADER_BYTES + (count + 1) * WORD_BYTES);
    uint64_t rest = low;
    for (; rest >= 0x80; rest >>= 7)
        *at++ = (unsigned char)(rest | 0x80);
    *at++ = (unsigned char)rest;
    *at++ = (unsigned char)bits;
    packer->plain.count = (size_t)(at - packer->plain.items) + (count * bits + 7) / 8;

    uint64_t pending = 0;
    unsigned filled = 0;
    for (size_t i = 0; bits && i < count; i++) {
        pending |= (values[i] + 1 - low) << filled;
        uint64_t word = htole64(pending);
        memcpy(at, &word, sizeof word);
        filled += bits;
        at += filled / 8;
        pending = bits == 64 ? 0 : pending >> (filled & ~7U);
        filled %= 8;
    }
}

void pack_matrix(struct packer *packer, const uint64_t *cells, size_t rows, size_t width)
{
    pack_run(packer, KEY(rows, width), 2);
    for (size_t first = 0; first < rows; first += MATRIX_RUN) {
        size_t count = rows - first < MATRIX_RUN ? rows - first : MATRIX_RUN;
        for (size_t column = 0; column < width; column++) {
            uint64_t run[MATRIX_RUN];
            for (size_t i = 0; i < count; i++)
                run[i] = cells[(first + i) * width + column];
            pack_run(packer, run, count);
        }
    }
}

void packer_flush(struct packer *packer, struct bytes *output)
{
    if (!packer->compressor) {
        packer->compressor = must_have(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_checksumFlag, 1);
    }
    size_t bound = ZSTD_compressBound(packer->plain.count);
    size_t length = ZSTD_compress2(packer->compressor, bytes_reserve(output, bound), bound,
                                   packer->plain.items, packer->plain.count);
    if (ZSTD_isError(length))
        must_have(NULL); /* with room for the worst case, only memory can run out */
    output->count += length;
    packer->plain.count = 0;
}

void packer_free(struct packer *packer)
{
    free(packer->plain.items);
    ZSTD_freeCCtx(packer->compressor);
    *packer = (struct packer){0};
}

bool unpacker_load(struct unpacker *unpacker, const void *blob, size_t length)
{
    unpacker->plain.count = unpacker->position = 0;
    unsigned long long size = ZSTD_getFrameContentSize(blob, length);
    if (size > PACKED_BYTE_LIMIT)
        return false;
    if (!unpacker->decompressor)
        unpacker->decompressor = must_have(ZSTD_createDCtx());
    /* Unpacking reads whole words, so the last one reaches past the end. */
    unsigned char *plain = bytes_reserve(&unpacker->plain, size + WORD_BYTES);
    if (ZSTD_decompressDCtx(unpacker->decompressor, plain, size, blob, length) != size)
        return false;
    memset(plain + size, 0, WORD_BYTES);
    unpacker->plain.count = size;
    return true;
}

bool unpack_run(struct unpacker *unpacker, uint64_t *values, size_t count)
{
    const unsigned char *at = unpacker->plain.items + unpacker->position;
    const unsigned char *end = unpacker->plain.items + unpacker->plain.count;
    uint64_t low;
    if (!varint_read(&at, end, &low) || at == end)
        return false;
    size_t bits = *at++;
    size_t length = (count * bits + 7) / 8;
    if ((bits > WIDEST_PACKED && bits != 64) || length > (size_t)(end - at))
        return false;
    unpacker->position = (size_t)(at - unpacker->plain.items) + length;

    uint64_t mask = bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
    for (size_t i = 0, bit = 0; values && i < count; i++, bit += bits) {
        uint64_t word;
        memcpy(&word, at + bit / 8, sizeof word);
        values[i] = (le64toh(word) >> bit % 8 & mask) + low - 1;
    }
    return true;
}

uint64_t *unpack_matrix(struct unpacker *unpacker, size_t width, size_t *rows)
{
    uint64_t shape[2];
    if (!unpack_run(unpacker, shape, 2) || shape[0] > MATRIX_CELL_LIMIT / width || !shape[1] ||
        shape[1] > MATRIX_RUN || shape[0] / MATRIX_RUN * shape[1] > unpacker->plain.count)
        return NULL;
    *rows = shape[0];
    uint64_t *cells = reallocate(NULL, *rows, width * sizeof *cells);
    for (size_t first = 0; first < *rows; first += MATRIX_RUN) {
        size_t count = *rows - first < MATRIX_RUN ? *rows - first : MATRIX_RUN;
        for (size_t column = 0; column < width || column < shape[1]; column++) {
            uint64_t run[MATRIX_RUN];
            if (column >= shape[1]) {
                memset(run, 0xff, sizeof run);
            } else if (!unpack_run(unpacker, run, count)) {
                free(cells);
                return NULL;
            }
            for (size_t i = 0; column < width && i < count; i++)
                cells[(first + i) * width + column] = run[i];
        }
    }
    return cells;
}

void unpacker_free(struct unpacker *unpacker)
{
    free(unpacker->plain.items);
    ZSTD_freeDCtx(unpacker->decompressor);
    *unpacker = (struct unpacker){0};
}
