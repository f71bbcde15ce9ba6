/* Reads one process's times per site, and its partners. */
#include "analysis/advice/portrait.h"

#include <math.h>

static int heavier_first(const void *a, const void *b, void *sites)
{
    double first = ((const struct site *)sites)[*(const size_t *)a].weight;
    double second = ((const struct site *)sites)[*(const size_t *)b].weight;
    return (first < second) - (first > second);
}

void portraits_begin(struct portraits *portraits, const struct study *study, size_t most_sites)
{
    *portraits = (struct portraits){.study = study, .processes.width = 1};
    portraits->places = allocate(study->sites.count, sizeof *portraits->places);
    for (size_t site = 0; site < study->sites.count; site++) {
        portraits->places[site] = NOT_FOUND;
        if (study->sites.items[site].weight > 1e-3 * study->efficiency.elapsed)
            *ARRAY_APPEND(&portraits->sites) = site;
    }
    if (portraits->sites.count > most_sites) {
        qsort_r(portraits->sites.items, portraits->sites.count, sizeof(size_t), heavier_first,
                study->sites.items);
        portraits->sites.count = most_sites;
    }
    for (size_t place = 0; place < portraits->sites.count; place++)
        portraits->places[portraits->sites.items[place]] = place;

    portraits->wanted_rows = allocate(study->calls->count, sizeof(bool));
    for (size_t i = 0; i < study->calls->count; i++)
        portraits->wanted_rows[i] = portraits->places[study->models[i].site] != NOT_FOUND;
}

void portraits_end(struct portraits *portraits)
{
    for (size_t i = 0; i < portraits->drawn.count; i++)
        free(portraits->drawn.items[i]);
    free(portraits->drawn.items);
    key_map_free(&portraits->processes);
    free(portraits->wanted_rows);
    free(portraits->places);
    free(portraits->sites.items);
}

static void draw(void *context, size_t process, size_t count, const uint32_t *numbers,
                 const void *rows)
{
    (void)process;
    struct portraits *portraits = context;
    struct stay *stays = portraits->drawn.items[portraits->drawn.count - 1];
    for (size_t i = 0; i < count; i++) {
        const struct calls_row *call = (const struct calls_row *)rows + i;
        const struct call_model *model = &portraits->study->models[numbers[i] - 1];
        struct stay *stay = &stays[portraits->places[model->site]];
        double wait = call_waiting(model, call);
        double cost = known_seconds(call->time) - wait;
        if (stay->calls == 0 || known_seconds(call->min_gap) < stay->shortest_gap)
            stay->shortest_gap = known_seconds(call->min_gap);
        stay->calls += known(call->calls);
        stay->gap += known_seconds(call->gap);
        stay->wait += wait;
        stay->cost += cost;
        if (wait >= stay->row_wait) {
            stay->row = numbers[i];
            stay->row_wait = wait;
        }
    }
}

const struct stay *portrait_of(struct portraits *portraits, size_t process)
{
    size_t index = key_map_add(&portraits->processes, KEY(process));
    if (index >= portraits->drawn.count) {
        *ARRAY_APPEND(&portraits->drawn) = allocate(portraits->sites.count, sizeof(struct stay));
        uint64_t columns = COLUMN_BIT(calls, calls) | COLUMN_BIT(calls, time) |
                           COLUMN_BIT(calls, gap) | COLUMN_BIT(calls, min_gap) |
                           COLUMN_BIT(calls, empty_polls);
        scan_process(portraits->study->profile, process, TABLE_calls, columns,
                     portraits->wanted_rows, draw, portraits);
    }
    return portraits->drawn.items[index];
}

struct partner_search {
    const struct study *study;
    partner_list partners;
};

static void note_partners(void *context, size_t process, size_t count, const uint32_t *numbers,
                          const void *rows)
{
    (void)numbers;
    struct partner_search *search = context;
    const struct job *jobs = search->study->jobs;
    for (size_t i = 0; i < count; i++) {
        const struct peers_row *peer = (const struct peers_row *)rows + i;
        if (peer->world >= search->study->job_count || peer->rank >= jobs[peer->world].size)
            continue;
        size_t partner = jobs[peer->world].first_process + peer->rank;
        if (partner != process && search->study->processes[partner].row)
            *ARRAY_APPEND(&search->partners) =
                (struct partner){partner, peer->direction, known_seconds(peer->time)};
    }
}

partner_list partners_of(const struct study *study, size_t process, size_t site)
{
    const struct rows *peers = selection_rows(study->everyone, TABLE_peers);
    bool *wanted = allocate(peers->count, sizeof *wanted);
    for (size_t n = 1; n <= peers->count; n++) {
        const struct peers_row *peer = ROW(peers, peers, n);
        wanted[n - 1] = peer->call && peer->call <= study->calls->count &&
                        peer->direction != PEER_ROOT &&
                        (site == NOT_FOUND || study->models[peer->call - 1].site == site);
    }
    struct partner_search search = {.study = study};
    uint64_t columns = COLUMN_BIT(peers, world) | COLUMN_BIT(peers, rank) | COLUMN_BIT(peers, time);
    scan_process(study->profile, process, TABLE_peers, columns, wanted, note_partners, &search);
    free(wanted);
    return search.partners;
}
