/* The place in the user's own code that stands for one in a runtime library. */
#ifndef RANKPROF_ANALYSIS_PROGRAM_NODE_H
#define RANKPROF_ANALYSIS_PROGRAM_NODE_H

#include "profile/profile.h"

/* The innermost node of a path that lies outside the C, C++, Fortran, OpenMP and MPI runtimes: the
 * caller of abort, memcpy or std::mutex::lock. The given node if there is none. */
uint64_t program_node(struct profile *profile, uint64_t innermost);

/* The same, but it also passes over code that has no source lines, if a caller has them. */
uint64_t program_line(struct profile *profile, uint64_t innermost);

#endif
