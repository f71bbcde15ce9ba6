/* Chooses processes, and unites each row's values over them. */
#include "profile/selection.h"

#include <string.h>

#include "format/rank_list.h"

struct full_selection {
    struct selection public;
    bool everything;
    bool whole_jobs;
    bool *chosen_jobs;
    struct rows tables[TABLE_LIMIT]; /* the cells are NULL until asked for */
};

static const struct full_selection *full(const struct selection *selection)
{
    return (const struct full_selection *)selection;
}

/* Takes over the flags. */
static struct selection *make_selection(struct profile *profile, const bool *chosen)
{
    struct full_selection *made = allocate(1, sizeof *made);
    uint32_t *processes = allocate(profile->process_count, sizeof *processes);
    struct selection *selection = &made->public;
    *selection = (struct selection){.profile = profile, .processes = processes, .chosen = chosen};
    made->whole_jobs = true;
    made->chosen_jobs = allocate(profile->jobs.count, sizeof *made->chosen_jobs);
    for (size_t number = 0; number < profile->jobs.count; number++) {
        const struct job *job = &profile->jobs.items[number];
        size_t present = 0;
        for (size_t process = job->first_process; process < job->first_process + job->size;
             process++) {
            if (chosen[process]) {
                processes[selection->count++] = (uint32_t)process;
                present += profile->processes[process].row != NULL;
                selection->missing += profile->processes[process].row == NULL;
            }
        }
        made->chosen_jobs[number] = present > 0;
        made->whole_jobs &= !present || present == job->size - job->missing;
    }
    made->everything = selection->count - selection->missing == profile->slot_count;
    return selection;
}

struct selection *selection_of(struct profile *profile, const bool *chosen)
{
    size_t count = profile->process_count;
    return make_selection(profile,
                          memcpy(allocate(count, sizeof *chosen), chosen, count * sizeof *chosen));
}

static bool choose_ranks(const struct job *job, const char *ranks, bool *chosen)
{
    bool any = false;
    struct rank_range range;
    for (const char *cursor = ranks; rank_list_next(&cursor, &range);)
        for (size_t rank = range.first; rank <= range.last && rank < job->size; rank += range.step)
            any = chosen[job->first_process + rank] = true;
    return any;
}

struct selection *selection_new(struct profile *profile, int job, const char *ranks)
{
    size_t job_count = profile->jobs.count;
    if (job != EVERY_JOB && (size_t)job >= job_count) {
        report_note("there is no job %d: the last is job %zu", job, job_count - 1);
        return NULL;
    }
    if (ranks && !rank_list_is_valid(ranks)) {
        report_note("'%s' is not a list of ranks such as 0-3,8", ranks);
        return NULL;
    }
    bool *chosen = allocate(profile->process_count, sizeof *chosen);
    bool any = false;
    size_t largest = 0;
    for (size_t number = 0; number < job_count; number++) {
        const struct job *candidate = &profile->jobs.items[number];
        if (job == EVERY_JOB || (size_t)job == number) {
            any |= choose_ranks(candidate, ranks ? ranks : "0-", chosen);
            largest = candidate->size > largest ? candidate->size : largest;
        }
    }
    if (any)
        return make_selection(profile, chosen);
    report_note("there is no rank %s: the last is rank %zu", ranks, largest - 1);
    free(chosen);
    return NULL;
}

void selection_free(struct selection *selection)
{
    if (!selection)
        return;
    for (size_t table = 0; table < TABLE_LIMIT; table++) {
        free((void *)full(selection)->tables[table].cells);
        free((void *)full(selection)->tables[table].holders);
    }
    free(full(selection)->chosen_jobs);
    free((void *)selection->processes);
    free((void *)selection->chosen);
    free(selection);
}

bool selection_is_whole(const struct selection *selection, enum table_id table)
{
    return full(selection)->everything ||
           (full(selection)->whole_jobs && layout_of(table)->per_job);
}

bool selection_has_row(const struct selection *selection, enum table_id table, size_t number)
{
    return full(selection)->everything ||
           full(selection)->chosen_jobs[profile_rows(selection->profile, table)->jobs[number - 1]];
}

static void unite_run(struct run_cursor *cursor, const bool *chosen, uint64_t *row,
                      uint32_t *holders)
{
    const uint32_t *processes = cursor->profile->process_of_slot + cursor->block->first_slot;
    const uint64_t *slots = cursor_slots(cursor);
    size_t count = cursor->run->count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        kept += chosen[processes[slots[i]]];
        *holders += chosen[processes[slots[i]]] && (!i || slots[i] != slots[i - 1]);
    }
    for (size_t column = 0; kept && column < cursor->layout->width; column++) {
        if (!has_spread(&cursor->layout->columns[column]))
            continue;
        enum column_role role = cursor->layout->columns[column].role;
        const uint64_t *values = cursor_values(cursor, column);
        uint64_t total = row[column];
        for (size_t i = 0; i < count; i++)
            if (kept == count || chosen[processes[slots[i]]])
                total = unite_values(role, total, values[i]);
        row[column] = total;
    }
}

const struct rows *selection_rows(struct selection *selection, enum table_id table)
{
    struct profile *profile = selection->profile;
    const struct rows *all = profile_rows(profile, table);
    struct rows *rows = &((struct full_selection *)selection)->tables[table];
    if (full(selection)->everything || !all->count)
        return all;
    if (rows->cells)
        return rows;

    const struct layout *layout = layout_of(table);
    size_t bytes = all->count * all->width * sizeof(uint64_t);
    uint64_t *cells = memcpy(allocate(bytes, 1), all->cells, bytes);
    uint32_t *holders = allocate(all->count, sizeof *holders);
    *rows = (struct rows){all->count, all->width, cells, holders, all->jobs};
    bool whole = selection_is_whole(selection, table);
    for (size_t i = 0; i < all->count; i++) {
        holders[i] = whole && selection_has_row(selection, table, i + 1) ? all->holders[i] : 0;
        for (size_t column = 0; !holders[i] && column < all->width; column++)
            if (has_spread(&layout->columns[column]))
                cells[i * all->width + column] = FORMAT_UNKNOWN;
    }
    size_t block_count = 0;
    struct stored_block *blocks = whole ? NULL : table_blocks(profile, table, &block_count);
    struct run_cursor cursor = {0};
    for (size_t i = 0; i < block_count; i++) {
        if (!block_is_chosen(profile, &blocks[i], selection->chosen))
            continue;
        for (cursor_start(&cursor, profile, table, &blocks[i]); cursor_next(&cursor);)
            unite_run(&cursor, selection->chosen, cells + (cursor.run->row - 1) * all->width,
                      &holders[cursor.run->row - 1]);
    }
    cursor_free(&cursor);
    return rows;
}
