/* Fuzzes the reader of rank files, and the merge and the views behind it.
 *
 * Input that starts with the magic is a whole file. Any other is a snapshot, which the real writer
 * stores with the right checksums. It is merged beside a sound file of another rank. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "format/encoder.h"
#include "format/rank_file.h"
#include "fuzz.h"

#define FUZZED_FILE "result/rank-0.fuzz.0" RANK_FILE_SUFFIX

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static uint64_t changed_cell(uint64_t cell, unsigned *seed)
{
    uint64_t choices[] = {0,        FORMAT_UNKNOWN,    cell + 1,
                          cell - 1, rand_r(seed) % 16, UINT64_C(1) << rand_r(seed) % 64};
    return choices[rand_r(seed) % COUNT_OF(choices)];
}

static void encode_cells(struct encoder *encoder, const struct snapshot *snapshot,
                         enum table_id table, uint64_t *cells)
{
    for (size_t i = 0; i < format_tables[table].column_count; i++)
        if (format_tables[table].columns[i].type == TYPE_TEXT &&
            cells[i] <= snapshot->row_counts[0])
            cells[i] = encoder_text(encoder, snapshot->texts[cells[i]]);
    encoder_row(encoder, table, cells);
}

/* Copies a table. If it is to change, one cell changes, or a changed row is added. */
static void encode_table(struct encoder *encoder, const struct snapshot *snapshot,
                         enum table_id table, unsigned *change)
{
    size_t width = format_tables[table].column_count, count = snapshot->row_counts[table];
    size_t changed = change ? rand_r(change) % (count + count / 4 + 1) : SIZE_MAX;
    uint64_t cells[64] = {0};
    for (size_t row = 0; row < count + (change && changed >= count); row++) {
        if (count)
            memcpy(cells, snapshot->cells[table] + (row < count ? row : changed % count) * width,
                   width * sizeof *cells);
        if (row == changed || row == count) {
            uint64_t *cell = &cells[rand_r(change) % width];
            *cell = changed_cell(*cell, change);
        }
        encode_cells(encoder, snapshot, table, cells);
    }
}

/* Few changes of bytes leave a snapshot well-formed, so most changes are made to its cells. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static struct snapshot snapshot;
    static struct encoder encoder;
    if (rand_r(&seed) % 4 == 0 || snapshot_decode(&snapshot, data, size, EVERY_TABLE))
        return LLVMFuzzerMutate(data, size, max_size);
    size_t chosen;
    while (!format_tables[chosen = rand_r(&seed) % TABLE_LIMIT].name)
        continue;
    for (enum table_id table = 1; table < TABLE_LIMIT; table++)
        if (format_tables[table].name)
            encode_table(&encoder, &snapshot, table, table == chosen ? &seed : NULL);
    const struct byte_buffer *encoded = encoder_finish(&encoder);
    if (encoded->length > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, encoded->bytes, encoded->length);
    return encoded->length;
}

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
        fuzz_profile("result", &(struct profile_options){.threads = 1, .without_symbols = true},
                     data, size);
    close(file.descriptor);
    return 0;
}
