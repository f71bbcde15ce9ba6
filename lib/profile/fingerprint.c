/* Checksums the names, sizes and dates of rank files. */
#include "profile/fingerprint.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

char *fingerprint_names(char *const *paths, size_t count)
{
    uLong checksum = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = basename(paths[i]);
        checksum = crc32_z(checksum, (const Bytef *)name, strlen(name));
    }
    return format_text("%zu:%08lx", count, checksum);
}

char *fingerprint_contents(char *const *paths, size_t count, const struct timespec *since)
{
    uLong checksum = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0)
            continue;
        /* Unlike the date of the contents, this one also moves when permissions are mended. */
        struct timespec changed = status.st_ctim;
        if (since && (changed.tv_sec != since->tv_sec ? changed.tv_sec > since->tv_sec
                                                      : changed.tv_nsec >= since->tv_nsec))
            return copy_text("changing");
        checksum =
            crc32_z(checksum, (const Bytef *)KEY(status.st_size, changed.tv_sec, changed.tv_nsec),
                    3 * sizeof(uint64_t));
    }
    return format_text("%08lx", checksum);
}
