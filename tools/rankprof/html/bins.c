/* Finds the ranks that stand out, bins the others, and folds values into those bins. */
#include "rankprof/html/bins.h"

#include <math.h>

#include "analysis/values.h"

enum {
    MOST_ODD_RANKS = 128,
    HISTOGRAM_BUCKETS = 48,
};

/* A rank stands out if a quantity is this far from the mean, in deviations and as a share of it. */
static const double odd_deviations = 6;
static const double odd_share = 0.1;

double *column_values(const struct table *table, size_t column)
{
    double *values = allocate(table->row_count, sizeof *values);
    for (size_t row = 0; row < table->row_count; row++)
        values[row] = cell_as_number(table_row(table, row)[column]);
    return values;
}

/* Raises each process's oddness to its distance from the mean, in deviations, if that is far. */
static void rate_oddness(double *oddness, const double *values, size_t count)
{
    struct histogram all = histogram_of(values, count, 1);
    for (size_t process = 0; process < count; process++) {
        double distance = fabs(values[process] - all.mean);
        if (distance > odd_deviations * all.deviation && distance > odd_share * fabs(all.mean))
            oddness[process] = fmax(oddness[process], distance / all.deviation);
    }
}

/* Returns each process's row of the clusters view plus one, or 0, and rates the view's outliers. */
static uint32_t *read_clusters(const struct profile *profile, const struct table *clusters,
                               double *oddness, size_t count)
{
    const struct job *jobs = profile_jobs(profile, &(size_t){0});
    uint32_t *cluster_rows = allocate(count, sizeof *cluster_rows);
    for (size_t row = 0; row < clusters->row_count; row++) {
        size_t first = jobs[table_cell(clusters, row, "job").integer].first_process;
        struct cell members = table_cell(clusters, row, "members");
        bool outlier = table_cell(clusters, row, "outlier").integer;
        for (size_t i = 0; i < members.length; i++) {
            cluster_rows[first + members.ranks[i]] = (uint32_t)row + 1;
            if (outlier)
                oddness[first + members.ranks[i]] = odd_deviations;
        }
    }
    return cluster_rows;
}

static void mark_odd(struct bins *bins, const struct table *ranks, double *oddness)
{
    for (size_t column = 0; column < ranks->column_count; column++) {
        if (!unit_is_amount(ranks->columns[column].unit))
            continue;
        double *values = column_values(ranks, column);
        rate_oddness(oddness, values, bins->process_count);
        free(values);
    }
    for (size_t marked = 0; marked < MOST_ODD_RANKS; marked++) {
        size_t oddest = 0;
        for (size_t process = 1; process < bins->process_count; process++)
            if (oddness[process] > oddness[oddest])
                oddest = process;
        if (oddness[oddest] == 0)
            return;
        bins->odd[oddest] = true;
        oddness[oddest] = 0;
    }
}

/* Bins are numbered in the order of their first ranks. */
static void assign(struct bins *bins, const struct process *processes, const uint32_t *cluster_rows,
                   size_t width)
{
    struct key_map keys = {.width = 4};
    for (size_t i = 0; i < bins->process_count; i++) {
        const struct process *process = &processes[i];
        uint64_t state = process->row ? process->row->state : FORMAT_UNKNOWN;
        const uint64_t *key =
            bins->odd[i] ? KEY(UINT64_MAX, i, 0, 0)
                         : KEY(process->job, process->rank / width, cluster_rows[i], state);
        bins->of_process[i] = (uint32_t)key_map_add(&keys, key);
    }
    bins->count = keys.count;
    key_map_free(&keys);
}

static struct table *describe(const struct bins *bins, struct profile *profile,
                              const struct table *clusters, const uint32_t *cluster_rows)
{
    static const struct column columns[] = {
        {"job", UNIT_INDEX, NULL},  {"ranks", UNIT_RANKS, NULL},     {"size", UNIT_COUNT, NULL},
        {"state", UNIT_TEXT, NULL}, {"cluster", UNIT_INDEX, NULL},   {"odd", UNIT_FLAG, NULL},
        {"host", UNIT_TEXT, NULL},  {"more_hosts", UNIT_FLAG, NULL},
    };
    const struct process *processes = profile_processes(profile, &(size_t){0});
    struct table *table = table_new(columns, COUNT_OF(columns));
    struct {
        ARRAY(uint32_t) ranks;
        uint64_t host;
    } *members = allocate(bins->count, sizeof *members);
    for (size_t i = 0; i < bins->process_count; i++) {
        const struct process *process = &processes[i];
        size_t bin = bins->of_process[i];
        uint64_t host = process->row ? process->row->host : 0;
        *ARRAY_APPEND(&members[bin].ranks) = process->rank;
        if (bin < table->row_count) {
            if (host != members[bin].host)
                table_set(table, bin, "more_hosts", cell_integer(true));
            continue;
        }
        members[bin].host = host;
        table_add_row(table);
        table_set(table, bin, "job", cell_integer(process->job));
        table_set(table, bin, "state", cell_text(table, process_state_name(process)));
        table_set(table, bin, "odd", cell_integer(bins->odd[i]));
        table_set(table, bin, "host", cell_text(table, profile_text(profile, host)));
        if (cluster_rows[i])
            table_set(table, bin, "cluster", table_cell(clusters, cluster_rows[i] - 1, "cluster"));
    }
    for (size_t bin = 0; bin < bins->count; bin++) {
        size_t size = members[bin].ranks.count;
        table_set(table, bin, "ranks", cell_ranks(table, members[bin].ranks.items, size));
        table_set(table, bin, "size", cell_known(size));
        free(members[bin].ranks.items);
    }
    free(members);
    return table;
}

struct bins bins_new(struct profile *profile, const struct table *ranks,
                     const struct table *clusters)
{
    size_t count;
    const struct process *processes = profile_processes(profile, &count);
    struct bins bins = {.process_count = count,
                        .of_process = allocate(count, sizeof *bins.of_process),
                        .odd = allocate(count, sizeof *bins.odd)};
    double *oddness = allocate(count, sizeof *oddness);
    uint32_t *cluster_rows = read_clusters(profile, clusters, oddness, count);
    if (count > MOST_BINS)
        mark_odd(&bins, ranks, oddness);

    /* Widths are powers of two, as the ranks on a node mostly are. */
    size_t width = 1;
    while (width * MOST_BINS < count)
        width *= 2;
    do {
        assign(&bins, processes, cluster_rows, width);
        width *= 2;
    } while (bins.count > MOST_BINS && width < 2 * count);

    bins.present = allocate(bins.count, sizeof *bins.present);
    for (size_t i = 0; i < count; i++)
        bins.present[bins.of_process[i]] += processes[i].row != NULL;
    bins.sums = (struct binned){profile, bins.of_process, .bin_count = bins.count};
    bins.table = describe(&bins, profile, clusters, cluster_rows);
    free(cluster_rows);
    free(oddness);
    return bins;
}

void bins_free(struct bins *bins)
{
    table_free(bins->table);
    free(bins->of_process);
    free(bins->odd);
    free(bins->present);
    binned_free(&bins->sums);
}

static void count_buckets(const double *values, size_t count, double *buckets)
{
    struct histogram histogram = histogram_of(values, count, HISTOGRAM_BUCKETS);
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            buckets[histogram_bin(&histogram, values[i])]++;
}

struct span bins_fold(const struct bins *bins, struct page *page, const double *values)
{
    if (!bins_are_shared(bins))
        return page_add_numbers(page, values, bins->count);
    size_t length = 3 * bins->count + HISTOGRAM_BUCKETS;
    double *means = allocate(length, sizeof *means);
    double *least = means + bins->count;
    double *most = least + bins->count;
    uint32_t *known = allocate(bins->count, sizeof *known);
    for (size_t process = 0; process < bins->process_count; process++) {
        size_t bin = bins->of_process[process];
        double value = values[process];
        if (isnan(value))
            continue;
        means[bin] += value;
        least[bin] = known[bin] && least[bin] < value ? least[bin] : value;
        most[bin] = known[bin] && most[bin] > value ? most[bin] : value;
        known[bin]++;
    }
    for (size_t bin = 0; bin < bins->count; bin++)
        if (known[bin])
            means[bin] /= known[bin];
        else
            means[bin] = least[bin] = most[bin] = NAN;
    count_buckets(values, bins->process_count, most + bins->count);
    struct span span = page_add_numbers(page, means, length);
    free(known);
    free(means);
    return span;
}
