/* Notes how the totals grew in each of a row of even bins, and unites neighbours when it is full.
 */
#include "record/session/timeline.h"

#include <sys/param.h>

#include "record/arena.h"
#include "record/clock.h"
#include "record/regions.h"
#include "record/session/amounts.h"
#include "record/session/metadata.h"
#include "record/session/state.h"

#define FIRST_WIDTH (NANOSECONDS_PER_SECOND / TIMELINE_BINS_PER_SECOND)

/* Bin n runs from edge n to the next. */
struct edge {
    uint64_t moment;
    uint64_t memory; /* the most since the edge before */
};

struct step {
    struct step *next;
    size_t bin;
    struct amounts growth;
};

/* Of the process or a region. Bins in which nothing grew have no step. */
struct track {
    struct amounts reached;
    struct step *steps; /* the latest first */
    struct step *spare;
};

static struct edge edges[TIMELINE_BINS + 1];
static struct track tracks[MAX_REGIONS + 1];
static size_t track_count;
static size_t closed_bins;
static uint64_t origin, width; /* monotonic nanoseconds */
static uint64_t peak_so_far;
static struct process_status last_status;
static enum {
    NOT_BEGUN,
    WITHOUT_MPI,
    WITH_MPI
} span;

static struct edge measure_edge(uint64_t now, bool closes_bin)
{
    /* A record that was set since the last edge lies within this bin, however short it was. */
    struct process_status status = session.finalize_began ? last_status : metadata_process_status();
    struct edge edge = {now, status.peak_bytes > peak_so_far ? status.peak_bytes
                                                             : status.resident_bytes};
    if (closes_bin)
        peak_so_far = status.peak_bytes;
    return edge;
}

/* Totals are read while their threads write them, and may seem to step back. */
static bool find_growth(struct amounts *growth, const struct amounts *reached,
                        const struct amounts *total)
{
    bool grew = false;
    for (size_t i = 0; i < AMOUNT_LIMIT; i++) {
        growth->of[i] = MAX(total->of[i], reached->of[i]) - reached->of[i];
        grew |= growth->of[i] > 0;
    }
    return grew;
}

static void add_amounts(struct amounts *sum, const struct amounts *more)
{
    for (size_t i = 0; i < AMOUNT_LIMIT; i++)
        sum->of[i] += more->of[i];
}

static void retire(struct track *track, struct step **link)
{
    struct step *step = *link;
    *link = step->next;
    step->next = track->spare;
    track->spare = step;
}

/* The process's own steps lie outside the memory cap. */
static struct step *new_step(struct track *track)
{
    static struct step own[TIMELINE_BINS];
    static size_t own_used;
    struct step *step = track->spare;
    if (!step)
        return track == tracks ? &own[own_used++] : arena_allocate(sizeof *step);
    track->spare = step->next;
    return step;
}

static void add_steps(uint64_t now)
{
    const struct measurement *totals = amounts_measure(now);
    track_count = totals->count;
    for (struct track *track = tracks; track < tracks + track_count; track++) {
        struct amounts growth;
        struct step *step;
        if (find_growth(&growth, &track->reached, &totals->by_region[track - tracks]) &&
            (step = new_step(track))) {
            *step = (struct step){track->steps, closed_bins, growth};
            track->steps = step;
            add_amounts(&track->reached, &growth);
        }
    }
}

static void widen(void)
{
    for (size_t bin = 1; bin <= TIMELINE_BINS / 2; bin++)
        edges[bin] = (struct edge){edges[2 * bin].moment,
                                   MAX(edges[2 * bin - 1].memory, edges[2 * bin].memory)};
    for (struct track *track = tracks; track < tracks + track_count; track++) {
        for (struct step *step = track->steps; step; step = step->next) {
            step->bin /= 2;
            if (step->next && step->next->bin / 2 == step->bin) {
                add_amounts(&step->growth, &step->next->growth);
                retire(track, &step->next);
            }
        }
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
    edges[0] = measure_edge(clock_origin(), true);
    const struct measurement *totals = span == WITH_MPI ? amounts_measure(clock_ticks()) : NULL;
    for (size_t region = 0; totals && region < totals->count; region++) {
        tracks[region].reached = totals->by_region[region];
        while (tracks[region].steps)
            retire(&tracks[region], &tracks[region].steps);
    }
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
        struct edge edge = measure_edge(clock_ticks(), true);
        if (!is_running())
            return UINT64_MAX;
        add_steps(edge.moment);
        /* A process that was stopped has missed bins; they stay empty. */
        while (now >= origin + (closed_bins + 1) * width) {
            edges[++closed_bins] = edge;
            if (closed_bins == TIMELINE_BINS)
                widen();
        }
    }
    return origin + (closed_bins + 1) * width;
}

static void save_step(struct encoder *encoder, const struct measurement *totals, size_t region,
                      size_t bin, const struct amounts *growth)
{
    uint64_t start = MAX(edges[bin].moment, edges[0].moment);
    if (edges[bin + 1].moment <= start)
        return;
    uint64_t began = start - edges[0].moment, duration = edges[bin + 1].moment - start;
    const uint64_t *of = growth->of;
    struct region_timeline_row row = {
        .region = region,
        .time = MIN(MAX(of[AMOUNT_REGION_TIME], of[AMOUNT_MPI_TIME]), duration),
        .bin = bin,
        .began = began,
        .duration = duration,
        .mpi_time = of[AMOUNT_MPI_TIME],
        .calls = of[AMOUNT_CALLS],
        .bytes_sent = of[AMOUNT_BYTES_SENT],
        .bytes_received = of[AMOUNT_BYTES_RECEIVED],
        .memory = edges[bin + 1].memory,
    };
    /* A region's row ends with the columns of the process's. */
    encoder_row(encoder, region ? TABLE_region_timeline : TABLE_timeline,
                region ? (const void *)&row : &row.bin);
    for (size_t event = 0; event < totals->event_count; event++) {
        uint64_t name = encoder_text(encoder, totals->events[event]);
        uint64_t count = of[AMOUNT_FIRST_EVENT + event];
        if (!region)
            ENCODE_ROW(encoder, timeline_counts, bin, name, began, duration, count);
        else if (count)
            ENCODE_ROW(encoder, region_timeline_counts, region, bin, name, began, duration, count);
    }
}

/* The process has a row for every bin, and a region only where something grew. */
static void save_track(struct encoder *encoder, const struct measurement *totals, size_t region)
{
    const struct step *steps[TIMELINE_BINS] = {0};
    for (const struct step *step = tracks[region].steps; step; step = step->next)
        steps[step->bin] = step;
    struct step open;
    if (find_growth(&open.growth, &tracks[region].reached, &totals->by_region[region]))
        steps[closed_bins] = &open;
    for (size_t bin = 0; bin <= closed_bins; bin++) {
        if (steps[bin] || !region)
            save_step(encoder, totals, region, bin,
                      steps[bin] ? &steps[bin]->growth : &(struct amounts){0});
    }
}

void timeline_ends(void)
{
    last_status = metadata_process_status();
}

void timeline_save(struct encoder *encoder, uint64_t now)
{
    if (span != WITH_MPI && session.init_began)
        return;
    if (span == WITH_MPI)
        edges[0].moment = session.init_ended;
    uint64_t end = session.finalize_began ? session.finalize_began : now;
    edges[closed_bins + 1] = measure_edge(end, false);
    const struct measurement *totals = amounts_measure(end);
    for (size_t region = 0; region < totals->count; region++)
        save_track(encoder, totals, region);
}
