/* What rankprof-merge-mpi takes from the merge command. */
#ifndef RANKPROF_MERGE_H
#define RANKPROF_MERGE_H

#include "profile/merger.h"
#include "rankprof/command.h"

/* It lacks `run`, which needs MPI. So `rankprof help` can describe it where no MPI program starts.
 */
extern const struct command command_merge_mpi;

int merge_as_invoked(const struct invocation *invocation, part_runner *runner);

#endif
