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
    bool has_windows_line_end; /* after the name of its interpreter */
    const char *obstacle;      /* to any preload, such as "is linked statically"; or NULL */
    const char *cure;          /* a sentence */
    const char *other_mpi; /* the family that it is linked to, or NULL if that is ours or none */
};

struct program_facts examine_program(const char *path);

enum debug_information {
    STRIPPED,
    HAS_SYMBOLS,
    HAS_LINES,
};

/* Separate debug files count. */
enum debug_information examine_debug_information(const char *path);

#endif
