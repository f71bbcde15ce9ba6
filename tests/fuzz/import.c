/* Fuzzes the importers, and the merge and the views behind them. The seeds choose the format. Input
 * that starts like an unpacked .ppk file is packed first, to get past gzip's checksum. */
#include <string.h>
#include <zlib.h>

#include "fuzz.h"
#include "profile/exchange/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_unpacked = size >= 2 && memcmp(data, "\0P", 2) == 0;
    gzFile file = gzopen("input", is_unpacked ? "wb0" : "wbT");
    if (gzwrite(file, data, (unsigned)size) != (int)size || gzclose(file) != Z_OK)
        abort();
    /* The views take far longer than the parsers, so only some inputs go through them. */
    if (import_profile("input", "imported.db", &(struct profile_options){.threads = 1}) &&
        crc32_z(0, data, size) % 8 == 0)
        fuzz_profile("imported.db", NULL, data, size);
    return 0;
}
