/* Reads another thread's sites: as rows of a snapshot, as totals, or for the call in progress. */
#include "record/sites.h"

#include <string.h>
#include <sys/param.h>

#include "record/regions.h"

enum {
    SIZE_BINS = 64,
};

#define FOR_EACH_CELL(cell, group)                                              \
    for (const struct cell *first = (group)->cells; first; first = first->next) \
        for (const struct cell *cell = first; cell; cell = cell->same_peer)

struct open_call {
    const struct site *site; /* NULL if there is none */
    uint64_t began;
};

static bool is_saved(const struct site *site)
{
    return site && site->region != PAUSED_REGION;
}

static struct open_call open_call_of(const struct thread_calls *calls)
{
    const struct site *site = calls->in_progress;
    return (struct open_call){is_saved(site) ? site : NULL, calls->began};
}

/* Call after reading the cells. A call that has ended meanwhile may be in them already. */
static bool is_still_open(const struct thread_calls *calls, struct open_call call, uint64_t now)
{
    struct open_call again = open_call_of(calls);
    return call.site && again.site == call.site && again.began == call.began && now > call.began;
}

static void add_group(const struct cell_group *group, struct calls_row *row)
{
    FOR_EACH_CELL (cell, group) {
        if (!(cell->key & CELL_ECHO)) {
            row->bytes_sent += cell->bytes_sent;
            row->bytes_received += cell->bytes_received;
        }
        if (cell->key & CELL_DETAIL)
            continue;
        row->calls += cell->calls;
        row->time += cell->time;
        row->min_time = MIN(row->min_time, cell->min_time);
        row->max_time = MAX(row->max_time, cell->max_time);
        row->gap += cell->gap;
        row->min_gap = MIN(row->min_gap, cell->min_gap);
        row->empty_polls += cell->key & CELL_EMPTY_POLL ? cell->calls : 0;
    }
}

static void save_sizes(struct encoder *encoder, const struct cell_group *group, uint64_t call)
{
    struct sizes_row rows[SIZE_BINS];
    uint64_t used = 0;
    FOR_EACH_CELL (cell, group) {
        if (!(cell->key & CELL_BIN) || !cell->calls)
            continue;
        uint64_t bin = (cell->key & CELL_BIN) - 1;
        if (!(used >> bin & 1))
            rows[bin] = (struct sizes_row){.call = call, .bin = bin, .min_time = FORMAT_UNKNOWN};
        used |= (uint64_t)1 << bin;
        rows[bin].calls += cell->calls;
        rows[bin].time += cell->time;
        rows[bin].min_time = MIN(rows[bin].min_time, cell->min_time);
    }
    for (; used; used &= used - 1)
        encoder_row(encoder, TABLE_sizes, &rows[__builtin_ctzll(used)]);
}

static void save_peers(struct encoder *encoder, const struct cell_group *group, uint64_t call)
{
    for (const struct cell *first = group->cells; first; first = first->next) {
        if (!(first->key & CELL_DIRECTION))
            continue;
        struct member peer = {0, UNKNOWN_RANK};
        if (group->communicator)
            peer = member_at(&group->communicator->peers,
                             (int)((int64_t)first->key >> CELL_PEER_SHIFT));
        struct peers_row row = {
            .call = call,
            .direction = ((first->key & CELL_DIRECTION) >> CELL_DIRECTION_SHIFT) - 1,
            .world = peer.world,
            .rank = peer.rank == UNKNOWN_RANK ? FORMAT_UNKNOWN : (uint64_t)peer.rank,
        };
        for (const struct cell *cell = first; cell; cell = cell->same_peer) {
            row.messages += cell->calls;
            row.time += cell->time;
            row.bytes += cell->bytes_sent + (row.direction == PEER_SENT ? 0 : cell->bytes_received);
        }
        if (row.messages)
            encoder_row(encoder, TABLE_peers, &row);
    }
}

static struct calls_row empty_row(struct encoder *encoder, const struct thread_state *thread,
                                  const struct site *site, const struct communicator *communicator)
{
    return (struct calls_row){
        .thread = thread->index,
        .frame = site->frame,
        .function = encoder_text(encoder, site->function->name),
        .region = site->region,
        .communicator = communicator ? communicator->row : 0,
        .min_time = FORMAT_UNKNOWN,
        .min_gap = FORMAT_UNKNOWN,
    };
}

uint64_t sites_save(struct encoder *encoder, const struct thread_state *thread, uint64_t now,
                    const struct communicator *communicator, uint64_t *time_in_progress)
{
    const struct thread_calls *calls = thread->calls;
    struct open_call open = open_call_of(calls);
    for (const struct site *site = calls->sites; site; site = site->next) {
        if (!is_saved(site))
            continue;
        for (const struct cell_group *group = site->groups; group; group = group->next) {
            struct calls_row row = empty_row(encoder, thread, site, group->communicator);
            add_group(group, &row);
            uint64_t call = encoder_row(encoder, TABLE_calls, &row);
            save_sizes(encoder, group, call);
            save_peers(encoder, group, call);
        }
    }
    uint64_t last_ended = calls->last_ended;
    if (!is_still_open(calls, open, now))
        return 0;
    struct calls_row row = empty_row(encoder, thread, open.site, communicator);
    row.calls = 1;
    *time_in_progress = row.time = row.max_time = now - open.began;
    row.gap = open.began > last_ended ? open.began - last_ended : 0;
    return encoder_row(encoder, TABLE_calls, &row);
}

static void add_totals(struct mpi_totals *sum, struct mpi_totals more)
{
    sum->calls += more.calls;
    sum->ticks += more.ticks;
    sum->bytes_sent += more.bytes_sent;
    sum->bytes_received += more.bytes_received;
}

void thread_mpi_totals(const struct thread_state *thread, uint64_t now, struct mpi_totals *totals,
                       size_t count)
{
    memset(totals, 0, count * sizeof *totals);
    const struct thread_calls *calls = thread->calls;
    if (!calls)
        return;
    struct open_call open = open_call_of(calls);
    for (const struct site *site = calls->sites; site; site = site->next) {
        if (!is_saved(site) || site->function->bounds_run)
            continue;
        struct calls_row sum = {0};
        for (const struct cell_group *group = site->groups; group; group = group->next)
            add_group(group, &sum);
        add_totals(&totals[site->region < count ? site->region : 0],
                   (struct mpi_totals){sum.calls, sum.time, sum.bytes_sent, sum.bytes_received});
    }
    if (is_still_open(calls, open, now) && !open.site->function->bounds_run)
        add_totals(&totals[open.site->region < count ? open.site->region : 0],
                   (struct mpi_totals){.calls = 1, .ticks = now - open.began});
    for (uint32_t region = count - 1; region > 0; region--)
        add_totals(&totals[region_parent(region)], totals[region]);
}

struct call_in_progress thread_call_in_progress(const struct thread_state *thread)
{
    const struct site *site = thread->calls ? thread->calls->in_progress : NULL;
    return site ? (struct call_in_progress){site->function->name, site->frame}
                : (struct call_in_progress){0};
}
