/* Gathers each thread's affinity, and each process's peak of busy threads. */
#include "analysis/compute/placement.h"

#include "analysis/processes.h"
#include "format/rank_list.h"

/* A number of busy threads is notable if it held for this share of a process's working time. */
static const double notable_share = 0.1;

static size_t set_of(struct placement *placement, uint64_t text)
{
    size_t index = key_map_add(&placement->set_texts, KEY(text));
    if (index < placement->sets.count)
        return index;
    cpu_set_t *set = ARRAY_APPEND(&placement->sets);
    struct rank_range range;
    for (const char *list = profile_text(placement->profile, text);
         rank_list_next(&list, &range);) {
        for (uint64_t cpu = range.first; cpu <= range.last && cpu < CPU_SETSIZE; cpu += range.step)
            CPU_SET(cpu, set);
    }
    return index;
}

static int busiest_first(const void *first, const void *second)
{
    const struct placed_thread *one = first, *other = second;
    return (one->cpu_time < other->cpu_time) - (one->cpu_time > other->cpu_time);
}

static void visit_threads(void *context, size_t process, size_t count, const uint32_t *numbers,
                          const void *rows)
{
    (void)numbers;
    struct placement *placement = context;
    struct placed_process *placed = &placement->processes[process];
    placed->first_thread = placement->threads.count;
    for (const struct thread_times_row *row = rows; count > 0; count--, row++) {
        if (row->cpus)
            *ARRAY_APPEND(&placement->threads) =
                (struct placed_thread){row->cpu_time, set_of(placement, row->cpus)};
    }
    placed->thread_count = placement->threads.count - placed->first_thread;
    placed->busy_count = placed->thread_count > 0;
    if (placed->thread_count)
        qsort(placement->threads.items + placed->first_thread, placed->thread_count,
              sizeof *placement->threads.items, busiest_first);
}

static void visit_concurrency(void *context, size_t process, size_t count, const uint32_t *numbers,
                              const void *rows)
{
    (void)numbers;
    struct placed_process *placed = &((struct placement *)context)->processes[process];
    const struct concurrency_row *levels = rows;
    for (size_t level = 0; level < count; level++) {
        double all = 0, at_least = 0;
        for (size_t other = 0; other < count; other++) {
            all += levels[other].time;
            at_least +=
                levels[other].busy_threads >= levels[level].busy_threads ? levels[other].time : 0;
        }
        uint64_t busy = levels[level].busy_threads;
        if (at_least >= notable_share * all && busy > placed->busy_count &&
            busy <= placed->thread_count)
            placed->busy_count = busy;
    }
}

struct placement placement_new(struct selection *selection, const char *region)
{
    size_t process_count;
    profile_processes(selection->profile, &process_count);
    struct placement placement = {
        .profile = selection->profile,
        .processes = allocate(process_count, sizeof *placement.processes),
        .set_texts = {.width = 1},
    };
    selection_scan(selection, TABLE_thread_times, EVERY_COLUMN, NULL, visit_threads, &placement);
    bool *wanted = rows_in_regions(selection->profile, TABLE_concurrency,
                                   regions_within(selection->profile, region));
    selection_scan(selection, TABLE_concurrency, EVERY_COLUMN, wanted, visit_concurrency,
                   &placement);
    free(wanted);
    return placement;
}

void placement_free(struct placement *placement)
{
    free(placement->processes);
    free(placement->threads.items);
    free(placement->sets.items);
    key_map_free(&placement->set_texts);
}

cpu_set_t placement_cpus(const struct placement *placement, size_t process)
{
    const struct placed_process *placed = &placement->processes[process];
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (size_t index = 0; index < placed->thread_count; index++) {
        size_t set = placement->threads.items[placed->first_thread + index].cpus;
        CPU_OR(&cpus, &cpus, &placement->sets.items[set]);
    }
    return cpus;
}
