/* Passes the profiler on to spawned processes, and tells each side who the other is.
 *
 * Launchers differ in what they keep of the environment, so the root has each command started by
 * env(1). Among the variables is a token that names the new world, which every parent works out for
 * itself, and the list of the parents. */
#ifndef RANKPROF_WRAPPERS_SPAWN_H
#define RANKPROF_WRAPPERS_SPAWN_H

#include "wrappers/spawn_arguments.h"

void spawn_one(struct call *call, struct replaceable command, struct replaceable arguments,
               const void *info, int root, handle_key communicator);
void spawn_several(struct call *call, int count, struct replaceable commands,
                   struct replaceable arguments, const void *infos, int root,
                   handle_key communicator);
void spawn_succeeded(struct call *call, int root, const void *made);

/* In a spawned process. */
uint32_t spawn_own_token(void);
void spawn_meet_parents(MPI_Comm parents);

#endif
