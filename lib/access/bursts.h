/* Starts and stops the bursts of every thread, from a timer on its CPU clock. */
#ifndef RANKPROF_ACCESS_BURSTS_H
#define RANKPROF_ACCESS_BURSTS_H

#include <stdbool.h>

/* Whether the calling thread is watched, and is outside MPI. */
bool bursts_in_program(void);

/* Goes on with the calling thread's burst, if a call into librankprof.so has suspended it. */
void bursts_resume(void);

#endif
