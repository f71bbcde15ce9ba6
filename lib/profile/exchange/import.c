/* Chooses the importer for a path, and holds the rows that all importers write alike. */
#include "profile/exchange/import.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const struct importer *const importers[] = {
    &importer_tau_packed,
    &importer_mpip,
    &importer_tau_text,
};

static bool read_start(const char *path, char *start, size_t size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return report_error("cannot read %s: %s", path, strerror(errno));
    start[fread(start, 1, size - 1, file)] = '\0';
    fclose(file);
    return true;
}

bool import_profile(const char *path, const char *output, const struct profile_options *options)
{
    struct stat input;
    if (stat(path, &input) != 0)
        return report_error("cannot read %s: %s", path, strerror(errno));
    bool directory = S_ISDIR(input.st_mode);
    if (!directory && !S_ISREG(input.st_mode))
        return report_error("%s is neither a file nor a directory", path);

    char start[4096];
    if (!directory && !read_start(path, start, sizeof start))
        return false;
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (importers[i]->recognises(directory ? NULL : start))
            return importers[i]->import(path, output, options);
    return report_error("%s is %s: import takes TAU's profile.N.N.N files, a .ppk file or an mpiP "
                        "report (in ASCII or UTF-8)",
                        path, input.st_size ? "in no known format" : "empty");
}

void blank_row(enum table_id table, void *row)
{
    const struct format_table *format = &format_tables[table];
    for (size_t i = 0; i < format->column_count; i++) {
        uint64_t cell = format->columns[i].type >= TYPE_TEXT ? 0 : FORMAT_UNKNOWN;
        memcpy((char *)row + i * sizeof cell, &cell, sizeof cell);
    }
}

struct process_row imported_process(struct encoder *encoder, uint64_t rank, uint64_t size,
                                    const char *tool)
{
    struct process_row row;
    blank_row(TABLE_process, &row);
    row.launch = encoder_text(encoder, "imported");
    row.world = 0;
    row.rank = rank;
    row.size = size;
    row.state = PROCESS_FINISHED;
    row.ticks_per_second = IMPORT_TICKS_PER_SECOND;
    row.paused = 0;
    encode_attribute(encoder, "import", "tool", tool);
    return row;
}

struct calls_row imported_calls(uint64_t frame, uint64_t function)
{
    struct calls_row row;
    blank_row(TABLE_calls, &row);
    row.thread = 0;
    row.frame = frame;
    row.function = function;
    return row;
}

uint64_t encode_named_frame(struct encoder *encoder, uint64_t parent, uint64_t function,
                            uint64_t file, uint64_t line)
{
    return ENCODE_ROW(encoder, frames, .parent = parent, .kind = FRAME_NAMED,
                      .module = file ? ENCODE_ROW(encoder, modules, .path = file) : 0,
                      .offset = line, .name = function);
}

void encode_thread(struct encoder *encoder, uint64_t thread, uint64_t lifetime, uint64_t mpi_time)
{
    struct threads_row row;
    blank_row(TABLE_threads, &row);
    row.thread = thread;
    row.kind = thread ? THREAD_PROGRAM : THREAD_MAIN;
    row.instances = 1;
    row.lifetime = lifetime;
    row.mpi_time = mpi_time;
    encoder_row(encoder, TABLE_threads, &row);
}

void encode_attribute(struct encoder *encoder, const char *kind, const char *name,
                      const char *value)
{
    ENCODE_ROW(encoder, attributes, .kind = encoder_text(encoder, kind),
               .name = encoder_text(encoder, name), .value = encoder_text(encoder, value));
}
