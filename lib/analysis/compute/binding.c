/* The view `binding`: the ranks of a node that share CPUs, and whether they have enough. */
#include <string.h>

#include "analysis/compute/common.h"
#include "analysis/compute/placement.h"
#include "analysis/text.h"
#include "analysis/view.h"

static const struct column columns[] = {
    {"host", UNIT_TEXT, "host"},          {"job", UNIT_INDEX, "job"},
    {"ranks", UNIT_RANKS, "ranks"},       {"threads", UNIT_COUNT, "busy threads"},
    {"cores", UNIT_COUNT, "cores"},       {"cpus", UNIT_TEXT, "CPUs"},
    {"overlapping", UNIT_FLAG, "shared"}, {"oversubscribed", UNIT_FLAG, "oversubscribed"},
};

/* Processes of one job and host whose CPUs overlap, directly or through others. */
struct group {
    cpu_set_t cpus;
    ARRAY(uint32_t) processes;
};

typedef ARRAY(struct group) group_list;

static int ascending(const void *first, const void *second)
{
    uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    return (one > other) - (one < other);
}

static void join_groups(group_list *groups, uint32_t process, const cpu_set_t *cpus)
{
    struct group joined = {.cpus = *cpus};
    size_t kept = 0;
    for (struct group *group = groups->items; group < groups->items + groups->count; group++) {
        cpu_set_t shared;
        CPU_AND(&shared, &group->cpus, cpus);
        if (CPU_COUNT(&shared) == 0) {
            groups->items[kept++] = *group;
            continue;
        }
        CPU_OR(&joined.cpus, &joined.cpus, &group->cpus);
        memcpy(ARRAY_EXTEND(&joined.processes, group->processes.count), group->processes.items,
               group->processes.count * sizeof *group->processes.items);
        free(group->processes.items);
    }
    *ARRAY_APPEND(&joined.processes) = process;
    groups->count = kept;
    *ARRAY_APPEND(groups) = joined;
}

struct demand {
    const cpu_set_t *cpus;
    size_t threads;
};

/* The whole group's demand, unless threads that are confined to some of its CPUs crowd those more.
 */
static struct demand worst_demand(const struct placement *placement, const struct group *group)
{
    struct key_map sets = {.width = 1};
    ARRAY(size_t) counts = {0};
    struct demand worst = {.cpus = &group->cpus};
    for (size_t member = 0; member < group->processes.count; member++) {
        const struct placed_process *placed = &placement->processes[group->processes.items[member]];
        for (size_t index = 0; index < placed->busy_count; index++, worst.threads++) {
            size_t set = key_map_add(
                &sets, KEY(placement->threads.items[placed->first_thread + index].cpus));
            *(set < counts.count ? &counts.items[set] : ARRAY_APPEND(&counts)) += 1;
        }
    }
    for (size_t outer = 0; outer < counts.count; outer++) {
        struct demand demand = {.cpus = &placement->sets.items[sets.keys[outer]]};
        for (size_t inner = 0; inner < counts.count; inner++) {
            cpu_set_t both;
            CPU_OR(&both, demand.cpus, &placement->sets.items[sets.keys[inner]]);
            demand.threads += CPU_EQUAL(&both, demand.cpus) ? counts.items[inner] : 0;
        }
        size_t cores = CPU_COUNT(demand.cpus);
        if (demand.threads > cores &&
            demand.threads * CPU_COUNT(worst.cpus) > worst.threads * cores)
            worst = demand;
    }
    key_map_free(&sets);
    free(counts.items);
    return worst;
}

static void add_group(struct table *table, const struct placement *placement, struct group *group)
{
    struct demand demand = worst_demand(placement, group);
    uint32_t cpus[CPU_SETSIZE];
    size_t cores = 0;
    for (uint32_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, demand.cpus))
            cpus[cores++] = cpu;
    }
    const struct process *processes = profile_processes(placement->profile, &(size_t){0});
    const struct process *first = &processes[group->processes.items[0]];
    uint32_t *ranks = group->processes.items;
    size_t count = group->processes.count;
    for (size_t index = 0; index < count; index++)
        ranks[index] = processes[ranks[index]].rank;
    qsort(ranks, count, sizeof *ranks, ascending);

    struct cell cells[] = {
        cell_text(table, profile_text(placement->profile, first->row->host)),
        cell_integer(first->job),
        cell_ranks(table, ranks, count),
        cell_integer((int64_t)demand.threads),
        cell_integer((int64_t)cores),
        cell_text(table, text_ranks(cpus, cores).text),
        cell_integer(count > 1),
        cell_integer(demand.threads > cores),
    };
    memcpy(table_add_row(table), cells, sizeof cells);
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct selection *selection =
        request_selection_in_region(profile, request, COLUMN_OF(region_times, time));
    if (!selection)
        return false;
    struct placement placement = placement_new(selection, request->region);
    const struct process *processes = profile_processes(profile, &(size_t){0});
    struct key_map host_numbers = {.width = 2};
    ARRAY(group_list) hosts = {0};
    for (size_t index = 0; index < selection->count; index++) {
        uint32_t process = selection->processes[index];
        cpu_set_t cpus = placement_cpus(&placement, process);
        if (!processes[process].row || CPU_COUNT(&cpus) == 0)
            continue;
        size_t host =
            key_map_add(&host_numbers, KEY(processes[process].job, processes[process].row->host));
        join_groups(host < hosts.count ? &hosts.items[host] : ARRAY_APPEND(&hosts), process, &cpus);
    }
    for (size_t host = 0; host < hosts.count; host++) {
        for (size_t index = 0; index < hosts.items[host].count; index++) {
            add_group(table, &placement, &hosts.items[host].items[index]);
            free(hosts.items[host].items[index].processes.items);
        }
        free(hosts.items[host].items);
    }
    if (!table->row_count && selection->count)
        table_absent(table, "This profile does not say where its threads ran.");
    free(hosts.items);
    key_map_free(&host_numbers);
    placement_free(&placement);
    selection_free(selection);
    return true;
}

const struct view view_binding = {
    .name = "binding",
    .description = "ranks that share CPUs, and whether their threads have enough",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS,
    .sort = "oversubscribed:desc",
    .text_rows = 30,
    .fill = fill,
};
