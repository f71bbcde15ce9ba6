/* This library's own place in the process, and the extensions that lie beside it. */
#ifndef RANKPROF_RECORD_SESSION_LIBRARY_H
#define RANKPROF_RECORD_SESSION_LIBRARY_H

#include <link.h>
#include <stdbool.h>

/* The loaded object that holds an address, or NULL. */
const struct link_map *library_at(const void *address);

/* The object that holds this code: the program itself, if that is linked to librankprof.a. */
const struct link_map *library_self(void);

/* Where an installed file lies: beside this library, or else in the configured directory. */
void library_path(char *path, size_t size, const char *name);

/* Starts the analyses of --collect, unless they have been started or leave this rank out. */
void library_start_extensions(int rank);

#endif
