/* Imports ParaProf's packed profiles (.ppk): checks and indexes the file, then converts its ranks.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "profile/exchange/packed_input.h"
#include "profile/exchange/tau_rank.h"
#include "profile/exchange/tau_threads.h"

enum {
    NEWEST_VERSION = 2,
    NAME_COUNT_LIMIT = 1 << 22,
    METRIC_LIMIT = 1 << 10,
    EVENT_BYTES = 2 * 4 + 4 * 8,
};

typedef ARRAY(char *) text_list;

struct packed_profile {
    const char *path;
    struct packed_input input;
    size_t run_metadata; /* an offset, or 0 */
    ARRAY(struct tau_thread) thread_metadata;
    text_list metrics;
    size_t first_metric; /* time, if there is one */
    text_list groups;
    text_list timers;
    text_list timer_groups;
    text_list events;
    struct tau_threads threads;
    struct tau_rank_pool pool;
};

static uint32_t limited_count(struct packed_input *input, uint32_t limit)
{
    uint32_t count = packed_count(input);
    if (count > limit)
        packed_fail(input, "it has more metrics, names or threads than the limit");
    return input->problem ? 0 : count;
}

static size_t skip_metadata(struct packed_input *input)
{
    size_t start = input->position;
    for (uint32_t left = 2 * limited_count(input, NAME_COUNT_LIMIT); left && !input->problem;
         left--)
        packed_skip_text(input);
    return start;
}

static struct tau_thread read_thread_id(struct packed_input *input)
{
    struct tau_thread thread = {0};
    thread.rank = packed_count(input);
    thread.context = packed_count(input);
    thread.thread = packed_count(input);
    return thread;
}

static void read_header(struct packed_profile *packed)
{
    struct packed_input *input = &packed->input;
    packed_skip(input, 6);
    if (!input->problem && memcmp(input->bytes.items, "\0P\0P\0K", 6) != 0)
        packed_fail(input, "it is some other gzip file; unpack it first");
    uint32_t version = packed_count(input);
    if (packed_count(input) > NEWEST_VERSION)
        packed_fail(input, "it needs a reader for a version after 2");
    if (version >= 2)
        packed_count(input); /* the header's size */
    packed_skip(input, packed_count(input));
    if (version < 2)
        return;
    packed->run_metadata = skip_metadata(input);
    for (uint32_t left = limited_count(input, NAME_COUNT_LIMIT); left && !input->problem; left--) {
        struct tau_thread thread = read_thread_id(input);
        thread.metadata = skip_metadata(input);
        *ARRAY_APPEND(&packed->thread_metadata) = thread;
    }
}

static void read_texts(struct packed_input *input, text_list *list, uint32_t limit)
{
    for (uint32_t left = limited_count(input, limit); left && !input->problem; left--)
        *ARRAY_APPEND(list) = packed_text(input);
}

static size_t read_index(struct packed_input *input, const text_list *list)
{
    uint32_t index = packed_count(input);
    if (index >= list->count)
        packed_fail(input, "it refers to a name that it does not have");
    return index;
}

static char *read_groups(struct packed_profile *packed)
{
    struct packed_input *input = &packed->input;
    char joined[512] = "";
    size_t length = 0;
    for (uint32_t left = packed_count(input); left && !input->problem; left--) {
        size_t group = read_index(input, &packed->groups);
        if (!input->problem && length < sizeof joined)
            length += (size_t)snprintf(joined + length, sizeof joined - length, "%s%s",
                                       length ? "|" : "", packed->groups.items[group]);
    }
    return copy_text(joined);
}

static size_t timer_bytes(const struct packed_profile *packed)
{
    return 4 + 2 * 8 + packed->metrics.count * 2 * 8;
}

static void read_contents(struct packed_profile *packed)
{
    struct packed_input *input = &packed->input;
    read_texts(input, &packed->metrics, METRIC_LIMIT);
    read_texts(input, &packed->groups, NAME_COUNT_LIMIT);
    for (uint32_t left = limited_count(input, NAME_COUNT_LIMIT); left && !input->problem; left--) {
        *ARRAY_APPEND(&packed->timers) = packed_text(input);
        *ARRAY_APPEND(&packed->timer_groups) = read_groups(packed);
    }
    read_texts(input, &packed->events, NAME_COUNT_LIMIT);
    for (uint32_t left = limited_count(input, NAME_COUNT_LIMIT); left && !input->problem; left--) {
        struct tau_thread thread = read_thread_id(input);
        thread.data = input->position;
        packed_skip(input, packed_count(input) * timer_bytes(packed));
        packed_skip(input, packed_count(input) * (size_t)EVENT_BYTES);
        *ARRAY_APPEND(&packed->threads.list) = thread;
    }
    if (!packed->metrics.count || !packed->threads.list.count)
        packed_fail(input, "it holds no measurements");
    for (size_t i = packed->metrics.count; i-- > 0;)
        if (tau_metric_is_time(packed->metrics.items[i]))
            packed->first_metric = i;
}

static void convert_metadata(struct tau_rank *rank, struct packed_input *input, size_t offset)
{
    input->position = offset;
    for (uint32_t left = offset ? packed_count(input) : 0; left; left--) {
        char *name = packed_text(input), *value = packed_text(input);
        tau_rank_attribute(rank, name, trim(value));
        free(name);
        free(value);
    }
}

static void convert_timer(const struct packed_profile *packed, struct tau_rank *rank,
                          struct packed_input *input, size_t metric)
{
    size_t end = input->position + timer_bytes(packed);
    size_t timer = read_index(input, &packed->timers);
    struct tau_row row = {.values.calls = packed_double(input)};
    packed_skip(input, 8 + metric * 2 * 8);
    row.values.exclusive = packed_double(input);
    row.values.inclusive = packed_double(input);
    input->position = end;
    if (!tau_values_fit(&row.values))
        packed_fail(input, "a timer has a value that is no measurement");
    if (input->problem)
        return;
    size_t *name = &rank->timer_names.items[timer];
    if (!*name)
        *name = tau_names_add(&rank->tree.names, packed->timers.items[timer],
                              packed->timer_groups.items[timer]);
    row.name = *name;
    if (row.name)
        *ARRAY_APPEND(&rank->tree.rows) = row;
    else
        packed_fail(input, "a timer's name is empty, or a path that is too deep");
}

static void convert_metric(const struct packed_profile *packed, struct tau_rank *rank,
                           struct packed_input *input, const struct tau_thread *thread,
                           size_t metric)
{
    input->position = thread->data;
    for (uint32_t left = packed_count(input); left && !input->problem; left--)
        convert_timer(packed, rank, input, metric);
    tau_rank_end_metric(rank, thread->number, packed->metrics.items[metric],
                        metric == packed->first_metric);
}

static void convert_events(const struct packed_profile *packed, struct tau_rank *rank,
                           struct packed_input *input, uint64_t thread)
{
    for (uint32_t left = packed_count(input); left; left--) {
        size_t name = read_index(input, &packed->events);
        struct tau_event event = {.count = packed_count(input)};
        event.min = packed_double(input);
        event.max = packed_double(input);
        event.mean = packed_double(input);
        packed_double(input); /* the sum of squares */
        if (input->problem)
            return;
        char *copy = copy_text(packed->events.items[name]);
        tau_rank_event(rank, thread, copy, &event);
        free(copy);
    }
}

static bool check(const struct packed_profile *packed, const struct packed_input *input)
{
    return !input->problem ||
           report_error("cannot import %s as a .ppk file: %s", packed->path, input->problem);
}

static bool produce(void *context, size_t index, struct encoder *encoder)
{
    struct packed_profile *packed = context;
    struct packed_input input = packed->input;
    size_t count;
    const struct tau_thread *threads = tau_threads_of(&packed->threads, index, &count);
    struct tau_rank *rank =
        tau_rank_begin(&packed->pool, encoder, threads->rank, packed->threads.size, index == 0);
    ARRAY_EXTEND(&rank->timer_names, packed->timers.count - rank->timer_names.count);
    convert_metadata(rank, &input, packed->run_metadata);
    convert_metadata(rank, &input, threads->metadata);
    for (const struct tau_thread *thread = threads; thread < threads + count; thread++) {
        convert_metric(packed, rank, &input, thread, packed->first_metric);
        convert_events(packed, rank, &input, thread->number);
        for (size_t metric = 0; metric < packed->metrics.count; metric++)
            if (metric != packed->first_metric)
                convert_metric(packed, rank, &input, thread, metric);
    }
    tau_rank_end(&packed->pool, rank);
    return check(packed, &input);
}

static bool index_file(struct packed_profile *packed)
{
    read_header(packed);
    read_contents(packed);
    packed_finish(&packed->input);
    size_t thread_count = packed->threads.list.count;
    if (!check(packed, &packed->input) || !tau_threads_order(&packed->threads, packed->path))
        return false;
    if (packed->threads.list.count < thread_count)
        packed_fail(&packed->input, "it has a thread twice");
    for (size_t i = 0; i < packed->thread_metadata.count; i++) {
        const struct tau_thread *described = &packed->thread_metadata.items[i];
        struct tau_thread *thread = tau_threads_find(&packed->threads, described);
        if (thread)
            thread->metadata = described->metadata;
    }
    return check(packed, &packed->input);
}

static bool import(const char *path, const char *output, const struct profile_options *options)
{
    struct packed_profile packed = {
        .path = path, .input.file = gzopen(path, "rbe"), .pool = TAU_RANK_POOL_INITIALIZER};
    if (!packed.input.file)
        return report_error("cannot read %s: %s", path, strerror(errno));
    bool done =
        index_file(&packed) &&
        merge_snapshots(produce, &packed, packed.threads.rank_starts.count, output, options);
    text_list *lists[] = {&packed.metrics, &packed.groups, &packed.timers, &packed.timer_groups,
                          &packed.events};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t text = 0; text < lists[i]->count; text++)
            free(lists[i]->items[text]);
        free(lists[i]->items);
    }
    free(packed.input.bytes.items);
    free(packed.thread_metadata.items);
    tau_threads_free(&packed.threads);
    tau_rank_pool_free(&packed.pool);
    return done;
}

static bool recognises(const char *start)
{
    return start && strncmp(start, "\x1f\x8b", 2) == 0;
}

const struct importer importer_tau_packed = {recognises, import};
