/* Numbers spawned worlds in order of time, and finds the ranks that are missing. */
#include "profile/jobs.h"

#include <inttypes.h>

struct world {
    uint64_t token;
    uint64_t size;
    uint64_t started_at;
};

static int compare_worlds(const void *first, const void *second)
{
    const struct world *left = first;
    const struct world *right = second;
    if (left->token && right->token && left->started_at != right->started_at)
        return left->started_at < right->started_at ? -1 : 1;
    return (left->token > right->token) - (left->token < right->token);
}

static bool find_jobs(struct job_numbers *numbers, const struct united *united, size_t least_size)
{
    struct key_map tokens = {.width = 1};
    ARRAY(struct world) worlds = {0};
    key_map_add(&tokens, KEY(0));
    ARRAY_APPEND(&worlds);
    bool consistent = true;
    for (size_t slot = 0; consistent && slot < united->processes.count; slot++) {
        const struct process_row *process = &united->processes.items[slot];
        size_t index = key_map_add(&tokens, &process->world);
        struct world *world = index < worlds.count ? &worlds.items[index] : ARRAY_APPEND(&worlds);
        if (!world->size)
            *world = (struct world){process->world, process->size, process->started_at};
        world->started_at = unite_values(ROLE_MIN, world->started_at, process->started_at);
        if (world->size != process->size)
            consistent =
                report_error("cannot merge: the ranks disagree on the size of their job (%" PRIu64
                             " and %" PRIu64 "), so they come from different launches",
                             world->size, process->size);
    }
    if (!worlds.items[0].size)
        worlds.items[0].size = least_size;
    qsort(worlds.items, worlds.count, sizeof *worlds.items, compare_worlds);
    for (const struct world *world = worlds.items; world < worlds.items + worlds.count; world++) {
        key_map_add(&numbers->worlds, &world->token);
        *ARRAY_APPEND(&numbers->jobs) =
            (struct job){numbers->process_count, world->size, world->size};
        numbers->process_count += world->size;
    }
    free(worlds.items);
    key_map_free(&tokens);
    return consistent && (numbers->process_count <= WORLD_SIZE_LIMIT ||
                          report_error("cannot merge more than %d processes", WORLD_SIZE_LIMIT));
}

bool jobs_number(struct job_numbers *numbers, const struct united *united, size_t least_size)
{
    *numbers = (struct job_numbers){.worlds.width = 1};
    if (!find_jobs(numbers, united, least_size))
        return false;
    numbers->job_of_slot = allocate(united->processes.count, sizeof *numbers->job_of_slot);
    numbers->process_of_slot = allocate(united->processes.count, sizeof *numbers->process_of_slot);
    numbers->present = allocate(numbers->process_count, sizeof *numbers->present);
    for (size_t slot = 0; slot < united->processes.count; slot++) {
        const struct process_row *row = &united->processes.items[slot];
        numbers->job_of_slot[slot] = job_of_world(numbers, row->world);
        struct job *job = &numbers->jobs.items[numbers->job_of_slot[slot]];
        size_t process = job->first_process + row->rank;
        if (numbers->present[process])
            return report_error("cannot merge: there are two profiles of rank %" PRIu64, row->rank);
        numbers->present[process] = true;
        numbers->process_of_slot[slot] = (uint32_t)process;
        job->missing--;
    }
    return true;
}

uint64_t job_of_world(const struct job_numbers *numbers, uint64_t world)
{
    size_t job = key_map_find(&numbers->worlds, &world);
    return job == NOT_FOUND ? FORMAT_UNKNOWN : job;
}

void job_numbers_free(struct job_numbers *numbers)
{
    key_map_free(&numbers->worlds);
    free(numbers->jobs.items);
    free(numbers->job_of_slot);
    free(numbers->process_of_slot);
    free(numbers->present);
}
