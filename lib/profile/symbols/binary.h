/* Finds the very binary that a rank ran, and its debug information. */
#ifndef RANKPROF_PROFILE_SYMBOLS_BINARY_H
#define RANKPROF_PROFILE_SYMBOLS_BINARY_H

#include <gelf.h>
#include <time.h>

#include "profile/utility.h"

struct module {
    const char *path;
    const char *build_id; /* NULL if it has none */
    time_t run_started;   /* without a build id, a newer file is not the one that ran */
};

struct elf_file {
    Elf *elf; /* NULL if there is no such file */
    int descriptor;
    time_t modified;
};

struct binary {
    struct elf_file code;
    struct elf_file debug; /* a separate debug file, if `code` has no debug information */
    bool changed;          /* a file of that name exists, but is another build */
};

struct binary binary_open(const struct module *module, const char *search_path);
void binary_close(struct binary *binary);

Elf_Scn *find_section(Elf *elf, const char *name);
bool has_debug_information(Elf *elf);

/* Prepares a file for libdw. Compressed sections that name no code are hidden from it. */
void inflate_debug_sections(Elf *elf, unsigned threads);

/* Calls `try` with each place where a file may lie now, until it returns true: the path itself, and
 * then each tail of it, longest first, under each directory of the search path. */
bool search_for_file(const char *path, const char *search_path,
                     bool (*try)(const char *candidate, void *context), void *context);

#endif
