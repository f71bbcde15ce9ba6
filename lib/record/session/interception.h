/* Notices when the program's MPI calls cannot reach the wrappers, or must not. */
#ifndef RANKPROF_RECORD_SESSION_INTERCEPTION_H
#define RANKPROF_RECORD_SESSION_INTERCEPTION_H

#include <stdbool.h>

/* Whether the process holds another MPI than the wrappers were built for. The user is told once. */
bool interception_has_wrong_mpi(void);

/* Starts the program afresh without the preloaded library. Returns only if it cannot. */
void interception_withdraw(char **arguments);

/* The name of a checker that the program runs under and that cannot bear the recorder, or NULL. */
const char *interception_checker(void);

/* Whether this is a preloaded copy in a program that is linked to librankprof.a. */
bool interception_is_second_copy(void);

/* Warns if MPI_Init is bound to MPI itself. */
void interception_check_link_order(void);

/* At the end of a process that never reached the wrappers: warns if it used MPI all the same. */
void interception_check_bypass(void);

#endif
