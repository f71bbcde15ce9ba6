/* Connects the handles of communicators and windows to the profile's rows. */
#include "wrappers/scopes.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "wrappers/members.h"

static pthread_mutex_t rows_lock = PTHREAD_MUTEX_INITIALIZER;

static struct communicator *attach(handle_key key, const struct communicator *description,
                                   const struct communicator *parent)
{
    pthread_mutex_lock(&rows_lock);
    struct communicator *communicator = communicator_acquire(description, parent);
    pthread_mutex_unlock(&rows_lock);
    if (communicator)
        handle_add(key, (struct handle_facts){.communicator = communicator});
    return communicator;
}

static struct communicator *add(MPI_Comm handle, const struct communicator *parent,
                                const char *constructor, uint32_t frame)
{
    struct communicator description = {.constructor = constructor, .frame = frame};
    if (handle == MPI_COMM_NULL)
        return NULL;
    members_describe(handle, &description);
    struct communicator *communicator =
        attach(C_KEY(HANDLE_COMMUNICATOR, handle), &description, parent);
    members_remember(handle, communicator);
    members_release(&description);
    return communicator;
}

static void read_name(MPI_Comm handle, struct communicator *communicator)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length;
    if (communicator && PMPI_Comm_get_name(handle, name, &length) == MPI_SUCCESS)
        snprintf(communicator->name, sizeof communicator->name, "%.*s", MAX_COMMUNICATOR_NAME - 1,
                 name);
}

struct communicator *communicator_add(MPI_Comm handle, const char *constructor, uint32_t frame)
{
    struct communicator *communicator = add(handle, NULL, constructor, frame);
    read_name(handle, communicator);
    return communicator;
}

struct communicator *scope_adopt(handle_key scope)
{
    if ((scope & ~FORTRAN_KEY_BIT) >> HANDLE_KIND_SHIFT != HANDLE_COMMUNICATOR)
        return NULL;
    return communicator_add(communicator_of(scope), "unknown", 0);
}

static MPI_Comm made_handle(const struct call *call, const void *made)
{
    return communicator_of(handle_at(HANDLE_COMMUNICATOR, made, call->fortran));
}

void communicator_made(struct call *call, const void *made)
{
    add(made_handle(call, made), NULL, call->site->function->name, call->site->frame);
}

void communicator_derived(struct call *call, const void *made)
{
    add(made_handle(call, made), call->communicator, call->site->function->name, call->site->frame);
}

/* Asks MPI nothing, since a non-blocking duplicate may not be used yet. */
void communicator_duplicated(struct call *call, const void *made, bool is_usable)
{
    const struct communicator *parent = call->communicator;
    if (!parent)
        return;
    struct communicator description = {
        .rank = parent->rank,
        .local = parent->local,
        .peers = parent->peers,
        .is_inter = parent->is_inter,
        .constructor = call->site->function->name,
        .frame = call->site->frame,
    };
    handle_key key = handle_at(HANDLE_COMMUNICATOR, made, call->fortran);
    struct communicator *copy = attach(key, &description, parent);
    if (is_usable)
        members_remember(communicator_of(key), copy);
}

void window_made(struct call *call, const void *made)
{
    handle_add(handle_at(HANDLE_WINDOW, made, call->fortran),
               (struct handle_facts){.communicator = call->communicator});
}

void communicator_named(struct call *call, handle_key communicator)
{
    read_name(communicator_of(communicator), call->communicator);
}

void scope_ends(struct call *call, enum handle_kind kind, const void *argument)
{
    if (!argument)
        return;
    handle_key key = handle_at(kind, argument, call->fortran);
    call->communicator = handle_remove(key).communicator;
    if (kind != HANDLE_COMMUNICATOR || !call->communicator)
        return;
    members_forget(communicator_of(key));
    pthread_mutex_lock(&rows_lock);
    communicator_release(call->communicator);
    pthread_mutex_unlock(&rows_lock);
}

void type_ends(struct call *call, const void *argument)
{
    if (argument)
        handle_remove(handle_at(HANDLE_TYPE, argument, call->fortran));
}
