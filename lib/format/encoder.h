/* Builds one snapshot from rows given in any order.
 *
 * The encoder takes its memory from mmap, so it works while another thread has crashed inside
 * malloc. It belongs to one thread at a time. A zeroed encoder is empty and ready. */
#ifndef RANKPROF_FORMAT_ENCODER_H
#define RANKPROF_FORMAT_ENCODER_H

#include <stdbool.h>

#include "format/tables.h"

struct byte_buffer {
    unsigned char *bytes;
    size_t length;
    size_t capacity;
};

struct encoder {
    struct byte_buffer tables[TABLE_LIMIT]; /* number 0 holds the texts */
    uint64_t row_counts[TABLE_LIMIT];
    struct byte_buffer text_index;
    struct byte_buffer output;
    bool out_of_memory;
};

/* Returns the cell that refers to this text, which is copied; 0 for NULL. */
uint64_t encoder_text(struct encoder *encoder, const char *text);

/* Appends a struct NAME_row to TABLE_NAME, and returns the cell that refers to it. */
uint64_t encoder_row(struct encoder *encoder, enum table_id table, const void *row);

#define ENCODE_ROW(encoder, name, ...) \
    encoder_row(encoder, TABLE_##name, &(struct name##_row){__VA_ARGS__})

/* Returns the snapshot, valid until the next finish, or NULL if memory ran out. The encoder is
 * then empty again. */
const struct byte_buffer *encoder_finish(struct encoder *encoder);

void encoder_free(struct encoder *encoder);

#endif
