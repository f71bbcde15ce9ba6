/* Walks a call path outwards, to the code that the user wrote. */
#include "analysis/program_node.h"

#include <string.h>

#include "analysis/compute/common.h"
#include "format/libraries.h"

static uint64_t search(struct profile *profile, uint64_t innermost, bool needs_line)
{
    static const char *const runtimes[] = {"libc.so",    "libc-2.",   "libm.so",
                                           "libpthread", "libgcc_s",  "ld-linux",
                                           "libstdc++",  "libc++",    "libgfortran",
                                           "libifcore",  "libmpi.so", "libmpi_",
                                           "libmpich",   "libopen-",  "libpmix",
                                           "mca_",       "libucs",    "libucp",
                                           "libuct",     "libfabric", OPENMP_RUNTIME_NAMES,
                                           NULL};
    for (uint64_t n = innermost; n; n = profile_node(profile, n)->parent) {
        const struct node *node = profile_node(profile, n);
        const char *file = profile_text(profile, node->file);
        if ((node->line || !needs_line) && !(file && strstr(file, "/c++/")) &&
            !library_is_one_of(node_library(profile, node), runtimes))
            return n;
    }
    return 0;
}

uint64_t program_node(struct profile *profile, uint64_t innermost)
{
    uint64_t node = search(profile, innermost, false);
    return node ? node : innermost;
}

uint64_t program_line(struct profile *profile, uint64_t innermost)
{
    uint64_t node = search(profile, innermost, true);
    return node ? node : program_node(profile, innermost);
}
