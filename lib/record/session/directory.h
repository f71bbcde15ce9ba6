/* The name of the result directory. */
#ifndef RANKPROF_RECORD_SESSION_DIRECTORY_H
#define RANKPROF_RECORD_SESSION_DIRECTORY_H

/* Fills in the placeholders, without touching the file system. */
void directory_start(void);

/* Absolute, so that it holds wherever the program moves. */
const char *directory_path(void);

/* As the user would type it where the run began. */
const char *directory_as_given(void);

/* Open MPI does not tell ranks that it starts through ssh of the batch job. If the name depends on
 * that, such a rank looks for the directory in which rank 0 has made this file, and waits briefly
 * for it. Otherwise this does nothing. */
void directory_follow_rank_zero(const char *file);

#endif
