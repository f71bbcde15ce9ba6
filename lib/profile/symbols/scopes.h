/* Qualifies the C++ functions that have no mangled name: those local to a file or a function. */
#ifndef RANKPROF_PROFILE_SYMBOLS_SCOPES_H
#define RANKPROF_PROFILE_SYMBOLS_SCOPES_H

#include <elfutils/libdw.h>

#include "profile/utility.h"

/* DWARF links no entry to its parent, so parents are searched for from the top. This keeps the
 * children of those passed on the way. Set parents.width to 1, and zero the rest. */
struct scope_index {
    struct key_map parents;
    ARRAY(size_t) ends; /* of each parent's children */
    ARRAY(Dwarf_Die) children;
};

/* "mesh::(anonymous namespace)::refine", to be freed. */
char *qualified_name(struct scope_index *index, Dwarf_Die *function, const char *name);

/* Leaves it empty and ready. */
void scope_index_free(struct scope_index *index);

#endif
