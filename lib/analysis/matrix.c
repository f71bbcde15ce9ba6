/* Unites the peers of all call paths into pairs of processes. */
#include "analysis/matrix.h"

#include "analysis/cost_filter.h"

struct gathering {
    const struct job *jobs;
    size_t job_count;
    size_t process_count;
    void (*visit)(void *context, const struct traffic *traffic);
    void *context;
    ARRAY(struct traffic) pairs;
    /* A one-sided fetch makes a process add to another's row, so all pairs wait until the end.
     * Otherwise a row is complete with its process, and a slot for each peer finds the pair. */
    bool has_fetches;
    struct key_map keys;
    uint32_t *slots;
};

static void add_known(uint64_t *sum, uint64_t value)
{
    if (value != FORMAT_UNKNOWN)
        *sum = value + (*sum == FORMAT_UNKNOWN ? 0 : *sum);
}

static struct traffic *pair_of(struct gathering *gathering, size_t source, size_t destination)
{
    size_t index;
    if (gathering->has_fetches) {
        index = key_map_add(&gathering->keys, KEY(source, destination));
    } else {
        uint32_t *slot =
            &gathering->slots[destination == NOT_FOUND ? gathering->process_count : destination];
        if (*slot >= gathering->pairs.count ||
            gathering->pairs.items[*slot].destination != destination)
            *slot = (uint32_t)gathering->pairs.count;
        index = *slot;
    }
    if (index == gathering->pairs.count)
        *ARRAY_APPEND(&gathering->pairs) =
            (struct traffic){source, destination, FORMAT_UNKNOWN, FORMAT_UNKNOWN};
    return &gathering->pairs.items[index];
}

static int compare_pairs(const void *first, const void *second)
{
    const struct traffic *a = first;
    const struct traffic *b = second;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return a->destination < b->destination ? -1 : 1;
}

static void hand_over(struct gathering *gathering)
{
    if (gathering->pairs.count > 1)
        qsort(gathering->pairs.items, gathering->pairs.count, sizeof(struct traffic),
              compare_pairs);
    for (size_t i = 0; i < gathering->pairs.count; i++)
        gathering->visit(gathering->context, &gathering->pairs.items[i]);
    gathering->pairs.count = 0;
}

static void gather(void *context, size_t process, size_t count, const uint32_t *numbers,
                   const void *rows)
{
    (void)numbers;
    struct gathering *gathering = context;
    for (const struct peers_row *row = rows; count-- > 0; row++) {
        size_t peer = NOT_FOUND;
        if (row->world < gathering->job_count && row->rank < gathering->jobs[row->world].size)
            peer = gathering->jobs[row->world].first_process + row->rank;
        struct traffic *pair = row->direction == PEER_SENT ? pair_of(gathering, process, peer)
                                                           : pair_of(gathering, peer, process);
        add_known(&pair->messages, row->messages);
        add_known(&pair->bytes, row->bytes);
    }
    if (!gathering->has_fetches)
        hand_over(gathering);
}

bool matrix_visit(struct profile *profile, const struct view_request *request,
                  void (*visit)(void *context, const struct traffic *traffic), void *context)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    bool *calls = calls_requested(profile, request);
    if (!calls) {
        selection_free(selection);
        return false;
    }
    struct gathering gathering = {.visit = visit, .context = context, .keys.width = 2};
    gathering.jobs = profile_jobs(profile, &gathering.job_count);
    profile_processes(profile, &gathering.process_count);
    gathering.slots = allocate(gathering.process_count + 1, sizeof *gathering.slots);

    const struct rows *peers = profile_rows(profile, TABLE_peers);
    bool *wanted = allocate(peers->count, sizeof *wanted);
    for (size_t n = 1; n <= peers->count; n++) {
        const struct peers_row *row = ROW(peers, peers, n);
        bool fetched = row->direction == PEER_FETCHED;
        wanted[n - 1] = calls[row->call] && (fetched || row->direction == PEER_SENT);
        gathering.has_fetches |= wanted[n - 1] && fetched;
    }
    selection_scan(selection, TABLE_peers,
                   COLUMN_BIT(peers, rank) | COLUMN_BIT(peers, messages) | COLUMN_BIT(peers, bytes),
                   wanted, gather, &gathering);
    hand_over(&gathering);

    free(wanted);
    free(gathering.slots);
    free(gathering.pairs.items);
    key_map_free(&gathering.keys);
    free(calls);
    selection_free(selection);
    return true;
}
