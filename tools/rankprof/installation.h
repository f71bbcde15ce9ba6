/* The files that a run needs: this installation's libraries, and the user's program. */
#ifndef RANKPROF_INSTALLATION_H
#define RANKPROF_INSTALLATION_H

#include <stdbool.h>

/* The path of one of our libraries, to be freed. It is found from this executable's own place, so
 * an installation can be moved. */
char *installed_library(const char *name);

/* The file that a shell would run for this word, to be freed; NULL with errno set if none. */
char *find_program(const char *name);

struct program_facts {
    bool is_elf;
    bool is_static;     /* no loader runs, so nothing can be preloaded */
    bool is_privileged; /* set-user-ID or set-group-ID: the loader ignores LD_PRELOAD */
    bool has_symbols;
    bool has_lines; /* in the file itself */
};

struct program_facts examine_program(const char *path);

#endif
