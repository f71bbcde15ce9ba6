/* Reads and replaces the commands of a spawn, in C's form and in Fortran's. */
#ifndef RANKPROF_WRAPPERS_SPAWN_ARGUMENTS_H
#define RANKPROF_WRAPPERS_SPAWN_ARGUMENTS_H

#include "wrappers/call.h"

/* A wrapper's argument, with its hidden length in Fortran. */
struct replaceable {
    void **value;
    size_t *length;
};

struct spawn_arguments {
    struct call *call;
    bool is_multiple;
    int count;
    struct replaceable commands;
    struct replaceable arguments;
};

/* Zeroed memory that lasts until spawn_release. Returns NULL on failure. */
void *spawn_allocate(struct call *call, size_t size);
void spawn_release(struct call *call);

/* The command at an index and its arguments, ending with NULL; NULL on failure. */
const char **spawn_read(const struct spawn_arguments *spawn, int index);

/* Takes one such list for each command. On failure, nothing is replaced. */
void spawn_replace(const struct spawn_arguments *spawn, const char **const *lists);

size_t word_count(const char *const *words);

#endif
