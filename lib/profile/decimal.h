/* Writes numbers several times faster than printf, for outputs that hold millions of them. */
#ifndef RANKPROF_PROFILE_DECIMAL_H
#define RANKPROF_PROFILE_DECIMAL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    DECIMAL_BYTES = 32
};

/* Writes value / 10^decimals, for up to 22 decimals, without trailing zeros or a final zero byte.
 * Returns the length. It may overwrite DECIMAL_BYTES. */
static inline size_t decimal_write(char *text, uint64_t value, int decimals)
{
    char digits[2 * DECIMAL_BYTES];
    char *end = digits + DECIMAL_BYTES;
    char *at = end;
    for (decimals = value ? decimals : 0; decimals > 0 && value % 10 == 0; decimals--)
        value /= 10;
    do {
        *--at = (char)('0' + value % 10);
        value /= 10;
        if (--decimals == 0)
            *--at = '.';
    } while (value || decimals >= 0);
    memcpy(text, at, DECIMAL_BYTES);
    return (size_t)(end - at);
}

#endif
