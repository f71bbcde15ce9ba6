/* Reads what Java's DataOutputStream wrote into a gzip file. */
#ifndef RANKPROF_PROFILE_EXCHANGE_PACKED_INPUT_H
#define RANKPROF_PROFILE_EXCHANGE_PACKED_INPUT_H

#include <zlib.h>

#include "profile/utility.h"

/* The file is inflated only as far as it is read, so a bad one costs little. After the first
 * problem, every read gives zero or an empty text. Once `file` is NULL, copies of the input may
 * read from any position at the same time. */
struct packed_input {
    gzFile file;
    ARRAY(unsigned char) bytes;
    size_t position;
    const char *problem;
};

/* Notes the problem unless there is an earlier one. */
void packed_fail(struct packed_input *input, const char *problem);

/* Reads to the end, which verifies gzip's checksum, and closes the file. */
void packed_finish(struct packed_input *input);

void packed_skip(struct packed_input *input, size_t length);
uint32_t packed_count(struct packed_input *input); /* 32 bits, never negative */
double packed_double(struct packed_input *input);
void packed_skip_text(struct packed_input *input);
char *packed_text(struct packed_input *input); /* UTF-8, to be freed */

#endif
