/* Reads the jobs and processes of a merged file. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "profile/reader.h"

#define SECOND UINT64_C(1000000000)
#define SNAPSHOT_SLACK (5 * SECOND)

static bool load_jobs(struct profile *profile)
{
    sqlite3_stmt *query = reader_query(profile, "SELECT size FROM jobs");
    while (reader_step(profile, query)) {
        uint64_t size = column_cell(query, 0);
        if (!size || size > WORLD_SIZE_LIMIT - profile->process_count) {
            reader_damaged(profile);
        } else {
            *ARRAY_APPEND(&profile->jobs) = (struct job){profile->process_count, size, size};
            profile->process_count += size;
        }
    }
    sqlite3_finalize(query);
    profile->processes = allocate(profile->process_count, sizeof *profile->processes);
    struct process *process = profile->processes;
    for (uint32_t job = 0; job < profile->jobs.count; job++)
        for (uint32_t rank = 0; rank < profile->jobs.items[job].size; rank++)
            *process++ = (struct process){.job = job, .rank = rank};
    return !profile->failed;
}

static struct process *find_process(const struct profile *profile, uint64_t job, uint64_t rank)
{
    if (job >= profile->jobs.count || rank >= profile->jobs.items[job].size)
        return NULL;
    return &profile->processes[profile->jobs.items[job].first_process + rank];
}

static bool place_slots(struct profile *profile, const uint64_t *jobs)
{
    profile->process_of_slot = allocate(profile->slot_count, sizeof *profile->process_of_slot);
    for (size_t slot = 0; slot < profile->slot_count; slot++) {
        const struct process_row *row = &profile->process_rows[slot];
        struct process *process = find_process(profile, jobs[slot], row->rank);
        if (!process || process->row || row->state > PROCESS_INTERRUPTED)
            return false;
        process->row = row;
        profile->jobs.items[process->job].missing--;
        profile->process_of_slot[slot] = (uint32_t)(process - profile->processes);
    }
    return true;
}

static void load_problems(struct profile *profile)
{
    sqlite3_stmt *query = reader_query(profile, "SELECT job, rank, problem FROM problems");
    while (reader_step(profile, query)) {
        struct process *process =
            find_process(profile, column_cell(query, 0), column_cell(query, 1));
        size_t problem = text_pool_add(&profile->problems, column_text(query, 2));
        if (process)
            process->problem = text_pool_get(&profile->problems, problem);
    }
    sqlite3_finalize(query);
}

/* A zombie has no memory left. */
static bool has_ended(uint64_t pid)
{
    char *path = format_text("/proc/%llu/statm", (unsigned long long)pid);
    FILE *stream = fopen(path, "re");
    free(path);
    /* Under hidepid, only kill() sees the processes of other users. */
    if (!stream)
        return pid && pid <= INT_MAX && kill((pid_t)pid, 0) != 0 && errno == ESRCH;
    bool is_zombie = fgetc(stream) == '0';
    fclose(stream);
    return is_zombie;
}

/* A rank that was killed outright could not say so. It is known by a snapshot that is overdue. */
static void notice_killed_processes(struct profile *profile)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    uint64_t this_host = profile_find_text(profile, host);
    uint64_t now = (uint64_t)time(NULL) * SECOND;
    for (size_t slot = 0; slot < profile->slot_count; slot++) {
        struct process_row *row = &profile->process_rows[slot];
        if (row->state != PROCESS_RUNNING)
            continue;
        bool is_due = row->next_save != FORMAT_UNKNOWN && row->started_at != FORMAT_UNKNOWN;
        uint64_t interval = row->next_save > row->saved ? row->next_save - row->saved : 0;
        if ((is_due && now > row->started_at + row->next_save + interval / 2 + SNAPSHOT_SLACK) ||
            (this_host && row->host == this_host && has_ended(row->pid)))
            row->state = PROCESS_INTERRUPTED;
    }
}

bool load_processes(struct profile *profile)
{
    if (!load_jobs(profile))
        return false;
    size_t count = 0;
    uint64_t *jobs = reader_matrix(profile, ARRAY_QUERY, ARRAY_PROCESS_JOBS, 1, &count);
    uint64_t *cells = reader_matrix(profile, ARRAY_QUERY, ARRAY_PROCESS_ROWS,
                                    layout_of(TABLE_process)->width, &profile->slot_count);
    profile->process_rows = (struct process_row *)cells;
    bool sound = jobs && cells && count && count == profile->slot_count &&
                 check_cells(profile, TABLE_process, cells, count) && place_slots(profile, jobs);
    free(jobs);
    if (!sound)
        return reader_damaged(profile);
    load_problems(profile);
    notice_killed_processes(profile);
    return !profile->failed;
}

const struct process *profile_processes(const struct profile *profile, size_t *count)
{
    if (count)
        *count = profile->process_count;
    return profile->processes;
}

const struct job *profile_jobs(const struct profile *profile, size_t *count)
{
    if (count)
        *count = profile->jobs.count;
    return profile->jobs.items;
}
