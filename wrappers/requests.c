/* The request table beyond a bucket's first node, and under concurrent calls. */
#include "wrappers/requests.h"

#include <stdlib.h>
#include <string.h>

#define BEING_FILLED UINT64_MAX

struct request request_buckets[1 << REQUEST_BUCKET_BITS];
bool requests_are_shared;

struct request *request_search(uint64_t handle, uint64_t moment)
{
    struct request *newest = NULL;
    uint64_t newest_posted = 0;
    for (struct request *request = request_bucket(handle); request; request = request->next) {
        if (request->handle != handle)
            continue;
        if (!requests_are_shared)
            return request;
        uint64_t posted = *(volatile uint64_t *)&request->posted;
        atomic_thread_fence(memory_order_acquire);
        /* Checked again, since the node may have gone to another request meanwhile. */
        if (posted <= moment && posted >= newest_posted && request->handle == handle) {
            newest = request;
            newest_posted = posted;
        }
    }
    return newest;
}

static bool try_claim(struct request *request)
{
    uint64_t none = 0;
    return !request->handle && (!requests_are_shared || atomic_compare_exchange_strong(
                                                            &request->handle, &none, BEING_FILLED));
}

struct request *request_claim(uint64_t handle)
{
    /* A request that was completed where no wrapper saw it has left its node behind. */
    struct request *request = requests_are_shared ? NULL : request_search(handle, 0);
    if (request)
        return request;
    for (request = request_bucket(handle); !try_claim(request); request = request->next) {
        if (request->next)
            continue;
        struct request *none = NULL;
        struct request *fresh = aligned_alloc(_Alignof(struct request), sizeof *fresh);
        if (!fresh)
            return NULL;
        memset(fresh, 0, sizeof *fresh);
        if (!atomic_compare_exchange_strong(&request->next, &none, fresh))
            free(fresh);
    }
    return request;
}

struct request *request_post(struct call *call, const void *request, enum request_kind kind,
                             int peer, int tag)
{
    MPI_Request handle = request_at(call, request, 0);
    return request_is_shared(handle) ? NULL
                                     : request_add(call, handle_value(handle), kind, peer, tag);
}
