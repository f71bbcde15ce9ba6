/* Runs on the snapshot writer. What it reads about a call in progress may change meanwhile;
 * sites_save then reports that there is no such call, and it is all dropped. */
#include "wrappers/pending.h"

#include "wrappers/files.h"

enum {
    MAX_AWAITED = 8,
};

struct awaited {
    const struct communicator *communicator;
    size_t count;
    struct pending_row rows[MAX_AWAITED];
};

static void add_peer(struct awaited *awaited, const struct communicator *communicator, bool sends,
                     int peer, int tag)
{
    if (peer == MPI_PROC_NULL || awaited->count == MAX_AWAITED)
        return;
    struct member member = {0, UNKNOWN_RANK};
    if (communicator)
        member = member_at(&communicator->peers, peer);
    awaited->rows[awaited->count++] = (struct pending_row){
        .direction = sends ? PEER_AWAITED_RECEIVER : PEER_AWAITED_SENDER,
        .world = member.world,
        .rank = member.rank == UNKNOWN_RANK ? FORMAT_UNKNOWN : (uint64_t)member.rank,
        .tag = tag == MPI_ANY_TAG ? FORMAT_UNKNOWN : (uint64_t)tag,
    };
}

static void add_requests(struct awaited *awaited, const struct caller *caller)
{
    /* An array is replaced before the count outgrows it. */
    int count = *(const volatile int *)&caller->request_count;
    atomic_thread_fence(memory_order_acquire);
    for (int i = 0; i < count; i++) {
        MPI_Request handle = caller->requests[i];
        const struct request *request =
            handle ? request_search(handle_value(handle), caller->calls.began) : NULL;
        if (!request || !request->is_active)
            continue;
        if (!awaited->communicator)
            awaited->communicator = request->communicator;
        add_peer(awaited, request->communicator, request->kind == REQUEST_SEND, request->peer,
                 request->tag);
    }
}

static struct awaited find_awaited(const struct caller *caller, const struct site *site)
{
    struct awaited awaited = {0};
    enum awaits awaits = AWAITS_NOTHING;
    if (site && site != &caller->calls.lost_site)
        awaits = ((const struct wrapped_function *)site->function)->awaits;
    if (awaits == AWAITS_REQUESTS) {
        add_requests(&awaited, caller);
    } else if (awaits != AWAITS_NOTHING) {
        const struct handle *scope = handle_find(caller->scope);
        awaited.communicator = scope && caller->scope ? scope->facts.communicator : NULL;
        if (awaits != AWAITS_SCOPE)
            add_peer(&awaited, awaited.communicator, awaits == AWAITS_RECEIVER, caller->peer,
                     caller->tag);
    }
    if (!awaited.count)
        awaited.rows[awaited.count++] = (struct pending_row){
            .direction = FORMAT_UNKNOWN, .rank = FORMAT_UNKNOWN, .tag = FORMAT_UNKNOWN};
    return awaited;
}

void callers_save(struct encoder *encoder, uint64_t now)
{
    for (const struct thread_state *thread = threads_first(); thread; thread = thread->next) {
        const struct caller *caller = (const struct caller *)thread->calls;
        if (!caller)
            continue;
        /* A call that is still open afterwards, and began before `now`, was open all along. */
        struct awaited awaited = find_awaited(caller, caller->calls.in_progress);
        uint64_t time = 0;
        uint64_t call = sites_save(encoder, thread, now, awaited.communicator, &time);
        for (size_t i = 0; call && i < awaited.count; i++) {
            awaited.rows[i].call = call;
            awaited.rows[i].time = time;
            encoder_row(encoder, TABLE_pending, &awaited.rows[i]);
        }
    }
    communicators_save(encoder);
    files_save(encoder);
}
