/* Makes one call tree from the rows that TAU has for a thread and a metric.
 *
 * TAU tells the same time up to three times: in a flat row, in path rows and in samples. Each part
 * goes to the most exact place known for it, so that the tree adds up to the flat rows. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TAU_TREE_H
#define RANKPROF_PROFILE_EXCHANGE_TAU_TREE_H

#include <math.h>

#include "format/encoder.h"
#include "profile/exchange/tau_names.h"

struct tau_values {
    double calls;
    double exclusive;
    double inclusive;
};

/* False for NAN, and for values that would not fit into a cell. */
static inline bool tau_values_fit(const struct tau_values *values)
{
    return fabs(values->calls) < 0x1p62 && fabs(values->exclusive) < 0x1p62 &&
           fabs(values->inclusive) < 0x1p62;
}

struct tau_row {
    size_t name;
    struct tau_values values;
};

/* A zeroed tree is ready for tau_tree_begin. */
struct tau_tree {
    struct tau_names names;
    ARRAY(struct tau_row) rows; /* fill these in; tau_tree_encode takes them away */

    struct encoder *encoder;
    uint64_t snapshot_number;
    uint64_t pass_number;
    uint64_t cut_frame;
    ARRAY(struct path_state) paths;
    ARRAY(struct symbol_state) symbols;
};

/* In the metric's own unit. */
struct tau_totals {
    double whole;
    double mpi; /* without the calls that start and end MPI */
    double init;
    double finalize;
    bool throttled;
    bool paths_partial; /* some timer's callers are not all known */
};

/* Starts another snapshot. */
void tau_tree_begin(struct tau_tree *tree, struct encoder *encoder);

/* Encodes the rows as calls, samples, counts and timers. The event is a text cell, 0 for time. */
struct tau_totals tau_tree_encode(struct tau_tree *tree, uint64_t thread, uint64_t event,
                                  bool with_calls);

void tau_tree_free(struct tau_tree *tree);

#endif
