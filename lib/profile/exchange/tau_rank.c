/* The process, threads, metadata and user events of a TAU rank. */
#include "profile/exchange/tau_rank.h"

#include <math.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

static const char *const time_metrics[] = {
    "TIME",         "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME", "CLOCK_GET_TIME",
    "LINUX_TIMERS", "CRAY_TIMERS",     "BGP_TIMERS",        "BGQ_TIMERS",
};

/* Metadata that has a place in the process row. A scale of 0 marks a text. */
static const struct {
    const char *name;
    size_t offset;
    double scale;
} process_attributes[] = {
    {"Hostname", offsetof(struct process_row, host), 0},
    {"Node Name", offsetof(struct process_row, host), 0},
    {"Executable", offsetof(struct process_row, program), 0},
    {"Command Line", offsetof(struct process_row, command), 0},
    {"pid", offsetof(struct process_row, pid), 1},
    {"Starting Timestamp", offsetof(struct process_row, started_at), TICKS_PER_MICROSECOND},
};

bool tau_metric_is_time(const char *metric)
{
    for (size_t i = 0; i < COUNT_OF(time_metrics); i++)
        if (strcasecmp(metric, time_metrics[i]) == 0)
            return true;
    return false;
}

struct tau_rank *tau_rank_begin(struct tau_rank_pool *pool, struct encoder *encoder, uint64_t rank,
                                uint64_t size, bool describes_run)
{
    pthread_mutex_lock(&pool->lock);
    struct tau_rank *taken = pool->idle ? pool->idle : allocate(1, sizeof *taken);
    pool->idle = taken->next_idle;
    pthread_mutex_unlock(&pool->lock);
    tau_tree_begin(&taken->tree, encoder);
    taken->process = imported_process(encoder, rank, size, "TAU");
    taken->describes_run = describes_run;
    taken->has_timers = false;
    return taken;
}

void tau_rank_end(struct tau_rank_pool *pool, struct tau_rank *rank)
{
    /* A file without timers only holds the place of a missing rank, which has no snapshot. */
    if (rank->has_timers)
        encoder_row(rank->tree.encoder, TABLE_process, &rank->process);
    else
        encoder_finish(rank->tree.encoder);
    pthread_mutex_lock(&pool->lock);
    rank->next_idle = pool->idle;
    pool->idle = rank;
    pthread_mutex_unlock(&pool->lock);
}

void tau_rank_pool_free(struct tau_rank_pool *pool)
{
    for (struct tau_rank *rank; (rank = pool->idle);) {
        pool->idle = rank->next_idle;
        tau_tree_free(&rank->tree);
        text_input_free(&rank->input);
        free(rank->timer_names.items);
        free(rank);
    }
}

void tau_rank_attribute(struct tau_rank *rank, const char *name, const char *value)
{
    struct encoder *encoder = rank->tree.encoder;
    for (size_t i = 0; i < COUNT_OF(process_attributes); i++) {
        if (strcmp(name, process_attributes[i].name) != 0)
            continue;
        uint64_t *cell = (uint64_t *)((char *)&rank->process + process_attributes[i].offset);
        double scale = process_attributes[i].scale, number = strtod(value, NULL);
        if (!scale && *value)
            *cell = encoder_text(encoder, value);
        else if (scale && number > 0)
            *cell = imported_cell(number * scale);
        return;
    }
    if (rank->describes_run)
        encode_attribute(encoder, "tau", name, value);
}

/* TAU does not say when MPI started, so the time before and after it stays in the elapsed time. */
static void set_moments(struct process_row *process, const struct tau_totals *totals)
{
    double init = fmin(totals->init, totals->whole);
    process->init_began = 0;
    process->init_ended = imported_cell(init * TICKS_PER_MICROSECOND);
    process->finalize_began =
        imported_cell(fmax(init, totals->whole - totals->finalize) * TICKS_PER_MICROSECOND);
    process->saved = process->finalize_ended = imported_cell(totals->whole * TICKS_PER_MICROSECOND);
}

void tau_rank_end_metric(struct tau_rank *rank, uint64_t thread, const char *metric, bool first)
{
    struct encoder *encoder = rank->tree.encoder;
    if (!first && strstr(metric, " / ")) {
        rank->tree.rows.count = 0;
        encode_attribute(encoder, "note", metric,
                         "this derived metric is left out, since ratios do not add up; "
                         "--metric computes it anew");
        return;
    }
    uint64_t event = first && tau_metric_is_time(metric) ? 0 : encoder_text(encoder, metric);
    rank->has_timers |= rank->tree.rows.count > 0;
    struct tau_totals totals = tau_tree_encode(&rank->tree, thread, event, first);
    if (event)
        ENCODE_ROW(encoder, counters, .thread = thread, .event = event,
                   .total = imported_cell(totals.whole));
    else if (thread == 0)
        set_moments(&rank->process, &totals);
    if (!first)
        return;
    double scale = event ? NAN : TICKS_PER_MICROSECOND;
    encode_thread(encoder, thread, imported_cell(totals.whole * scale),
                  imported_cell(totals.mpi * scale));
    if (totals.paths_partial)
        encode_attribute(encoder, "import", "call_paths", "partial");
    if (totals.throttled)
        encode_attribute(encoder, "note", "throttling",
                         "TAU stopped measuring some short functions during the run (group "
                         "TAU_DISABLE), so their calls and times are too low");
}

static uint64_t unless_negative(double value)
{
    return value >= 0 ? imported_cell(value * USER_EVENT_SCALE) : FORMAT_UNKNOWN;
}

static uint64_t if_negative(double value)
{
    return value < 0 ? unless_negative(-value) : FORMAT_UNKNOWN;
}

void tau_rank_event(struct tau_rank *rank, uint64_t thread, char *name,
                    const struct tau_event *event)
{
    struct encoder *encoder = rank->tree.encoder;
    if (!(event->count > 0))
        return;
    name = trim(name);
    double total = event->count * event->mean;

    /* An event for each peer would make the profile grow with the square of the ranks. Those that
     * go on with " : path", and the received ones, repeat what the matrix has. */
    char *peer = after_prefix(name, TAU_SENT_TO_NODE);
    uint64_t destination;
    if (peer && take_count(&peer, &destination) && !*peer) {
        struct peers_row row;
        blank_row(TABLE_peers, &row);
        row.direction = PEER_SENT;
        row.world = 0;
        row.rank = destination < WORLD_SIZE_LIMIT ? destination : FORMAT_UNKNOWN;
        row.messages = imported_cell(event->count);
        row.bytes = imported_cell(total);
        encoder_row(encoder, TABLE_peers, &row);
    }
    if (peer || after_prefix(name, "Message size received from node "))
        return;
    ENCODE_ROW(encoder, user_events, .thread = thread, .name = encoder_text(encoder, name),
               .count = imported_cell(event->count), .total = unless_negative(total),
               .smallest = unless_negative(event->min), .largest = unless_negative(event->max),
               .negative_total = if_negative(total), .negative_smallest = if_negative(event->min),
               .negative_largest = if_negative(event->max));
}
