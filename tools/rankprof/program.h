/* The user's program: where it is, and what its file says about profiling it. */
#ifndef RANKPROF_PROGRAM_H
#define RANKPROF_PROGRAM_H

#include <stdbool.h>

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
