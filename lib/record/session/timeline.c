/* Keeps running totals at evenly spaced moments, and drops every other one when the list is full.
 */
#include "record/session/timeline.h"

#include "record/clock.h"
#include "record/sampling/sampling.h"
#include "record/session/metadata.h"
#include "record/session/state.h"
#include "record/threads.h"

#define FIRST_WIDTH (NANOSECONDS_PER_SECOND / TIMELINE_BINS_PER_SECOND)

enum {
    MAX_EVENTS = 8,
};

/* Totals up to a moment, but the memory is the most since the point before. */
struct point {
    uint64_t moment;
    struct mpi_totals mpi;
    uint64_t memory;
    uint64_t counts[MAX_EVENTS];
};

/* Bin n runs from point n to the next. */
static struct point points[TIMELINE_BINS + 1];
static size_t closed_bins;
static uint64_t origin, width; /* monotonic nanoseconds */
static uint64_t peak_so_far;
static struct process_status last_status;
static struct counter_total events[MAX_EVENTS];
static size_t event_count;
static enum {
    NOT_BEGUN,
    WITHOUT_MPI,
    WITH_MPI
} span;

static uint64_t larger(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static struct mpi_totals process_mpi_totals(uint64_t now)
{
    bool calls_overlap = session.init_ended && session.identity->world.concurrent_calls;
    struct mpi_totals sum = {0};
    for (const struct thread_state *thread = threads_first(); thread; thread = thread->next) {
        struct mpi_totals own = thread_mpi_totals(thread, now);
        sum.calls += own.calls;
        sum.ticks = calls_overlap ? larger(sum.ticks, own.ticks) : sum.ticks + own.ticks;
        sum.bytes_sent += own.bytes_sent;
        sum.bytes_received += own.bytes_received;
    }
    return sum;
}

static struct point measure(uint64_t now, bool closes_bin)
{
    struct point point = {.moment = now, .mpi = process_mpi_totals(now)};
    /* A record that was set since the last point lies within this bin, however short it was. */
    struct process_status status = session.finalize_began ? last_status : metadata_process_status();
    point.memory = status.peak_bytes > peak_so_far ? status.peak_bytes : status.resident_bytes;
    if (closes_bin)
        peak_so_far = status.peak_bytes;
    event_count = counters_totals(events, MAX_EVENTS);
    for (size_t i = 0; i < event_count; i++)
        point.counts[i] = events[i].total;
    return point;
}

static void widen(void)
{
    for (size_t bin = 1; bin <= TIMELINE_BINS / 2; bin++) {
        uint64_t memory = larger(points[2 * bin - 1].memory, points[2 * bin].memory);
        points[bin] = points[2 * bin];
        points[bin].memory = memory;
    }
    closed_bins /= 2;
    width *= 2;
}

/* Like the elapsed time, the timeline starts anew when MPI_Init has ended. */
static void begin_if_due(uint64_t now)
{
    if (span == WITH_MPI || (span == WITHOUT_MPI && !session.init_ended))
        return;
    span = session.init_ended ? WITH_MPI : WITHOUT_MPI;
    points[0] = measure(clock_ticks(), true);
    if (span == WITHOUT_MPI)
        points[0] = (struct point){.moment = clock_origin()};
    closed_bins = 0;
    origin = now;
    width = FIRST_WIDTH;
}

static bool is_running(void)
{
    return !session.finalize_began && (span == WITH_MPI || !session.init_began);
}

uint64_t timeline_advance(uint64_t now)
{
    begin_if_due(now);
    if (!is_running())
        return UINT64_MAX;
    if (now >= origin + (closed_bins + 1) * width) {
        struct point point = measure(clock_ticks(), true);
        /* A process that was stopped has missed bins; they stay empty. */
        while (is_running() && now >= origin + (closed_bins + 1) * width) {
            points[++closed_bins] = point;
            if (closed_bins == TIMELINE_BINS)
                widen();
        }
    }
    return origin + (closed_bins + 1) * width;
}

/* Totals are read while their threads write them, and may seem to step back. */
static uint64_t growth(uint64_t *reached, uint64_t total)
{
    uint64_t step = total > *reached ? total - *reached : 0;
    *reached += step;
    return step;
}

static void save_bin(struct encoder *encoder, size_t bin, struct point *reached,
                     const struct point *end)
{
    uint64_t began = reached->moment - points[0].moment;
    uint64_t duration = growth(&reached->moment, end->moment);
    if (!duration)
        return;
    ENCODE_ROW(encoder, timeline, .bin = bin, .began = began, .duration = duration,
               .mpi_time = growth(&reached->mpi.ticks, end->mpi.ticks),
               .calls = growth(&reached->mpi.calls, end->mpi.calls),
               .bytes_sent = growth(&reached->mpi.bytes_sent, end->mpi.bytes_sent),
               .bytes_received = growth(&reached->mpi.bytes_received, end->mpi.bytes_received),
               .memory = end->memory);
    for (size_t i = 0; i < event_count; i++)
        ENCODE_ROW(encoder, timeline_counts, bin, encoder_text(encoder, events[i].event), began,
                   duration, growth(&reached->counts[i], end->counts[i]));
}

void timeline_ends(void)
{
    last_status = metadata_process_status();
}

void timeline_save(struct encoder *encoder, uint64_t now)
{
    if (span != WITH_MPI && session.init_began)
        return;
    struct point open_end = measure(now, false);
    if (session.finalize_began)
        open_end.moment = session.finalize_began;
    if (span == WITH_MPI)
        points[0].moment = session.init_ended;
    struct point reached = points[0];
    for (size_t bin = 0; bin <= closed_bins; bin++)
        save_bin(encoder, bin, &reached, bin < closed_bins ? &points[bin + 1] : &open_end);
}
