/* Flat rows, path rows, metadata and the matrix, as ParaProf, pprof and Hatchet read them. */
#include <inttypes.h>
#include <stdatomic.h>

#include "profile/decimal.h"
#include "profile/exchange/export.h"
#include "profile/exchange/tau_names.h"
#include "profile/exchange/tau_sums.h"
#include "profile/packing.h"
#include "profile/threads.h"

enum {
    WRITE_BYTES = 256 << 10,
    PATHS_WORTH_THREADS = 1000,
};

static void write_attribute(FILE *out, const char *name, const char *value)
{
    if (!value)
        return;
    fprintf(out, "<attribute><name>%s</name><value>", name);
    char *text = export_name(value, "", 0);
    for (const char *at = text; *at; at++)
        if (strchr("<>&#", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    free(text);
    fputs("</value></attribute>", out);
}

static void write_heading(FILE *out, const struct tau_writer *writer, const struct metric *metric,
                          const struct process_row *row)
{
    struct profile *profile = writer->tree->profile;
    size_t rows = row ? writer->used_timers.count + writer->used_paths.count - 1 : 0;
    fprintf(out, "%zu " TAU_FILE_MARK "_MULTI_%s\n", rows, metric->name);
    fputs("# Name Calls Subrs Excl Incl ProfileCalls # <metadata>", out);
    write_attribute(out, "Metric Name", metric->name);
    if (row) {
        write_attribute(out, "Hostname", profile_text(profile, row->host));
        write_attribute(out, "Executable", profile_text(profile, row->program));
        write_attribute(out, "Command Line", profile_text(profile, row->command));
    }
    fputs("</metadata>\n", out);
}

static void append_text(struct bytes *text, const char *more)
{
    bytes_append(text, more, strlen(more));
}

static void append_number(struct bytes *text, uint64_t number, int decimals)
{
    char *at = (char *)bytes_reserve(text, 1 + DECIMAL_BYTES);
    *at = ' ';
    text->count += 1 + decimal_write(at + 1, number, decimals);
}

/* Ends a row whose name is written. Hatchet reads only whole numbers in the root's row. */
static void append_values(struct bytes *text, const struct values *values, size_t quantity,
                          bool is_root, const char *groups)
{
    const struct values *calls = &values[QUANTITY_CALLS];
    append_text(text, "\"");
    append_number(text, calls->exclusive ? calls->exclusive : 1, 0);
    append_number(text, calls->inclusive, 0);
    uint64_t both[] = {values[quantity].exclusive, values[quantity].inclusive};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (quantity == QUANTITY_TIME && is_root)
            append_number(text, (both[i] + 500) / 1000, 0);
        else
            append_number(text, both[i], quantity == QUANTITY_TIME ? 3 : 0);
    append_text(text, " 0 GROUP=\"");
    append_text(text, groups);
    append_text(text, calls->exclusive ? "\"\n" : "|" TAU_UNCOUNTED_GROUP "\"\n");
}

static void append_path(struct bytes *text, const struct tau_writer *writer, size_t number)
{
    size_t length = writer->paths.items[number].length;
    char *end = (char *)bytes_reserve(text, length) + length;
    text->count += length;
    for (; number; number = writer->paths.items[number].parent) {
        const struct path *path = &writer->paths.items[number];
        size_t own = path->length - writer->paths.items[path->parent].length;
        end -= own;
        char *name = mempcpy(end, ARROW, sizeof ARROW - 1);
        memcpy(name, writer->timers.items[path->timer].name, (size_t)(end + own - name));
    }
}

static void write_rows(FILE *out, const struct tau_writer *writer, size_t quantity)
{
    struct bytes text = {0};
    for (size_t i = 0; i < writer->used_timers.count; i++) {
        size_t number = writer->used_timers.items[i];
        const struct timer *timer = &writer->timers.items[number];
        append_text(&text, "\"");
        append_text(&text, timer->name);
        append_values(&text, timer_values(writer, number), quantity, number == ROOT_TIMER,
                      timer->is_mpi ? "MPI" : "TAU_DEFAULT");
    }
    for (size_t i = 1; i < writer->used_paths.count; i++) {
        size_t number = writer->used_paths.items[i];
        append_text(&text, "\"" TAU_ROOT_TIMER);
        append_path(&text, writer, number);
        bool is_mpi = writer->timers.items[writer->paths.items[number].timer].is_mpi;
        append_values(&text, path_values(writer, number), quantity, false,
                      is_mpi ? "TAU_CALLPATH|MPI" : "TAU_CALLPATH|TAU_DEFAULT");
        if (text.count >= WRITE_BYTES) {
            fwrite(text.items, 1, text.count, out);
            text.count = 0;
        }
    }
    append_text(&text, "0 aggregates\n");
    fwrite(text.items, 1, text.count, out);
    free(text.items);
}

/* The sizes of single messages are not kept by peer, so each counts with the mean. */
static void write_traffic(FILE *out, const struct tau_thread_data *data)
{
    if (data->traffic_count)
        fprintf(out, "%zu userevents\n# eventname numevents max min mean sumsqr\n",
                data->traffic_count);
    for (size_t i = 0; i < data->traffic_count; i++) {
        const struct tau_traffic *traffic = &data->traffic[i];
        double mean = (double)traffic->bytes / (double)traffic->messages;
        fprintf(out, "\"" TAU_SENT_TO_NODE "%" PRIu32 "\" %" PRIu64 " %.16G %.16G %.16G %.16G\n",
                traffic->destination, traffic->messages, mean, mean, mean,
                mean * (double)traffic->bytes);
    }
}

struct metric_queue {
    const struct tau_writer *writer;
    const struct tau_thread_data *data;
    atomic_size_t next;
    atomic_bool failed;
};

static void *write_metrics(void *context)
{
    struct metric_queue *queue = context;
    const struct tau_writer *writer = queue->writer;
    const struct tau_thread_data *data = queue->data;
    for (size_t i; !queue->failed && (i = queue->next++) < writer->metrics.count;) {
        const struct metric *metric = &writer->metrics.items[i];
        char *path = format_text("%s/profile.%zu.0.%" PRIu64, metric->directory, data->process,
                                 data->thread);
        FILE *out = export_open(path);
        if (out) {
            write_heading(out, writer, metric, data->row);
            write_rows(out, writer, metric->quantity);
            write_traffic(out, data);
        }
        if (!out || !export_close(out, path))
            queue->failed = true;
        free(path);
    }
    return NULL;
}

bool tau_writer_write(struct tau_writer *writer, const struct tau_thread_data *data)
{
    tau_sum_thread(writer, data);
    struct metric_queue queue = {.writer = writer, .data = data};
    bool is_long = writer->used_paths.count >= PATHS_WORTH_THREADS;
    run_threads(is_long ? thread_count(0, writer->metrics.count) : 1, write_metrics, &queue);
    return !queue.failed;
}
