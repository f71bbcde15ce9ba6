/* Fuzzes the reader of rank files, and the merge and the views behind it.
 *
 * Input that starts with the magic is a whole file. Any other is a snapshot, which the real writer
 * stores with the right checksums. It is merged beside a sound file of another rank. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "format/rank_file.h"
#include "fuzz.h"

#define FUZZED_FILE "result/rank-0.fuzz.0" RANK_FILE_SUFFIX

static bool can_be_decoded(int descriptor)
{
    struct rank_file_reader reader = {0};
    struct snapshot snapshot = {0};
    bool decoded = !rank_file_read(&reader, descriptor) &&
                   !snapshot_decode(&snapshot, reader.bytes, reader.length, EVERY_TABLE);
    snapshot_free(&snapshot);
    rank_file_reader_free(&reader);
    return decoded;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t magic = strlen(RANK_FILE_MAGIC);
    bool is_file = size >= magic && memcmp(data, RANK_FILE_MAGIC, magic) == 0;
    fuzz_save(FUZZED_FILE, data, is_file ? size : 0);
    struct rank_file file = {.descriptor = open(FUZZED_FILE, O_RDWR)};
    if (!is_file && rank_file_write(&file, data, size, true) != 0)
        abort();
    if (can_be_decoded(file.descriptor))
        fuzz_profile("result", &(struct profile_options){.threads = 1, .without_symbols = true});
    close(file.descriptor);
    return 0;
}
