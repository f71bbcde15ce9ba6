/* Turns rows into the bytes of a snapshot. */
#include "format/encoder.h"

#include <string.h>
#include <sys/mman.h>

enum {
    VARINT_BYTES = 10,
    FIRST_CAPACITY = 1 << 16,
    TEXT_INDEX_SLOTS = 1 << 11,
};

/* Remembers one recent text per hash. A text that was pushed out is merely stored twice. */
struct text_slot {
    uint32_t position;
    uint32_t number;
};

static bool reserve(struct encoder *encoder, struct byte_buffer *buffer, size_t extra)
{
    if (buffer->capacity - buffer->length >= extra)
        return true;
    size_t capacity = buffer->capacity ? buffer->capacity : FIRST_CAPACITY;
    while (capacity - buffer->length < extra)
        capacity *= 2;
    void *bytes = buffer->bytes ? mremap(buffer->bytes, buffer->capacity, capacity, MREMAP_MAYMOVE)
                                : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        encoder->out_of_memory = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

static void put_varint(struct byte_buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer->bytes[buffer->length++] = (unsigned char)(value | 0x80);
    buffer->bytes[buffer->length++] = (unsigned char)value;
}

static void put_bytes(struct byte_buffer *buffer, const void *bytes, size_t length)
{
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
}

uint64_t encoder_text(struct encoder *encoder, const char *text)
{
    if (!text)
        return 0;
    struct byte_buffer *texts = &encoder->tables[0];
    size_t size = strlen(text) + 1;
    if (!reserve(encoder, texts, size) ||
        !reserve(encoder, &encoder->text_index, TEXT_INDEX_SLOTS * sizeof(struct text_slot)))
        return 0;
    size_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + (unsigned char)text[i];
    struct text_slot *slot =
        (struct text_slot *)encoder->text_index.bytes + hash % TEXT_INDEX_SLOTS;
    if (!slot->number || strcmp((const char *)texts->bytes + slot->position, text) != 0) {
        *slot = (struct text_slot){(uint32_t)texts->length, (uint32_t)++encoder->row_counts[0]};
        put_bytes(texts, text, size);
    }
    return slot->number;
}

uint64_t encoder_row(struct encoder *encoder, enum table_id table, const void *row)
{
    size_t columns = format_tables[table].column_count;
    if (!reserve(encoder, &encoder->tables[table], columns * VARINT_BYTES))
        return 0;
    for (size_t i = 0; i < columns; i++) {
        uint64_t cell;
        memcpy(&cell, (const char *)row + i * sizeof cell, sizeof cell);
        /* Adding one makes FORMAT_UNKNOWN a single zero byte. */
        put_varint(&encoder->tables[table], cell + 1);
    }
    return ++encoder->row_counts[table];
}

const struct byte_buffer *encoder_finish(struct encoder *encoder)
{
    struct byte_buffer *output = &encoder->output;
    output->length = 0;
    for (size_t table = 0; table < TABLE_LIMIT; table++) {
        struct byte_buffer *rows = &encoder->tables[table];
        if (rows->length && reserve(encoder, output, 4 * VARINT_BYTES + rows->length)) {
            put_varint(output, table);
            put_varint(output, format_tables[table].column_count);
            put_varint(output, encoder->row_counts[table]);
            put_varint(output, rows->length);
            put_bytes(output, rows->bytes, rows->length);
        }
        rows->length = 0;
        encoder->row_counts[table] = 0;
    }
    if (encoder->text_index.bytes)
        memset(encoder->text_index.bytes, 0, TEXT_INDEX_SLOTS * sizeof(struct text_slot));
    bool failed = encoder->out_of_memory;
    encoder->out_of_memory = false;
    return failed ? NULL : output;
}

static void release(struct byte_buffer *buffer)
{
    if (buffer->bytes)
        munmap(buffer->bytes, buffer->capacity);
}

void encoder_free(struct encoder *encoder)
{
    for (size_t table = 0; table < TABLE_LIMIT; table++)
        release(&encoder->tables[table]);
    release(&encoder->text_index);
    release(&encoder->output);
    memset(encoder, 0, sizeof *encoder);
}
