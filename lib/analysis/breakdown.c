/* Sums rows of the profile into a table's cells, and takes those cells apart by rank. */
#include "analysis/breakdown.h"

#include <math.h>
#include <string.h>

struct parts {
    struct parts *next;
    enum table_id source;
    ARRAY(struct member) members; /* a group is the origin of a table row */
};

struct term {
    size_t column;
    const struct parts *parts;
    size_t source_column;
};

struct breakdown {
    struct selection *selection;
    struct parts *parts;
    ARRAY(struct term) terms;
    size_t origin_count;
};

void breakdown_begin(struct table *table, struct selection *selection)
{
    table->breakdown = allocate(1, sizeof *table->breakdown);
    table->breakdown->selection = selection;
}

void breakdown_free(struct breakdown *breakdown)
{
    if (!breakdown)
        return;
    while (breakdown->parts) {
        struct parts *next = breakdown->parts->next;
        free(breakdown->parts->members.items);
        free(breakdown->parts);
        breakdown->parts = next;
    }
    selection_free(breakdown->selection);
    free(breakdown->terms.items);
    free(breakdown);
}

struct parts *breakdown_parts(struct table *table, enum table_id source)
{
    struct parts *parts = allocate(1, sizeof *parts);
    *parts = (struct parts){.next = table->breakdown->parts, .source = source};
    table->breakdown->parts = parts;
    return parts;
}

void parts_add(struct parts *parts, size_t source_row, size_t table_row)
{
    *ARRAY_APPEND(&parts->members) = (struct member){(uint32_t)source_row, (uint32_t)table_row};
}

static double divisor_of(const struct table *table, size_t column)
{
    return table->columns[column].unit == UNIT_SECONDS ? 1e9 : 1;
}

void breakdown_sum(struct table *table, size_t column, const struct parts *parts,
                   size_t source_column)
{
    struct breakdown *breakdown = table->breakdown;
    *ARRAY_APPEND(&breakdown->terms) = (struct term){column, parts, source_column};
    breakdown->origin_count = table->row_count;

    const struct rows *rows = selection_rows(breakdown->selection, parts->source);
    uint64_t *sums = allocate(table->row_count, sizeof *sums);
    bool *known = allocate(table->row_count, sizeof *known);
    for (size_t i = 0; i < parts->members.count; i++) {
        struct member member = parts->members.items[i];
        uint64_t value = rows->cells[(member.row - 1) * rows->width + source_column];
        if (value != FORMAT_UNKNOWN && rows->holders[member.row - 1] > 0) {
            sums[member.group] += value;
            known[member.group] = true;
        }
    }
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cell = &table_row(table, row)[column];
        if (known[row] && table->columns[column].unit == UNIT_SECONDS)
            *cell = cell_number((round(fmax(cell_as_number(*cell), 0) * 1e9) + (double)sums[row]) /
                                1e9);
        else if (known[row])
            *cell = cell_integer((int64_t)(sums[row] + (cell->kind ? (uint64_t)cell->integer : 0)));
    }
    free(sums);
    free(known);
}

bool breakdown_covers(const struct table *table, size_t column)
{
    for (size_t i = 0; table->breakdown && i < table->breakdown->terms.count; i++)
        if (table->breakdown->terms.items[i].column == column)
            return true;
    return false;
}

struct grouping *breakdown_grouping(const struct table *table, size_t column, const size_t *rows,
                                    size_t count)
{
    const struct breakdown *breakdown = table->breakdown;
    uint32_t *groups = allocate(breakdown->origin_count, sizeof *groups); /* from 1, by origin */
    for (size_t i = 0; i < count; i++)
        if (table->origins[rows[i]] < breakdown->origin_count)
            groups[table->origins[rows[i]]] = (uint32_t)i + 1;

    struct grouping *chain = NULL;
    for (size_t t = 0; t < breakdown->terms.count; t++) {
        const struct term *term = &breakdown->terms.items[t];
        if (term->column != column)
            continue;
        ARRAY(struct member) members = {0};
        for (size_t i = 0; i < term->parts->members.count; i++) {
            struct member member = term->parts->members.items[i];
            if (groups[member.group])
                *ARRAY_APPEND(&members) = (struct member){member.row, groups[member.group] - 1};
        }
        struct grouping *grouping = allocate(1, sizeof *grouping);
        *grouping = (struct grouping){.table = term->parts->source,
                                      .column = term->source_column,
                                      .members = members.items,
                                      .member_count = members.count,
                                      .group_count = count,
                                      .plus = chain};
        /* An empty link would only keep a lone row from being answered by its stored spread. */
        if (chain && chain->member_count == 0) {
            grouping->plus = chain->plus;
            free(chain);
        }
        if (members.count == 0 && grouping->plus) {
            chain = (struct grouping *)grouping->plus;
            free(grouping);
        } else {
            chain = grouping;
        }
    }
    free(groups);
    return chain;
}

void breakdown_grouping_free(const struct grouping *chain)
{
    while (chain) {
        const struct grouping *next = chain->plus;
        free((void *)chain->members);
        free((void *)chain);
        chain = next;
    }
}

double *breakdown_values(const struct table *table, size_t column, const size_t *rows, size_t count)
{
    struct selection *selection = table->breakdown->selection;
    size_t process_count;
    const struct process *processes = profile_processes(selection->profile, &process_count);
    struct grouping *chain = breakdown_grouping(table, column, rows, count);
    uint64_t *sums = selection_values(selection, chain);
    breakdown_grouping_free(chain);

    double *values = allocate(count * process_count, sizeof *values);
    double divisor = divisor_of(table, column);
    for (size_t i = 0; i < count; i++) {
        bool measured = table_row(table, rows[i])[column].kind != CELL_ABSENT;
        for (size_t p = 0, at = i * process_count; p < process_count; p++, at++)
            if (sums[at] != FORMAT_UNKNOWN)
                values[at] = (double)sums[at] / divisor;
            else if (!measured || !selection->chosen[p] || !processes[p].row)
                values[at] = NAN;
    }
    free(sums);
    return values;
}

/* Returns, for each group, how many chosen processes with a profile its jobs have; those pairs of
 * group and job are put into `pairs`. */
static size_t *populations_of(struct selection *selection, const struct grouping *chain,
                              struct key_map *pairs)
{
    size_t job_count;
    profile_jobs(selection->profile, &job_count);
    const struct process *processes = profile_processes(selection->profile, &(size_t){0});
    size_t *job_sizes = allocate(job_count, sizeof *job_sizes);
    for (size_t i = 0; i < selection->count; i++) {
        const struct process *process = &processes[selection->processes[i]];
        job_sizes[process->job] += process->row != NULL;
    }
    size_t *populations = allocate(chain->group_count, sizeof *populations);
    for (; chain; chain = chain->plus) {
        const struct rows *rows = selection_rows(selection, chain->table);
        for (size_t i = 0; i < chain->member_count; i++) {
            struct member member = chain->members[i];
            uint32_t job = rows->jobs[member.row - 1];
            size_t known = pairs->count;
            if (key_map_add(pairs, KEY(member.group, job)) == known)
                populations[member.group] += job_sizes[job];
        }
    }
    free(job_sizes);
    return populations;
}

/* For groups that some ranks lack, makes the first of those ranks the holder of the minimum. */
static void find_idle_processes(const struct table *table, size_t column, struct spread *spreads,
                                const size_t *populations, const struct key_map *pairs)
{
    size_t count;
    const struct process *processes =
        profile_processes(table->breakdown->selection->profile, &count);
    size_t batch_limit = 1 + ((size_t)2 << 20) / count;
    ARRAY(size_t) batch = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        if (spreads[row].holders > 0 && spreads[row].holders < populations[row])
            *ARRAY_APPEND(&batch) = row;
        if (batch.count == 0 || (batch.count < batch_limit && row + 1 < table->row_count))
            continue;
        double *values = breakdown_values(table, column, batch.items, batch.count);
        for (size_t i = 0; i < batch.count; i++) {
            size_t p = 0;
            while (p + 1 < count &&
                   (values[i * count + p] != 0 ||
                    key_map_find(pairs, KEY(batch.items[i], processes[p].job)) == NOT_FOUND))
                p++;
            spreads[batch.items[i]].min = 0;
            spreads[batch.items[i]].min_process = (uint32_t)p;
        }
        free(values);
        batch.count = 0;
    }
    free(batch.items);
}

static void set_amount(struct table *table, size_t row, const char *name, size_t column,
                       double value)
{
    int index = table_find_column(table, name);
    table->columns[index].unit = table->columns[column].unit;
    table_row(table, row)[index] = cell_number(value / divisor_of(table, column));
}

/* Fills the column min_rank or max_rank, and min_job or max_job where there are several jobs. */
static void set_holder(struct table *table, size_t row, const char *rank_name, int job_column,
                       const struct process *process)
{
    table_row(table, row)[table_find_column(table, rank_name)] = cell_integer(process->rank);
    if (job_column >= 0)
        table_row(table, row)[job_column] = cell_integer(process->job);
}

void breakdown_spread(struct table *table, size_t column)
{
    struct selection *selection = table->breakdown->selection;
    const struct process *processes = profile_processes(selection->profile, &(size_t){0});
    size_t *rows = allocate(table->row_count, sizeof *rows);
    for (size_t row = 0; row < table->row_count; row++)
        rows[row] = row;
    struct grouping *chain = breakdown_grouping(table, column, rows, table->row_count);
    struct spread *spreads = selection_spreads(selection, chain);
    struct key_map pairs = {.width = 2};
    size_t *populations = populations_of(selection, chain, &pairs);
    find_idle_processes(table, column, spreads, populations, &pairs);

    size_t job_count;
    profile_jobs(selection->profile, &job_count);
    int min_job = -1;
    int max_job = -1;
    if (job_count > 1) {
        min_job = (int)table_add_column(table, (struct column){"min_job", UNIT_INDEX, NULL});
        bool mixed = processes[selection->processes[0]].job !=
                     processes[selection->processes[selection->count - 1]].job;
        max_job = (int)table_add_column(
            table, (struct column){"max_job", UNIT_INDEX, mixed ? "job of max" : NULL});
    }
    for (size_t row = 0; row < table->row_count; row++) {
        const struct spread *spread = &spreads[row];
        if (table_row(table, row)[column].kind == CELL_ABSENT)
            continue;
        double population = fmax((double)populations[row], 1);
        double mean = (double)spread->sum / population;
        double variance = spread->sum_of_squares / population - mean * mean;
        set_amount(table, row, "min", column, (double)spread->min);
        set_amount(table, row, "mean", column, mean);
        set_amount(table, row, "max", column, (double)spread->max);
        set_amount(table, row, "deviation", column,
                   spread->min == spread->max ? 0 : sqrt(fmax(variance, 0)));
        if (spread->holders > 0) {
            set_holder(table, row, "min_rank", min_job, &processes[spread->min_process]);
            set_holder(table, row, "max_rank", max_job, &processes[spread->max_process]);
        }
    }
    key_map_free(&pairs);
    free(populations);
    free(spreads);
    breakdown_grouping_free(chain);
    free(rows);
}
