/* The clusters view: ranks that spend their time alike, and what sets each group apart. */
#include <math.h>
#include <string.h>

#include "analysis/clustering.h"
#include "analysis/layout.h"
#include "analysis/processes.h"
#include "analysis/text.h"

enum {
    FEATURES_PER_TABLE = 8,
    FEATURE_LIMIT = 1 + 2 * FEATURES_PER_TABLE,
    DIFFERENCES_TOLD = 3,
    /* A single rank is an outlier only beside a group of this size. */
    SMALLEST_GROUP = 3,
    NOISE_DEVIATIONS = 3,
};

/* Of the mean elapsed time. */
static const double TOLERANCE = 0.05;

/* Seconds that each process spends in a function, at an MPI call site, or outside MPI. */
struct feature {
    const char *function; /* NULL for the time outside MPI */
    const char *file;
    uint64_t line;
    double *values;
    double noise; /* the standard deviation that sampling alone gives the largest value */
};

struct analysis {
    struct table *table;
    struct selection *selection;
    bool *regions; /* by region cell: whether it counts */
    const struct process *processes;
    size_t process_count;
    struct process_times times;
    struct feature features[FEATURE_LIMIT];
    size_t feature_count;
};

enum {
    JOB,
    CLUSTER,
    RANKS,
    MEMBERS,
    OUTLIER,
    ELAPSED,
    MPI_TIME,
    FUNCTION,
    FILE_NAME,
    LINE,
    DIFFERENCE
};

static const struct column columns[] = {
    [JOB] = {"job", UNIT_INDEX, "job"},
    [CLUSTER] = {"cluster", UNIT_INDEX, "cluster"},
    [RANKS] = {"ranks", UNIT_COUNT, "ranks"},
    [MEMBERS] = {"members", UNIT_RANKS, "members"},
    [OUTLIER] = {"outlier", UNIT_FLAG, NULL},
    [ELAPSED] = {"elapsed", UNIT_SECONDS, "mean elapsed"},
    [MPI_TIME] = {"mpi_time", UNIT_SECONDS, "mean in MPI"},
    [FUNCTION] = {"function", UNIT_TEXT, NULL},
    [FILE_NAME] = {"file", UNIT_TEXT, NULL},
    [LINE] = {"line", UNIT_INDEX, NULL},
    [DIFFERENCE] = {"difference", UNIT_TEXT, NULL},
};

/* ---- Features ---- */

/* The function, file and line that a row counts for; false for a row that counts for none. */
static bool feature_key(const struct analysis *analysis, enum table_id table,
                        const struct rows *rows, size_t number, uint64_t key[3])
{
    struct profile *profile = analysis->selection->profile;
    if (table == TABLE_calls) {
        const struct calls_row *call = ROW(rows, calls, number);
        const struct node *caller = profile_node(profile, call->frame);
        memcpy(key, KEY(call->function, caller->file, caller->line), 3 * sizeof *key);
        return call->function && analysis->regions[call->region] &&
               !call_starts_or_ends_mpi(profile_text(profile, call->function));
    }
    const struct samples_row *sample = ROW(rows, samples, number);
    const struct node *node = profile_node(profile, sample->frame);
    memcpy(key, KEY(node->function, node->file, 0), 3 * sizeof *key);
    return node->function && analysis->regions[sample->region] && sample->activity != ACTIVITY_MPI;
}

struct candidates {
    struct key_map keys;
    ARRAY(double) ranges;
    ARRAY(struct member) members;
};

/* The spread of single rows is stored, so this reads no values of ranks. */
static void find_candidates(struct candidates *found, const struct analysis *analysis,
                            enum table_id table, size_t column)
{
    struct selection *selection = analysis->selection;
    const struct rows *rows = selection_rows(selection, table);
    struct member *singles = allocate(rows->count, sizeof *singles);
    for (uint32_t i = 0; i < rows->count; i++)
        singles[i] = (struct member){i + 1, i};
    struct spread *spreads = selection_spreads(
        selection, &(struct grouping){table, column, singles, rows->count, rows->count, NULL});
    for (uint32_t i = 0; i < rows->count; i++) {
        uint64_t key[3];
        if (!spreads[i].holders || !feature_key(analysis, table, rows, i + 1, key))
            continue;
        size_t number = key_map_add(&found->keys, key);
        if (number == found->ranges.count)
            ARRAY_APPEND(&found->ranges);
        bool on_all = spreads[i].holders == selection->count - selection->missing;
        found->ranges.items[number] += (double)(spreads[i].max - (on_all ? spreads[i].min : 0));
        *ARRAY_APPEND(&found->members) = (struct member){i + 1, (uint32_t)number};
    }
    free(spreads);
    free(singles);
}

/* Adds the features of a table that differ most between ranks, by `least` seconds or more. */
static void add_features(struct analysis *analysis, enum table_id table, size_t column,
                         double least)
{
    struct profile *profile = analysis->selection->profile;
    struct candidates found = {.keys.width = 3};
    find_candidates(&found, analysis, table, column);
    struct feature *features = analysis->features + analysis->feature_count;
    ARRAY(struct member) members = {0};
    uint32_t count = 0;
    for (; count < FEATURES_PER_TABLE && found.ranges.count; count++) {
        size_t widest = 0;
        for (size_t i = 1; i < found.ranges.count; i++)
            if (found.ranges.items[i] > found.ranges.items[widest])
                widest = i;
        if (!(found.ranges.items[widest] * 1e-9 > least))
            break;
        found.ranges.items[widest] = 0;
        const uint64_t *key = found.keys.keys + widest * found.keys.width;
        features[count] = (struct feature){.function = profile_text(profile, key[0]),
                                           .file = profile_text(profile, key[1]),
                                           .line = key[2]};
        for (size_t i = 0; i < found.members.count; i++)
            if (found.members.items[i].group == widest)
                *ARRAY_APPEND(&members) = (struct member){found.members.items[i].row, count};
    }
    uint64_t *values =
        selection_values(analysis->selection, &(struct grouping){table, column, members.items,
                                                                 members.count, count, NULL});
    const uint64_t *value = values;
    for (size_t i = 0; i < count; i++) {
        features[i].values = allocate(analysis->process_count, sizeof(double));
        for (size_t process = 0; process < analysis->process_count; process++, value++)
            features[i].values[process] = *value == FORMAT_UNKNOWN ? 0 : (double)*value * 1e-9;
    }
    analysis->feature_count += count;
    free(values);
    free(members.items);
    free(found.members.items);
    free(found.ranges.items);
    key_map_free(&found.keys);
}

/* The number of samples in a function is close to Poisson-distributed. */
static void estimate_noise(struct analysis *analysis)
{
    const struct rows *rows = selection_rows(analysis->selection, TABLE_samples);
    double seconds = 0, samples = 0;
    for (size_t n = 1; n <= rows->count; n++) {
        const struct samples_row *row = ROW(rows, samples, n);
        if (rows->holders[n - 1] && row->samples != FORMAT_UNKNOWN &&
            row->cpu_time != FORMAT_UNKNOWN) {
            seconds += (double)row->cpu_time * 1e-9;
            samples += (double)row->samples;
        }
    }
    for (size_t i = 0; samples && i < analysis->feature_count; i++) {
        double largest = 0;
        for (size_t process = 0; process < analysis->process_count; process++)
            largest = fmax(largest, analysis->features[i].values[process]);
        analysis->features[i].noise = sqrt(largest * seconds / samples);
    }
}

static void choose_features(struct analysis *analysis, double shortest_elapsed)
{
    double least = shortest_elapsed * TOLERANCE / 2;
    add_features(analysis, TABLE_samples, COLUMN_OF(samples, cpu_time), least);
    estimate_noise(analysis);
    add_features(analysis, TABLE_calls, COLUMN_OF(calls, time), least);
    double *outside = allocate(analysis->process_count, sizeof *outside);
    for (size_t i = 0; i < analysis->process_count; i++)
        outside[i] = analysis->times.elapsed[i] - analysis->times.mpi_time[i];
    analysis->features[analysis->feature_count++] = (struct feature){.values = outside};
}

/* ---- Rows ---- */

static double mean_of(const double *values, const struct cluster *cluster)
{
    double sum = 0;
    for (size_t i = 0; i < cluster->count; i++)
        sum += values[cluster->members[i]];
    return sum / (double)cluster->count;
}

static void tell_difference(FILE *out, const struct feature *feature, double own, double usual)
{
    fprintf(out, "%s instead of %s", text_quantity(own, UNIT_SECONDS).text,
            text_quantity(usual, UNIT_SECONDS).text);
    if (feature->function)
        fprintf(out, " in %s", feature->function);
    else
        fputs(" outside MPI", out);
    if (feature->file)
        fprintf(out, " (%s)", text_place(feature->file, (int64_t)feature->line).text);
}

/* Compares with the largest cluster, and that one with the second. */
static void describe(struct analysis *analysis, struct cell *row,
                     const struct clustering *clustering, size_t number, double tolerance)
{
    size_t other = number ? 0 : 1;
    double largest = 0;
    double own[FEATURE_LIMIT] = {0}, usual[FEATURE_LIMIT] = {0}, weights[FEATURE_LIMIT] = {0};
    for (size_t i = 0; i < analysis->feature_count; i++) {
        own[i] = mean_of(analysis->features[i].values, &clustering->clusters[number]);
        usual[i] = mean_of(analysis->features[i].values, &clustering->clusters[other]);
        /* The time outside MPI comes last, and is told only if no one function explains it. */
        double difference = fabs(own[i] - usual[i]);
        if (difference >= NOISE_DEVIATIONS * analysis->features[i].noise &&
            (analysis->features[i].function || difference > 2 * largest))
            weights[i] = difference;
        largest = fmax(largest, weights[i]);
    }
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fprintf(out, "Compared with cluster %zu, each rank spends ", other + 1);
    for (size_t told = 0; told < DIFFERENCES_TOLD; told++) {
        size_t widest = 0;
        for (size_t i = 1; i < analysis->feature_count; i++)
            if (weights[i] > weights[widest])
                widest = i;
        const struct feature *feature = &analysis->features[widest];
        if (told && !(weights[widest] >= tolerance / 2))
            break;
        fputs(told ? "; " : "", out);
        tell_difference(out, feature, own[widest], usual[widest]);
        if (row[FUNCTION].kind == CELL_ABSENT && own[widest] > usual[widest]) {
            row[FUNCTION] = cell_text(analysis->table, feature->function);
            row[FILE_NAME] = cell_text(analysis->table, feature->file);
            row[LINE] = cell_rounded(feature->line ? (double)feature->line : NAN);
        }
        weights[widest] = -1;
    }
    fclose(out);
    row[DIFFERENCE] = cell_format(analysis->table, "%s.", text);
    free(text);
}

static void add_row(struct analysis *analysis, const struct clustering *clustering, size_t number,
                    size_t rank_count, double tolerance)
{
    struct table *table = analysis->table;
    const struct cluster *cluster = &clustering->clusters[number];
    uint32_t *ranks = allocate(cluster->count, sizeof *ranks);
    for (size_t i = 0; i < cluster->count; i++)
        ranks[i] = analysis->processes[cluster->members[i]].rank;
    struct cell *row = table_add_row(table);
    row[JOB] = cell_integer(analysis->processes[cluster->members[0]].job);
    row[CLUSTER] = cell_integer((int64_t)number + 1);
    row[RANKS] = cell_integer((int64_t)cluster->count);
    row[MEMBERS] = cell_ranks(table, ranks, cluster->count);
    bool alone = cluster->count == 1 && clustering->clusters[0].count >= SMALLEST_GROUP;
    row[OUTLIER] = cell_integer(alone || cluster->count * 100 < rank_count);
    row[ELAPSED] = cell_number(mean_of(analysis->times.elapsed, cluster));
    row[MPI_TIME] = cell_number(mean_of(analysis->times.mpi_time, cluster));
    if (clustering->count > 1)
        describe(analysis, row, clustering, number, tolerance);
    else
        row[DIFFERENCE] = cell_text(table, "No rank stands apart from the others.");
    free(ranks);
}

static void cluster_job(struct analysis *analysis, const struct job *job)
{
    struct cluster all = {allocate(job->size, sizeof *all.members), 0};
    for (size_t i = job->first_process; i < job->first_process + job->size; i++)
        if (isfinite(analysis->times.elapsed[i] - analysis->times.mpi_time[i]))
            all.members[all.count++] = (uint32_t)i;
    if (all.count) {
        const double *features[FEATURE_LIMIT];
        double tolerances[FEATURE_LIMIT];
        double tolerance = TOLERANCE * mean_of(analysis->times.elapsed, &all);
        for (size_t i = 0; i < analysis->feature_count; i++) {
            features[i] = analysis->features[i].values;
            tolerances[i] = fmax(tolerance, NOISE_DEVIATIONS * analysis->features[i].noise);
        }
        struct points points = {features, tolerances, analysis->feature_count};
        struct clustering clustering = cluster_points(&points, all.members, all.count);
        for (size_t i = 0; i < clustering.count; i++)
            add_row(analysis, &clustering, i, all.count, tolerance);
        if (clustering.at_limit)
            table_note(
                analysis->table,
                "The ranks differ in more ways than %d clusters can show. Choose the members "
                "of one with --ranks to look closer.",
                CLUSTER_LIMIT);
    }
    free(all.members);
}

static bool fill_clusters(struct table *table, struct profile *profile,
                          const struct view_request *request)
{
    struct analysis analysis = {.table = table, .selection = request_selection(profile, request)};
    if (!analysis.selection)
        return false;
    analysis.processes = profile_processes(profile, &analysis.process_count);
    analysis.times = process_times_new(analysis.selection, request->region);
    analysis.regions = regions_within(profile, request->region);
    size_t job_count;
    const struct job *jobs = profile_jobs(profile, &job_count);
    double shortest_elapsed = INFINITY;
    for (size_t i = 0; i < job_count; i++) {
        struct efficiency job = job_efficiency(&analysis.times, &jobs[i]);
        shortest_elapsed = fmin(shortest_elapsed, job.process_seconds / (double)job.processes);
    }
    choose_features(&analysis, shortest_elapsed);
    for (size_t i = 0; i < job_count; i++)
        cluster_job(&analysis, &jobs[i]);
    if (!table->row_count)
        table_absent(table, "Ranks are compared by their times, and these ranks have none.");
    for (size_t i = 0; i < analysis.feature_count; i++)
        free(analysis.features[i].values);
    free(analysis.regions);
    process_times_free(&analysis.times);
    selection_free(analysis.selection);
    return true;
}

static void print_clusters(FILE *out, const struct table *table, const struct text_style *style)
{
    layout_table(out, table, style);
    bool several_jobs = false;
    for (size_t i = 0; i < table->row_count; i++)
        several_jobs |= table_row(table, i)[JOB].integer != 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct cell *row = table_row(table, i);
        fprintf(out, "\n%s", ink(style, INK_BOLD));
        if (several_jobs)
            fprintf(out, "Job %d, ", (int)row[JOB].integer);
        fprintf(out, "%s %d%s: rank%s %s%s\n   ", several_jobs ? "cluster" : "Cluster",
                (int)row[CLUSTER].integer, row[OUTLIER].integer ? " (outlier)" : "",
                row[MEMBERS].length == 1 ? "" : "s",
                text_ranks(row[MEMBERS].ranks, row[MEMBERS].length).text, ink(style, INK_PLAIN));
        text_wrap(out, row[DIFFERENCE].text, 3, style->width);
    }
}

const struct view view_clusters = {
    .name = "clusters",
    .description = "ranks that behave alike, and what sets each group apart",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .fill = fill_clusters,
    .print = print_clusters,
};
