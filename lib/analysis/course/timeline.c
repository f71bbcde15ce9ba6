/* Resamples the ranks' timelines onto one axis, and sums them up as the timeline view. */
#include "analysis/course/timeline.h"

#include <math.h>

#include "analysis/metric.h"
#include "analysis/processes.h"

#define NANOSECOND 1e-9

struct scan {
    const struct process *processes;
    double *job_starts;
    const char *region;
    size_t row_width; /* a region's row ends with the columns of the process's */
    struct timeline_axis axis;
    timeline_visitor *visit;
    void *context;
};

/* Hosts' clocks differ, so the ranks of a job are taken to leave MPI_Init together. */
static double *find_job_starts(struct profile *profile)
{
    size_t process_count, job_count;
    const struct process *processes = profile_processes(profile, &process_count);
    const struct job *jobs = profile_jobs(profile, &job_count);
    double *starts = allocate(job_count, sizeof *starts);
    uint64_t origin = 0;
    for (size_t job = 0; job < job_count; job++) {
        for (size_t rank = 0; rank < jobs[job].size; rank++) {
            const struct process_row *row = processes[jobs[job].first_process + rank].row;
            if (!row || row->init_ended == FORMAT_UNKNOWN || row->started_at == FORMAT_UNKNOWN)
                continue;
            uint64_t start = row->started_at + row->init_ended;
            origin = origin ? origin : start;
            starts[job] = start > origin ? (double)(start - origin) * NANOSECOND : 0;
            break;
        }
    }
    return starts;
}

struct timeline_axis timeline_axis(struct selection *selection)
{
    size_t count;
    const struct process *processes = profile_processes(selection->profile, &count);
    if (!profile_rows(selection->profile, TABLE_timeline)->count)
        return (struct timeline_axis){0};
    double *starts = find_job_starts(selection->profile);
    double span = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const struct process *process = &processes[selection->processes[i]];
        const struct process_row *row = process->row;
        if (!row)
            continue;
        uint64_t end = row->finalize_began != FORMAT_UNKNOWN ? row->finalize_began : row->saved;
        if (end != FORMAT_UNKNOWN && end > row->init_ended)
            span = fmax(span, starts[process->job] + (double)(end - row->init_ended) * NANOSECOND);
    }
    free(starts);
    double width = 1.0 / TIMELINE_BINS_PER_SECOND;
    while (span > width * TIMELINE_BINS)
        width *= 2;
    return (struct timeline_axis){(size_t)ceil(span / width), width};
}

/* The part of the axis that one stretch of a process's own timeline covers. */
struct stretch {
    double began, ended;
    size_t first_bin, end_bin;
};

/* A process's edges are a little off those of the axis, which must not carry a region into a bin
 * before its beginning or after its end. So overhangs go, as long as `needed` seconds remain. */
static void trim_overhangs(struct stretch *stretch, double width, double needed)
{
    double began = ceil(stretch->began / width) * width;
    if (began - stretch->began < width / 4 && stretch->ended - began >= fmax(needed, width / 4))
        stretch->began = began;
    double ended = floor(stretch->ended / width) * width;
    if (stretch->ended - ended < width / 4 && ended - stretch->began >= fmax(needed, width / 4))
        stretch->ended = ended;
}

/* `open` is the part of the duration that the process spent in the region. */
static struct stretch stretch_of(const struct scan *scan, size_t process, uint64_t began,
                                 uint64_t duration, uint64_t open)
{
    struct stretch stretch = {0};
    if (began == FORMAT_UNKNOWN || duration == FORMAT_UNKNOWN || duration == 0)
        return stretch;
    stretch.began = scan->job_starts[scan->processes[process].job] + (double)began * NANOSECOND;
    stretch.ended = stretch.began + (double)duration * NANOSECOND;
    if (scan->region)
        trim_overhangs(&stretch, scan->axis.width, (double)open * NANOSECOND);
    stretch.first_bin = (size_t)fmin(stretch.began / scan->axis.width, (double)scan->axis.bins);
    stretch.end_bin = (size_t)fmin(ceil(stretch.ended / scan->axis.width), (double)scan->axis.bins);
    return stretch;
}

static double overlap(const struct scan *scan, struct stretch stretch, size_t bin)
{
    double start = (double)bin * scan->axis.width, end = start + scan->axis.width;
    return (stretch.ended < end ? stretch.ended : end) -
           (stretch.began > start ? stretch.began : start);
}

static double known(uint64_t cell)
{
    return cell == FORMAT_UNKNOWN ? NAN : (double)cell;
}

static void resample(void *context, size_t process, size_t count, const uint32_t *numbers,
                     const void *rows)
{
    (void)numbers;
    const struct scan *scan = context;
    struct timeline_bin bins[TIMELINE_BINS];
    for (size_t bin = 0; bin < scan->axis.bins; bin++)
        bins[bin] = (struct timeline_bin){.memory = NAN};
    for (const uint64_t *cells = rows; count--; cells += scan->row_width) {
        const struct timeline_row *row = (const struct timeline_row *)(cells + scan->row_width) - 1;
        uint64_t time =
            scan->region ? ((const struct region_timeline_row *)cells)->time : row->duration;
        /* The kernel counts resident pages only roughly, so they can seem to exceed their peak. */
        uint64_t peak = scan->processes[process].row->peak_memory;
        uint64_t memory = row->memory != FORMAT_UNKNOWN && row->memory > peak ? peak : row->memory;
        struct stretch stretch = stretch_of(scan, process, row->began, row->duration, time);
        for (size_t bin = stretch.first_bin; bin < stretch.end_bin; bin++) {
            double seconds = overlap(scan, stretch, bin);
            double share = seconds / (stretch.ended - stretch.began);
            bins[bin].covered += share * known(time) * NANOSECOND;
            bins[bin].mpi_time += share * known(row->mpi_time) * NANOSECOND;
            bins[bin].calls += share * known(row->calls);
            bins[bin].bytes_sent += share * known(row->bytes_sent);
            bins[bin].bytes_received += share * known(row->bytes_received);
            /* Edges are a little late, which must not carry a peak into the next bin. */
            if (share >= 0.25 || seconds >= 0.25 * scan->axis.width || bin + 1 == scan->axis.bins)
                bins[bin].memory = fmax(bins[bin].memory, known(memory));
        }
    }
    /* Threads may be in several regions of one name at once. */
    for (size_t bin = 0; scan->region && bin < scan->axis.bins; bin++)
        if (bins[bin].covered > scan->axis.width)
            bins[bin].covered = scan->axis.width;
    scan->visit(scan->context, process, bins);
}

static void scan_table(struct selection *selection, struct scan scan, enum table_id table,
                       scan_visitor *visit)
{
    struct profile *profile = selection->profile;
    /* A region's rows include those nested in it. */
    bool *wanted = scan.region
                       ? rows_in_regions(profile, table, regions_outermost(profile, scan.region))
                       : NULL;
    scan.processes = profile_processes(profile, &(size_t){0});
    scan.job_starts = find_job_starts(profile);
    scan.row_width = format_tables[table].column_count;
    selection_scan(selection, table, EVERY_COLUMN, wanted, visit, &scan);
    free(scan.job_starts);
    free(wanted);
}

void timeline_scan(struct selection *selection, const char *region, struct timeline_axis axis,
                   timeline_visitor *visit, void *context)
{
    struct scan scan = {.region = region, .axis = axis, .visit = visit, .context = context};
    scan_table(selection, scan, region ? TABLE_region_timeline : TABLE_timeline, resample);
}

enum {
    START,
    DURATION,
    RANKS,
    MPI_FRACTION,
    CALLS,
    BYTES_SENT,
    BYTES_RECEIVED,
    MEMORY,
    MAX_MEMORY,
    MAX_MEMORY_RANK,
};

static const struct column columns[] = {
    [START] = {"start", UNIT_SECONDS, "from"},
    [DURATION] = {"duration", UNIT_SECONDS, NULL},
    [RANKS] = {"ranks", UNIT_COUNT, NULL},
    [MPI_FRACTION] = {"mpi_fraction", UNIT_FRACTION, "in MPI"},
    [CALLS] = {"calls", UNIT_COUNT, "calls"},
    [BYTES_SENT] = {"bytes_sent", UNIT_BYTES, "sent"},
    [BYTES_RECEIVED] = {"bytes_received", UNIT_BYTES, NULL},
    [MEMORY] = {"memory", UNIT_BYTES, "mean memory"},
    [MAX_MEMORY] = {"max_memory", UNIT_BYTES, "max memory"},
    [MAX_MEMORY_RANK] = {"max_memory_rank", UNIT_INDEX, "on rank"},
};

struct totals {
    size_t bin_count;
    struct total {
        struct timeline_bin sum;
        size_t processes, processes_with_memory, fullest_process;
        double longest, max_memory;
    } bins[TIMELINE_BINS];
};

static void add_process(void *context, size_t process, const struct timeline_bin *bins)
{
    struct totals *totals = context;
    for (size_t i = 0; i < totals->bin_count; i++) {
        struct total *total = &totals->bins[i];
        total->processes += bins[i].covered > 0;
        total->longest = fmax(total->longest, bins[i].covered);
        total->sum.covered += bins[i].covered;
        total->sum.mpi_time += bins[i].mpi_time;
        total->sum.calls += bins[i].calls;
        total->sum.bytes_sent += bins[i].bytes_sent;
        total->sum.bytes_received += bins[i].bytes_received;
        if (isnan(bins[i].memory))
            continue;
        total->sum.memory += bins[i].memory;
        total->processes_with_memory++;
        if (bins[i].memory > total->max_memory) {
            total->max_memory = bins[i].memory;
            total->fullest_process = process;
        }
    }
}

static void fill_row(struct cell *row, const struct total *total, const struct process *processes)
{
    row[RANKS] = cell_integer((int64_t)total->processes);
    if (!total->processes)
        return;
    row[DURATION] = cell_number(total->longest);
    row[MPI_FRACTION] = cell_number(fmin(total->sum.mpi_time / total->sum.covered, 1));
    row[CALLS] = cell_rounded(total->sum.calls);
    row[BYTES_SENT] = cell_rounded(total->sum.bytes_sent);
    row[BYTES_RECEIVED] = cell_rounded(total->sum.bytes_received);
    if (!total->processes_with_memory)
        return;
    row[MEMORY] = cell_rounded(total->sum.memory / (double)total->processes_with_memory);
    row[MAX_MEMORY] = cell_rounded(total->max_memory);
    row[MAX_MEMORY_RANK] = cell_integer(processes[total->fullest_process].rank);
}

struct event_totals {
    struct key_map events;
    ARRAY(double) counts; /* TIMELINE_BINS for each event */
};

static void add_counts(void *context, size_t process, size_t count, const uint32_t *numbers,
                       const void *rows)
{
    (void)numbers;
    const struct scan *scan = context;
    struct event_totals *totals = scan->context;
    for (const uint64_t *cells = rows; count--; cells += scan->row_width) {
        const struct timeline_counts_row *row =
            (const struct timeline_counts_row *)(cells + scan->row_width) - 1;
        size_t first = key_map_add(&totals->events, &row->event) * TIMELINE_BINS;
        if (first == totals->counts.count)
            ARRAY_EXTEND(&totals->counts, TIMELINE_BINS);
        struct stretch stretch = stretch_of(scan, process, row->began, row->duration, 0);
        for (size_t bin = stretch.first_bin; bin < stretch.end_bin; bin++)
            totals->counts.items[first + bin] +=
                known(row->count) * overlap(scan, stretch, bin) / (stretch.ended - stretch.began);
    }
}

static void add_event_columns(struct table *table, struct selection *selection, const char *region,
                              struct timeline_axis axis)
{
    struct event_totals totals = {.events = {.width = 1}};
    scan_table(selection, (struct scan){.region = region, .axis = axis, .context = &totals},
               region ? TABLE_region_timeline_counts : TABLE_timeline_counts, add_counts);
    for (size_t event = 0; event * TIMELINE_BINS < totals.counts.count; event++) {
        const char *name = profile_text(selection->profile, totals.events.keys[event]);
        if (!name)
            continue;
        size_t column = table_add_column(table, (struct column){name, UNIT_COUNT, NULL});
        for (size_t bin = 0; bin < axis.bins; bin++)
            if (table_row(table, bin)[RANKS].integer)
                table_row(table, bin)[column] =
                    cell_rounded(totals.counts.items[event * TIMELINE_BINS + bin]);
    }
    if (totals.counts.count)
        table_note(table, "JSON and CSV have a column for each counter.");
    key_map_free(&totals.events);
    free(totals.counts.items);
}

static void keep_stretches_in_region(struct table *table)
{
    size_t kept[TIMELINE_BINS], count = 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (table_row(table, row)[RANKS].integer)
            kept[count++] = row;
    table_pick_rows(table, kept, count);
    table_show_column(table, DURATION);
    if (count)
        table_note(table, "The duration is the longest that a rank spent in the region. Memory is "
                          "that of the whole process.");
    else
        table_absent(table, "this profile has no timeline of that region: the ranks were not in it "
                            "after MPI_Init, or an older rankprof recorded them");
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    struct timeline_axis axis = timeline_axis(selection);
    struct totals totals = {.bin_count = axis.bins};
    if (!axis.bins) {
        table_absent(table, "this profile has no timeline: it was imported, or its ranks did not "
                            "get past MPI_Init");
    } else {
        timeline_scan(selection, request->region, axis, add_process, &totals);
        size_t count;
        const struct process *processes = profile_processes(profile, &count);
        for (size_t bin = 0; bin < axis.bins; bin++) {
            struct cell *row = table_add_row(table);
            row[START] = cell_number((double)bin * axis.width);
            fill_row(row, &totals.bins[bin], processes);
        }
        add_event_columns(table, selection, request->region, axis);
        if (request->region)
            keep_stretches_in_region(table);
    }
    selection_free(selection);
    return true;
}

const struct view view_timeline = {
    .name = "timeline",
    .description = "MPI share, traffic, memory and counters in the course of the run",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .fill = fill,
};
