/* The options of a run, in one table. `rankprof run` checks them and hands them on as RANKPROF_*
 * variables, which the library reads through the same table. */
#ifndef RANKPROF_RECORD_SESSION_OPTIONS_H
#define RANKPROF_RECORD_SESSION_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#define LIBRARY_NAME "librankprof.so"

/* Set by `rankprof run` to "PID:DIRECTORY": the process that it becomes, and where it began. */
#define RUN_PROCESS_VARIABLE "RANKPROF_RUN_PROCESS"

/* Takes the program, its MPI, and ours. */
#define WRONG_MPI_MESSAGE                                                                     \
    "%s uses %s, but this rankprof is built for %s, so it cannot be profiled. Build another " \
    "with ./configure MPICC=<the program's mpicc> --prefix=<a new directory>."

/* The analyses that --collect adds. Each is a shared object that has to be preloaded. */
enum collection {
    COLLECT_LOCKS,
    COLLECT_MEMORY_ACCESS,
    COLLECTION_COUNT,
};

struct collection_description {
    const char *name;
    const char *object;
    const char *condition; /* on which it is built, or NULL */
};

extern const struct collection_description collections[COLLECTION_COUNT];

/* A text is NULL if it was not given, and else lives as long as the text it was parsed from. */
struct run_options {
    const char *output;
    const char *label;
    bool collect[COLLECTION_COUNT];
    const char *collect_ranks;
    const char *counters;
    double sample_rate;       /* per CPU second; 0 is off */
    double memory_limit;      /* MiB */
    double snapshot_interval; /* seconds; 0 lets it grow with the run */
    double access_budget;     /* per cent; infinite for "always" */
    bool pcontrol_regions;
    const char *run_id;
    bool disable;
};

enum run_option_type {
    RUN_OPTION_TEXT,
    RUN_OPTION_SWITCH,
    RUN_OPTION_NUMBER,
    RUN_OPTION_BUDGET, /* a number with or without "%", or "always" */
    RUN_OPTION_COLLECTIONS,
    RUN_OPTION_RANKS,
};

struct run_option {
    const char *name;     /* without the dashes */
    char letter;          /* or 0 */
    const char *argument; /* its name in the help; NULL for a switch */
    const char *variable;
    const char *help;
    enum run_option_type type;
    size_t offset;                    /* in struct run_options */
    double initial, lowest, greatest; /* of a number */
};

/* Ends with a row whose name is NULL. */
extern const struct run_option run_option_table[];

enum {
    RUN_OPTION_PROBLEM_SIZE = 256,
};

struct run_options run_options_default(void);

/* Stores one value. If it is wrong, changes nothing, says why in `problem` and returns false. */
bool run_option_parse(const struct run_option *option, const char *text,
                      struct run_options *options, char problem[RUN_OPTION_PROBLEM_SIZE]);

/* Whether the analyses of --collect apply to a rank. */
bool run_options_collect_on(const struct run_options *options, int rank);

#endif
