/* The name of the result directory. */
#ifndef RANKPROF_RECORD_SESSION_DIRECTORY_H
#define RANKPROF_RECORD_SESSION_DIRECTORY_H

#include "record/session/state.h"

/* Fills in the placeholders, without touching the file system. */
void directory_start(void);

/* Absolute, so that it holds wherever the program moves. */
const char *directory_path(void);

/* As it was given, if that holds where the user started the launcher; otherwise absolute. */
const char *directory_for_user(void);

/* A rank may arrive at another name than rank 0: one of another program than the launch's first has
 * its own name and working directory, and one that Open MPI starts through ssh does not know the
 * batch job. Such a rank looks for the directory in which rank 0 has made this file, and waits
 * briefly for it. For any other rank this does nothing. */
void directory_follow_rank_zero(const char *file, bool other_program);

#endif
