/* The call tree as other tools see it: MPI functions are leaves, and each place has a few numbers.
 *
 * Time is exact in MPI calls and sampled elsewhere, so the samples taken within MPI are left out.
 */
#ifndef RANKPROF_PROFILE_EXCHANGE_EXPORT_TREE_H
#define RANKPROF_PROFILE_EXCHANGE_EXPORT_TREE_H

#include "profile/profile.h"

#define EXPORT_ROOT_NAME "(no call path)"

enum {
    QUANTITY_CALLS,
    QUANTITY_TIME, /* nanoseconds */
    QUANTITY_FIRST_COUNTER,
};

/* Place 0 is the root, which takes what has no call path. A parent comes before its children. */
struct export_place {
    size_t parent;
    uint64_t function; /* text cells */
    uint64_t file;
    uint64_t line; /* 0 unless the tree is by line */
    bool is_mpi;
};

struct export_tree {
    struct profile *profile;
    ARRAY(struct export_place) places;
    struct key_map place_numbers;
    size_t *place_of_node;
    struct key_map events; /* text cells; number n is QUANTITY_FIRST_COUNTER + n */
    size_t quantity_count;
    bool has_time;
};

/* Makes every place that the profile has. Without `by_line`, a function's lines are one place. */
struct export_tree export_tree_new(struct profile *profile, bool by_line);
void export_tree_free(struct export_tree *tree);

struct export_amount {
    uint64_t thread;
    size_t place;
    size_t quantity;
    uint64_t value;
};

/* Finds what a row of calls, samples or sample_counts adds, and returns how many amounts that is.
 */
size_t export_amounts(struct export_tree *tree, enum table_id table, const void *row,
                      struct export_amount amounts[2]);

/* Returns values[place * quantity_count + quantity] without those of children, to be freed. */
uint64_t *export_totals(struct export_tree *tree, struct selection *selection);

#endif
