/* The program's loops, as its backward branches show them. */
#ifndef RANKPROF_ANALYSIS_MEMORY_LOOPS_H
#define RANKPROF_ANALYSIS_MEMORY_LOOPS_H

#include "analysis/memory/model.h"

struct loop {
    const struct node *branch; /* closes the loop, and so has the line of its `for` or `do` */
    uint64_t start;            /* the offset of its first instruction */
    size_t source;             /* equal for the copies that a compiler makes of one loop; from 1 */
};

struct loops {
    struct profile *profile;
    ARRAY(struct loop) all; /* by module, then by start */
};

struct loops loops_find(const struct memory_model *model);

bool loop_holds(const struct loop *loop, const struct node *instruction);

/* NULL if the instruction lies in no loop of its function. */
const struct loop *loops_innermost(const struct loops *loops, uint64_t frame);

#endif
