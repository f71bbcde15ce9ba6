/* Writes the text files of one thread in TAU's format. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TAU_WRITER_H
#define RANKPROF_PROFILE_EXCHANGE_TAU_WRITER_H

#include "profile/exchange/export_tree.h"

/* Each has its own numbers. */
enum tau_subject {
    SUBJECT_PLACE,  /* of the export tree: exclusive values */
    SUBJECT_THREAD, /* 0: the values of the whole thread */
    SUBJECT_TIMER,  /* from tau_writer_timer: calls and inclusive values that TAU once measured */
};

struct tau_amount {
    enum tau_subject subject;
    struct export_amount amount; /* its place is the subject's number */
};

struct tau_traffic {
    uint32_t source; /* processes */
    uint32_t destination;
    uint64_t messages;
    uint64_t bytes;
};

struct tau_thread_data {
    size_t process;
    const struct process_row *row; /* NULL for a placeholder */
    uint64_t thread;
    const struct tau_amount *amounts;
    size_t amount_count;
    const struct tau_traffic *traffic; /* at most one for each destination */
    size_t traffic_count;
};

/* Makes the directories of the metrics. Returns NULL after an error. */
struct tau_writer *tau_writer_new(const struct export_tree *tree, const char *directory);
void tau_writer_free(struct tau_writer *writer);

/* The number of a function's flat row, or NOT_FOUND. */
size_t tau_writer_timer(const struct tau_writer *writer, uint64_t function, uint64_t file);

bool tau_writer_write(struct tau_writer *writer, const struct tau_thread_data *data);

#endif
