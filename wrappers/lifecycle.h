/* The start and end of MPI, in the world model and with sessions; MPI_Abort and MPI_Pcontrol. */
#ifndef RANKPROF_WRAPPERS_LIFECYCLE_H
#define RANKPROF_WRAPPERS_LIFECYCLE_H

#include <stdarg.h>

#include "wrappers/call.h"
#include "wrappers/fortran.h"

void start_recording(struct call *call);
void world_model_began(struct call *call);
void world_model_ends(struct call *call);
void world_model_ended(struct call *call);

#ifdef MPI_SESSION_NULL
void session_model_began(struct call *call, const void *session);
void session_model_ends(struct call *call, const void *session);
#endif

/* Gives the profile its rank, once MPI has started in either way. */
void announce_world(struct call *call);

struct member_list world_members(void);

/* A group of this world's processes, for the caller to free; MPI_GROUP_NULL if there is none. */
MPI_Group world_group(void);

void note_abort(struct call *call, int code, const void *return_address);

/* MPI_Pcontrol has a second argument only in IPM's form, where 1 and -1 enter and leave a region.
 */
bool control_has_name(int level);

#define CONTROL_NAME_ARGUMENT(level, name)                                      \
    va_list others;                                                             \
    va_start(others, level);                                                    \
    const char *name = control_has_name(level) ? va_arg(others, char *) : NULL; \
    va_end(others)

#define control_name(characters, length) ((struct text){characters, length})

void control_before(struct call *call, int level);
void control_after(struct call *call, int level, struct text name);

#endif
