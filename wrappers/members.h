/* Translates the ranks of a communicator into processes of the launch, once, when it is made. */
#ifndef RANKPROF_WRAPPERS_MEMBERS_H
#define RANKPROF_WRAPPERS_MEMBERS_H

#include "record/communicators.h"
#include "wrappers/implementation.h"

/* Fills in the rank and the groups. The lists of members last until members_release. */
void members_describe(MPI_Comm handle, struct communicator *description);
void members_release(struct communicator *description);

/* A live communicator that reaches into other worlds is the key to their processes. */
void members_remember(MPI_Comm handle, const struct communicator *communicator);
void members_forget(MPI_Comm handle);

/* Says who the remote group of a spawn's intercommunicator is, until members_forget. The list must
 * last as long. */
void members_introduce(MPI_Comm handle, struct member_list remote);

#endif
