/* Communicators and windows: which one a call is on, and their beginning and end. */
#ifndef RANKPROF_WRAPPERS_SCOPES_H
#define RANKPROF_WRAPPERS_SCOPES_H

#include "wrappers/call.h"

/* Takes in a valid communicator whose making no wrapper saw. NULL for any other handle. */
struct communicator *scope_adopt(handle_key scope);

INLINE void await_scope(struct call *call, handle_key scope)
{
    call->caller->scope = scope;
}

INLINE void note_scope(struct call *call, handle_key scope)
{
    const struct handle *handle = handle_find(scope);
    call->communicator = LIKELY(handle) ? handle->facts.communicator : scope_adopt(scope);
}

/* Takes in a communicator that has no parent, with the name that MPI has for it. */
struct communicator *communicator_add(MPI_Comm communicator, const char *constructor,
                                      uint32_t frame);

/* `made` points to the new handle. A derived communicator has the call's as its parent. */
void communicator_made(struct call *call, const void *made);
void communicator_derived(struct call *call, const void *made);
void communicator_duplicated(struct call *call, const void *made, bool is_usable);
void window_made(struct call *call, const void *made);

void communicator_named(struct call *call, handle_key communicator);

/* `argument` points to the handle that is about to be freed. */
void scope_ends(struct call *call, enum handle_kind kind, const void *argument);
void type_ends(struct call *call, const void *argument);

#endif
