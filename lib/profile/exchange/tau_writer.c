/* Flat rows, path rows, metadata and the matrix, as ParaProf, pprof and Hatchet read them. */
#include "profile/exchange/tau_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

#include "profile/decimal.h"
#include "profile/exchange/export.h"
#include "profile/exchange/tau_names.h"
#include "profile/packing.h"
#include "profile/threads.h"

enum {
    ROOT_TIMER = 0,
    WRITE_BYTES = 256 << 10,
    PATHS_WORTH_THREADS = 1000,
};

#define ARROW " => "

struct timer {
    char *name;
    bool is_mpi;
    bool used; /* by the thread that is being written */
};

/* Places that differ only in a TAU_ROOT_TIMER at their start are one path. */
struct path {
    size_t parent;
    size_t timer;
    size_t length;  /* of its name after the root */
    bool recursive; /* the timer is among the callers too, which hold its inclusive values */
    bool used;
};

/* In the arrays below, each path or timer has one of these for each quantity. For calls, the
 * inclusive value counts the calls that it makes. */
struct values {
    uint64_t exclusive;
    uint64_t inclusive;
};

struct metric {
    size_t quantity;
    char *name;
    char *directory;
};

struct tau_writer {
    const struct export_tree *tree;
    ARRAY(struct metric) metrics;
    ARRAY(struct timer) timers;
    struct key_map timer_numbers;
    ARRAY(struct path) paths;
    size_t *path_of_place;
    struct values *path_values;
    struct values *timer_values;
    ARRAY(size_t) used_paths;
    ARRAY(size_t) used_timers;
    ARRAY(size_t) stack;
};

static char *timer_name(struct profile *profile, const struct export_place *place)
{
    const char *function = profile_text(profile, place->function);
    const char *file = profile_text(profile, place->file);
    /* Hatchet fails on the position if a brace comes before it or a blank within it. */
    if (file && (strchr(function, '{') || strchr(file, ' ')))
        file = NULL;
    char *whole =
        file ? format_text("%s [{%s} {0,0}-{0,0}]", function, file)
             : format_text("%s%s", function, place->is_mpi && !strchr(function, ' ') ? "()" : "");
    char *name = export_name(whole, "\"", '\'');
    free(whole);
    for (char *arrow = name; (arrow = strstr(arrow, "=>"));)
        *arrow = '-';
    return name;
}

static void add_paths(struct tau_writer *writer)
{
    const struct export_tree *tree = writer->tree;
    struct key_map path_numbers = {.width = 2};
    key_map_add(&writer->timer_numbers, KEY(profile_find_text(tree->profile, TAU_ROOT_TIMER), 0));
    ARRAY_APPEND(&writer->timers)->name = copy_text(TAU_ROOT_TIMER);
    ARRAY_APPEND(&writer->paths);
    for (size_t i = 1; i < tree->places.count; i++) {
        const struct export_place *place = &tree->places.items[i];
        struct path path = {
            .parent = writer->path_of_place[place->parent],
            .timer = key_map_add(&writer->timer_numbers, KEY(place->function, place->file))};
        if (path.timer == writer->timers.count)
            *ARRAY_APPEND(&writer->timers) =
                (struct timer){.name = timer_name(tree->profile, place), .is_mpi = place->is_mpi};
        if (path.timer == ROOT_TIMER)
            continue;
        writer->path_of_place[i] = 1 + key_map_add(&path_numbers, KEY(path.parent, path.timer));
        if (writer->path_of_place[i] < writer->paths.count)
            continue;
        for (size_t at = path.parent; at && !path.recursive; at = writer->paths.items[at].parent)
            path.recursive = writer->paths.items[at].timer == path.timer;
        path.length = writer->paths.items[path.parent].length + strlen(ARROW) +
                      strlen(writer->timers.items[path.timer].name);
        *ARRAY_APPEND(&writer->paths) = path;
    }
    key_map_free(&path_numbers);
}

static bool add_metrics(struct tau_writer *writer, const char *directory)
{
    const struct export_tree *tree = writer->tree;
    bool with_time = tree->has_time || !tree->events.count;
    if (with_time)
        *ARRAY_APPEND(&writer->metrics) =
            (struct metric){.quantity = QUANTITY_TIME, .name = copy_text("TIME")};
    for (size_t i = 0; i < tree->events.count; i++)
        *ARRAY_APPEND(&writer->metrics) = (struct metric){
            .quantity = QUANTITY_FIRST_COUNTER + i,
            .name = export_name(profile_text(tree->profile, tree->events.keys[i]), " /", '_')};
    if (writer->metrics.count == 1) {
        writer->metrics.items[0].directory = copy_text(directory);
        return true;
    }
    for (size_t i = 0; i < writer->metrics.count; i++) {
        struct metric *metric = &writer->metrics.items[i];
        metric->directory = format_text("%s/" TAU_METRIC_PREFIX "%s", directory, metric->name);
        if (mkdir(metric->directory, 0777) != 0)
            return report_error("cannot create %s: %s", metric->directory, strerror(errno));
    }
    return true;
}

struct tau_writer *tau_writer_new(const struct export_tree *tree, const char *directory)
{
    struct tau_writer *writer = allocate(1, sizeof *writer);
    writer->tree = tree;
    writer->timer_numbers.width = 2;
    writer->path_of_place = allocate(tree->places.count, sizeof(size_t));
    add_paths(writer);
    size_t size = tree->quantity_count * sizeof(struct values);
    writer->path_values = allocate(writer->paths.count, size);
    writer->timer_values = allocate(writer->timers.count, size);
    if (add_metrics(writer, directory))
        return writer;
    tau_writer_free(writer);
    return NULL;
}

void tau_writer_free(struct tau_writer *writer)
{
    for (size_t i = 0; i < writer->metrics.count; i++) {
        free(writer->metrics.items[i].name);
        free(writer->metrics.items[i].directory);
    }
    for (size_t i = 0; i < writer->timers.count; i++)
        free(writer->timers.items[i].name);
    key_map_free(&writer->timer_numbers);
    void *arrays[] = {writer->metrics.items,    writer->timers.items,      writer->paths.items,
                      writer->path_of_place,    writer->path_values,       writer->timer_values,
                      writer->used_paths.items, writer->used_timers.items, writer->stack.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(writer);
}

size_t tau_writer_timer(const struct tau_writer *writer, uint64_t function, uint64_t file)
{
    return key_map_find(&writer->timer_numbers, KEY(function, file));
}

/* ---- Sums ---- */

static struct values *path_values(const struct tau_writer *writer, size_t path)
{
    return writer->path_values + path * writer->tree->quantity_count;
}

static struct values *timer_values(const struct tau_writer *writer, size_t timer)
{
    return writer->timer_values + timer * writer->tree->quantity_count;
}

/* Callers come first in the list, as Hatchet needs them. */
static void use_path(struct tau_writer *writer, size_t number)
{
    writer->stack.count = 0;
    for (; !writer->paths.items[number].used; number = writer->paths.items[number].parent) {
        writer->paths.items[number].used = true;
        *ARRAY_APPEND(&writer->stack) = number;
    }
    while (writer->stack.count) {
        number = writer->stack.items[--writer->stack.count];
        size_t timer = writer->paths.items[number].timer;
        *ARRAY_APPEND(&writer->used_paths) = number;
        memset(path_values(writer, number), 0,
               writer->tree->quantity_count * sizeof(struct values));
        if (writer->timers.items[timer].used)
            continue;
        writer->timers.items[timer].used = true;
        *ARRAY_APPEND(&writer->used_timers) = timer;
        memset(timer_values(writer, timer), 0,
               writer->tree->quantity_count * sizeof(struct values));
    }
}

static void sum_paths(struct tau_writer *writer)
{
    for (size_t i = writer->used_paths.count; i-- > 0;) {
        size_t number = writer->used_paths.items[i];
        const struct path *path = &writer->paths.items[number];
        struct values *own = path_values(writer, number), *flat = timer_values(writer, path->timer);
        for (size_t quantity = 0; quantity < writer->tree->quantity_count; quantity++) {
            bool is_calls = quantity == QUANTITY_CALLS;
            if (!is_calls)
                own[quantity].inclusive += own[quantity].exclusive;
            if (number)
                path_values(writer, path->parent)[quantity].inclusive +=
                    is_calls ? own[quantity].exclusive : own[quantity].inclusive;
            flat[quantity].exclusive += own[quantity].exclusive;
            if (is_calls || !path->recursive)
                flat[quantity].inclusive += own[quantity].inclusive;
        }
    }
}

static void apply_total(struct tau_writer *writer, const struct tau_amount *given)
{
    const struct export_amount *amount = &given->amount;
    struct values *flat = &timer_values(writer, amount->place)[amount->quantity];
    if (amount->quantity == QUANTITY_CALLS) {
        if (!flat->exclusive)
            flat->exclusive = amount->value;
    } else if (amount->value > flat->inclusive) {
        if (amount->place == ROOT_TIMER)
            flat->exclusive += amount->value - flat->inclusive;
        flat->inclusive = amount->value;
    }
}

static void sum_thread(struct tau_writer *writer, const struct tau_thread_data *data)
{
    while (writer->used_paths.count)
        writer->paths.items[writer->used_paths.items[--writer->used_paths.count]].used = false;
    while (writer->used_timers.count)
        writer->timers.items[writer->used_timers.items[--writer->used_timers.count]].used = false;
    if (!data->row)
        return;
    use_path(writer, 0);
    path_values(writer, 0)[QUANTITY_CALLS].exclusive = 1;
    for (size_t i = 0; i < data->amount_count; i++) {
        const struct export_amount *amount = &data->amounts[i].amount;
        if (data->amounts[i].subject != SUBJECT_PLACE)
            continue;
        size_t path = writer->path_of_place[amount->place];
        use_path(writer, path);
        path_values(writer, path)[amount->quantity].exclusive += amount->value;
    }
    sum_paths(writer);
    for (size_t i = 0; i < data->amount_count; i++)
        if (data->amounts[i].subject != SUBJECT_PLACE)
            apply_total(writer, &data->amounts[i]);
}

/* ---- Text ---- */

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
        memcpy(mempcpy(end, ARROW, strlen(ARROW)), writer->timers.items[path->timer].name,
               own - strlen(ARROW));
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
    sum_thread(writer, data);
    struct metric_queue queue = {.writer = writer, .data = data};
    bool is_long = writer->used_paths.count >= PATHS_WORTH_THREADS;
    run_threads(is_long ? thread_count(0, writer->metrics.count) : 1, write_metrics, &queue);
    return !queue.failed;
}
