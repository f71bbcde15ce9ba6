/* The compact form of numbers in a merged file: runs of bit-packed values, compressed with zstd. */
#ifndef RANKPROF_PROFILE_PACKING_H
#define RANKPROF_PROFILE_PACKING_H

#include <zstd.h>

#include "profile/utility.h"

/* The most that one compressed blob may hold. */
#define PACKED_BYTE_LIMIT ((size_t)1 << 29)

struct bytes {
    unsigned char *items;
    size_t count;
    size_t capacity;
};

/* Makes room past the end, and returns its start. The count is left to the caller. */
unsigned char *bytes_reserve(struct bytes *bytes, size_t extra);
void bytes_append(struct bytes *bytes, const void *data, size_t length);

/* A zeroed packer is ready. */
struct packer {
    struct bytes plain;
    ZSTD_CCtx *compressor;
};

void pack_run(struct packer *packer, const uint64_t *values, size_t count);
/* Packs a row-major matrix, a few hundred rows of one column at a time. */
void pack_matrix(struct packer *packer, const uint64_t *cells, size_t rows, size_t width);
/* Appends what was packed to `output` as one blob, and starts afresh. */
void packer_flush(struct packer *packer, struct bytes *output);
void packer_free(struct packer *packer);

/* A zeroed unpacker is ready. Each function returns false for damaged input. */
struct unpacker {
    struct bytes plain;
    size_t position;
    ZSTD_DCtx *decompressor;
};

bool unpacker_load(struct unpacker *unpacker, const void *blob, size_t length);
/* Skips the run if `values` is NULL. */
bool unpack_run(struct unpacker *unpacker, uint64_t *values, size_t count);
/* Returns the matrix with `width` cells a row, to be freed, or NULL. Columns that were not stored
 * are unknown. */
uint64_t *unpack_matrix(struct unpacker *unpacker, size_t width, size_t *rows);
void unpacker_free(struct unpacker *unpacker);

#endif
