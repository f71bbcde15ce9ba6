/* What launchers and batch systems tell a process through its environment. */
#ifndef RANKPROF_RECORD_SESSION_LAUNCHER_H
#define RANKPROF_RECORD_SESSION_LAUNCHER_H

#include <stdbool.h>
#include <stddef.h>

/* Rank 0 of 1 where no known launcher speaks. */
struct launcher_place {
    int rank;
    int size;
    bool first_on_node;
    bool launched;
};

struct launcher_place launcher_place(void);

/* Makes an id that is equal on all ranks of one launch. `chosen` is the user's, or NULL. */
void launcher_name_launch(char *launch, size_t size, const char *chosen, int ranks);

/* Whether the command that launched this process was given on this node, in this directory. */
bool launcher_was_started_in(const char *directory);

/* NULL outside a batch job. */
struct batch_job {
    const char *system;
    const char *id;
    const char *array_index;
};

struct batch_job launcher_batch_job(void);

/* Whether rank 0 may know of a batch job that this rank was not told of. */
bool launcher_may_hide_batch_job(void);

#endif
