/* Tells the program's code from the system's. Time in the C library, a language's runtime or its
 * headers belongs to the line of the program that called there. */
#ifndef RANKPROF_ANALYSIS_ADVICE_OWNERSHIP_H
#define RANKPROF_ANALYSIS_ADVICE_OWNERSHIP_H

#include "profile/profile.h"

struct owner {
    uint64_t frame; /* the innermost one of the program; the given one if there is none */
    uint64_t entry; /* the function of a system library that it called, or 0 */
    bool io;        /* what it called reads or writes a file */
};

/* Remembers its answers. Set the profile and zero the rest. */
struct ownership {
    struct profile *profile;
    struct owner *owners; /* by node */
};

struct owner owner_of(struct ownership *ownership, uint64_t frame);
void ownership_free(struct ownership *ownership);

#endif
