/* The rare cases of completion: long arrays, errors and freed requests. */
#include "wrappers/completion.h"

#include <stdlib.h>

bool caller_make_room(struct caller *caller, int requests)
{
    size_t capacity = 2 * (size_t)requests;
    MPI_Request *handles = calloc(capacity, sizeof *handles);
    MPI_Status *statuses = calloc(capacity, sizeof *statuses);
    if (!handles || !statuses || capacity > INT32_MAX) {
        free(handles);
        free(statuses);
        return false;
    }
    free(caller->statuses);
    caller->requests = handles;
    caller->statuses = statuses;
    caller->capacity = (int)capacity;
    return true;
}

struct request *request_renew(struct call call, struct request *request, MPI_Request handle)
{
    call.communicator = request->communicator;
    struct request *renewed =
        request_add(&call, handle_value(handle), request->kind, request->peer, request->tag);
    if (renewed) {
        renewed->is_persistent = true;
        renewed->key = request->key;
        renewed->sent = request->sent;
        renewed->received = request->received;
    }
    request_remove(request);
    return renewed;
}

void settle_failed(struct call call, const void *requests, const any_status *statuses)
{
    int class = MPI_SUCCESS;
    PMPI_Error_class(call.result, &class);
    for (int i = 0; i < call.caller->request_count; i++) {
        MPI_Request before = call.caller->requests[i];
        struct request *request;
        if (statuses && class == MPI_ERR_IN_STATUS && statuses[i].MPI_ERROR == MPI_SUCCESS)
            complete(&call, i, &statuses[i]);
        else if (request_at(&call, requests, i) != before &&
                 (request = request_find(handle_value(before), call.caller->calls.began)))
            request_remove(request);
    }
}

void forget_request(struct call *call, const void *request)
{
    if (!request)
        return;
    MPI_Request handle = request_at(call, request, 0);
    struct request *known = handle ? request_find(handle_value(handle), UINT64_MAX) : NULL;
    if (known) {
        call->communicator = known->communicator;
        request_remove(known);
    }
}
