/* What the names of TAU's rows mean. Each distinct name is taken apart once. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TAU_NAMES_H
#define RANKPROF_PROFILE_EXCHANGE_TAU_NAMES_H

#include "profile/utility.h"

#define TAU_FILE_MARK "templated_functions"
#define TAU_METRIC_PREFIX "MULTI__"
#define TAU_ROOT_TIMER ".TAU application"
/* Marks exported rows whose 1 call stands for an unknown number, since pprof hides rows with 0. */
#define TAU_UNCOUNTED_GROUP "CALLS_NOT_COUNTED"
#define TAU_SENT_TO_NODE "Message size sent to node "

enum tau_symbol_kind {
    SYMBOL_CODE,
    SYMBOL_MPI,
    SYMBOL_MPI_INIT,
    SYMBOL_MPI_FINALIZE,
};

/* One element of a name, such as "void solve(int) C [{heat.c} {61,1}-{90,1}]". */
struct tau_symbol {
    enum tau_symbol_kind kind;
    const char *function;
    const char *file; /* or NULL */
    uint64_t line;
};

/* A symbol under its callers. Paths and symbols are numbered from 1. */
struct tau_path {
    size_t parent; /* 0 for a flat name */
    size_t symbol;
    size_t outermost; /* the symbol that the path starts with */
    bool within_mpi;  /* one of the callers is an MPI function */
};

enum tau_row_kind {
    ROW_TIMER,
    ROW_SAMPLE,
    ROW_REPETITION, /* holds only what other rows hold too */
};

struct tau_name {
    enum tau_row_kind kind;
    size_t path;
    size_t timer; /* for a sample, the path of the timer that was running */
    const char *groups;
    bool uncounted;
    bool throttled; /* TAU stopped measuring it during the run */
};

/* Zeroed names are ready. The arrays are indexed by number, so item 0 is unused. */
struct tau_names {
    ARRAY(struct tau_symbol) symbols;
    ARRAY(struct tau_path) paths;
    ARRAY(struct tau_name) names;
    struct text_pool spellings;
    struct text_pool texts;
    struct key_map symbol_numbers;
    struct key_map path_numbers;
};

/* Returns the number of a row's name; 0 if it is empty or deeper than IMPORT_DEPTH_LIMIT. The
 * groups are separated by '|'. */
size_t tau_names_add(struct tau_names *names, const char *name, const char *groups);

void tau_names_free(struct tau_names *names);

#endif
