/* Adds up MPI calls, samples and counter increments into the rows of a view. The view only says to
 * which rows each cost belongs; filters, sums and the breakdown by rank are done here. */
#ifndef RANKPROF_ANALYSIS_COSTS_H
#define RANKPROF_ANALYSIS_COSTS_H

#include "analysis/breakdown.h"
#include "analysis/cost_filter.h"

enum {
    HEEDS_CODE = HEEDS_RANKS | HEEDS_GROUP
};

/* clang-format off */
/* What every view of code has beside its times. */
#define CODE_COLUMNS                  \
    {"calls", UNIT_COUNT, NULL},      \
    {"mpi_time", UNIT_SECONDS, NULL}, \
    {"samples", UNIT_COUNT, NULL},    \
    {"total_samples", UNIT_COUNT, NULL}
/* clang-format on */

struct costs;

struct cost_layout {
    /* Calls costs_row, then costs_own or costs_within, for each row that the cost belongs to. */
    void (*place)(struct costs *costs, const struct cost *cost);
    /* For costs_within_path, which asks once for each node: its row or NOT_FOUND, and the node on
     * whose line that row's costs lie. */
    size_t (*row_of_node)(struct costs *costs, uint64_t *node);
    /* Optional: the row that takes an imported timer's calls and totals, or NOT_FOUND. */
    size_t (*place_timer)(struct costs *costs, const struct timers_row *timer);
    void *context;
    bool mpi_only;          /* all but MPI calls is left out, and MPI_Init and MPI_Finalize kept */
    bool counts_calls;      /* `calls` and `time` are those of MPI calls */
    bool needs_whole_paths; /* totals stay absent where an import has only the ends of paths */
};

struct costs {
    const struct cost_layout *layout; /* only within costs_fill */
    double weight; /* nanoseconds of the cost that is being placed; 0 for a count */
    struct table *table;
    struct profile *profile;
    struct selection *selection;
    struct cost_filter filter;
    bool sampled;       /* the chosen ranks have samples, with times or with counters */
    bool partial_paths; /* an import that has only the ends of call paths */
    const char *self;   /* the leading columns: the times, or a counter's where there are none */
    const char *total;
    struct key_map keys; /* the key of table row n is number n */
    struct costs_state *state;
};

/* Fills those of these columns that the table has:
 *   own:    calls, time, bytes_sent, bytes_received, self_time, samples, and each counter
 *   within: total_time, mpi_time, total_samples, and total_ before each counter
 *   and uncertainty, of self_time if it comes before total_time, else of that.
 * MPI calls count with their measured time, all else with sampled CPU time. Returns false after
 * reporting an error. Call costs_free either way. */
bool costs_fill(struct costs *costs, struct table *table, struct profile *profile,
                const struct view_request *request, const struct cost_layout *layout);
void costs_free(struct costs *costs); /* also takes zeroed costs */

/* The table row for a key of four numbers, added if it is new. */
size_t costs_row(struct costs *costs, const uint64_t key[4]);

static inline const uint64_t *costs_key(const struct costs *costs, size_t row)
{
    return costs->keys.keys + row * costs->keys.width;
}

/* The cost arose in the row itself, at this node. */
void costs_own(struct costs *costs, size_t row, uint64_t node);

/* The cost arose in the row or below it. It counts once however often this is called, so
 * recursion is not counted twice. */
void costs_within(struct costs *costs, size_t row, uint64_t node);

/* The same for the rows of a node and of all that lie outside it. */
void costs_within_path(struct costs *costs, uint64_t node);

/* A node on the source line where the row spent most: by its own costs, if it has any. */
uint64_t costs_hottest_node(const struct costs *costs, size_t row);

/* Sets `file` and `line` to those of a node. */
void costs_set_place(struct costs *costs, size_t row, uint64_t node);

/* The functions from the outermost to a node's own. The names stay the profile's. */
struct cell node_path(struct table *table, struct profile *profile, uint64_t node);

/* "user", or for a leaf "mpi" or "openmp". */
struct cell group_cell(uint64_t function, bool is_leaf);

/* Adds notes on what the samples leave out. */
void costs_add_notes(struct costs *costs);

#define NO_SAMPLES                                                                           \
    "These ranks have no samples of their compute time: the run was too short, or sampling " \
    "was off. `rankprof run --sample-rate HZ` sets it."

#endif
