/* Finds and creates a thread's sites and cells. */
#include "record/sites.h"

#include <stdlib.h>

#include "record/arena.h"
#include "record/attributes.h"
#include "record/frames.h"

enum {
    MAX_PEER_CELLS = 65536,
};

/* No cell has these bins, so they are free to name other things in the index. */
enum {
    GROUP_KEY = CELL_BIN,
    PEER_KEY = CELL_BIN - 1,
};

#define PEER_BITS (UINT64_MAX << CELL_PEER_SHIFT)

static void site_init(struct site *site, struct thread_calls *calls)
{
    site->recent[0] = site->recent[1] = &calls->lost_cell;
    site->owner = calls;
}

void calls_init(struct thread_calls *calls)
{
    static const struct mpi_function unknown = {.name = "MPI"};
    *calls = (struct thread_calls){.lost_cell.key = GROUP_KEY};
    pair_table_init(&calls->index);
    site_init(&calls->lost_site, calls);
    calls->lost_site.function = &unknown;
    calls->lost_site.region = PAUSED_REGION;
}

void calls_set_region(struct thread_calls *calls, uint32_t region)
{
    uint64_t context = calls->context;
    while (!atomic_compare_exchange_weak(&calls->context, &context, context >> 32 << 32 | region))
        continue;
}

void calls_outdate(struct thread_calls *calls)
{
    calls->context += (uint64_t)1 << 32;
}

/* What keeps the totals exact may go beyond the memory cap. There is only so much of it, since it
 * has neither a call path nor a peer of its own. With no owner, it is left out of the index. */
static void *create(struct thread_calls *calls, const void *owner, uint64_t key, size_t size,
                    bool essential)
{
    void *object = arena_allocate(size);
    void *beyond_cap = !object && essential ? calloc(1, size) : NULL;
    if (beyond_cap)
        object = beyond_cap;
    if (object && (!owner || pair_table_insert(&calls->index, (uintptr_t)owner, key, object)))
        return object;
    free(beyond_cap);
    return NULL;
}

struct site *site_find(struct thread_calls *calls, const struct mpi_function *function,
                       uint32_t frame, uint32_t region)
{
    for (;; frame = FOLDED_FRAME) {
        uint64_t key = (uint64_t)frame << 32 | region;
        struct site *site = pair_table_find(&calls->index, (uintptr_t)function, key);
        if (site)
            return site;
        site = create(calls, function, key, sizeof *site, frame == FOLDED_FRAME);
        if (site) {
            site_init(site, calls);
            site->function = function;
            site->frame = frame;
            site->region = region;
            site->next = calls->sites;
            calls->sites = site;
            return site;
        }
        if (frame == FOLDED_FRAME)
            return &calls->lost_site;
    }
}

static void *site_lookup(const struct site *site, uint64_t key)
{
    return site->indexed ? pair_table_find(&site->owner->index, (uintptr_t)site, key) : NULL;
}

static void *site_create(struct site *site, uint64_t key, size_t size, bool essential)
{
    return create(site->owner, site->indexed ? site : NULL, key, size, essential);
}

static uint64_t group_key_of(const struct communicator *communicator)
{
    return GROUP_KEY | (uint64_t)(communicator ? communicator->row : 0) << CELL_COMMUNICATOR_SHIFT;
}

static struct cell_group *group_find(struct site *site, const struct communicator *communicator)
{
    uint64_t key = group_key_of(communicator);
    struct cell_group *group = site_lookup(site, key);
    if (!group && (group = site_create(site, key, sizeof *group, true))) {
        group->communicator = communicator && communicator->row ? communicator : NULL;
        group->next = site->groups;
        site->groups = group;
    }
    return group;
}

static uint64_t peer_key_of(uint64_t key)
{
    return (key & ~(uint64_t)CELL_BIN) | PEER_KEY;
}

static struct cell *cell_create(struct site *site, uint64_t key,
                                const struct communicator *communicator)
{
    struct thread_calls *calls = site->owner;
    bool has_peer = (key & CELL_DIRECTION) && (key & PEER_BITS) != PEER_BITS;
    if (has_peer && calls->peer_cells == MAX_PEER_CELLS)
        return NULL;
    struct cell_group *group = group_find(site, communicator);
    struct cell *cell = group ? site_create(site, key, sizeof *cell, !has_peer) : NULL;
    if (!cell)
        return NULL;
    calls->peer_cells += has_peer;
    cell->key = key;
    cell->min_time = cell->min_gap = FORMAT_UNKNOWN;

    struct cell *first = site_lookup(site, peer_key_of(key));
    if (first) {
        cell->same_peer = first->same_peer;
        first->same_peer = cell;
    } else {
        if (site->indexed)
            pair_table_insert(&calls->index, (uintptr_t)site, peer_key_of(key), cell);
        cell->next = group->cells;
        group->cells = cell;
    }
    return cell;
}

/* Most sites never get a second cell, and `recent` finds their first. So that one and its group
 * enter the index only when another is wanted. Where that fails, they get twins, which the merge
 * unites. */
static void index_first_cell(struct site *site)
{
    struct pair_table *index = &site->owner->index;
    struct cell_group *group = site->groups;
    struct cell *cell = group->cells;
    pair_table_insert(index, (uintptr_t)site, group_key_of(group->communicator), group);
    if (cell) {
        pair_table_insert(index, (uintptr_t)site, cell->key, cell);
        pair_table_insert(index, (uintptr_t)site, peer_key_of(cell->key), cell);
    }
    site->indexed = true;
}

struct cell *cell_find(struct site *site, uint64_t key, const struct communicator *communicator)
{
    for (;; key |= PEER_BITS) {
        if (UNLIKELY(!site->indexed) && site->groups)
            index_first_cell(site);
        struct cell *cell = site_lookup(site, key);
        if (LIKELY(cell != NULL) || (cell = cell_create(site, key, communicator)))
            return site->recent[(key & CELL_DETAIL) != 0] = cell;
        if ((key & PEER_BITS) == PEER_BITS)
            return &site->owner->lost_cell;
    }
}
