/* Turns other tools' profiles into merged files. */
#ifndef RANKPROF_PROFILE_EXCHANGE_IMPORT_H
#define RANKPROF_PROFILE_EXCHANGE_IMPORT_H

#include "profile/merge.h"

/* Tells the format from the content. The options may be NULL. */
bool import_profile(const char *path, const char *output, const struct profile_options *options);

/* ---- For importers: each is one `const struct importer` and a line in import.c. ---- */

enum {
    IMPORT_TICKS_PER_SECOND = 1000000000,
    TICKS_PER_MICROSECOND = IMPORT_TICKS_PER_SECOND / 1000000,
    IMPORT_DEPTH_LIMIT = NESTING_LIMIT - 1, /* a path may get one frame for its unknown callers */
};

struct importer {
    /* `start` is the beginning of a file, with a zero byte after it; NULL for a directory. */
    bool (*recognises)(const char *start);
    /* Ends in merge_snapshots. */
    bool (*import)(const char *path, const char *output, const struct profile_options *options);
};

extern const struct importer importer_tau_text, importer_tau_packed, importer_mpip;

/* Fills a struct NAME_row with unknown values and no references. */
void blank_row(enum table_id table, void *row);

/* A finished process that the tool measured, about which nothing else is known yet. */
struct process_row imported_process(struct encoder *encoder, uint64_t rank, uint64_t size,
                                    const char *tool);

/* Calls on the main thread, with every measurement unknown. */
struct calls_row imported_calls(uint64_t frame, uint64_t function);

/* The function and the file are text cells. The file and the line may be 0. */
uint64_t encode_named_frame(struct encoder *encoder, uint64_t parent, uint64_t function,
                            uint64_t file, uint64_t line);

void encode_thread(struct encoder *encoder, uint64_t thread, uint64_t lifetime, uint64_t mpi_time);

void encode_attribute(struct encoder *encoder, const char *kind, const char *name,
                      const char *value);

/* Rounds. Timers that subtract their own cost can end below zero, which becomes 0. NAN and values
 * that no cell can hold are unknown. */
static inline uint64_t imported_cell(double value)
{
    if (!(value < 0x1p63))
        return FORMAT_UNKNOWN;
    return value > 0 ? (uint64_t)(int64_t)(value + 0.5) : 0;
}

#endif
