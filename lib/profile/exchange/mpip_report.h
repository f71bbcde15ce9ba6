/* What an mpiP report says about its tasks and call sites. All texts point into its input. */
#ifndef RANKPROF_PROFILE_EXCHANGE_MPIP_REPORT_H
#define RANKPROF_PROFILE_EXCHANGE_MPIP_REPORT_H

#include "profile/exchange/text_input.h"

#define MPIP_MARK "@ mpiP"

struct mpip_task {
    const char *host;
    double elapsed;
    double mpi_time;
    bool timed;
    ARRAY(struct mpip_site_on_task) sites;
};

struct mpip_site_on_task {
    const char *function; /* without "MPI_" */
    uint64_t site;
    uint64_t calls;
    double max; /* milliseconds */
    double mean;
    double min;
    double bytes_sent;
};

struct mpip_level {
    const char *function;
    char *file;
    uint64_t line;
};

struct mpip_site {
    const char *call;
    size_t first_level; /* they go from the caller of MPI outwards */
    size_t level_count;
    bool has_twin; /* another site differs only in callers that mpiP did not print */
};

struct mpip_report {
    struct text_input input;
    char *command;
    ARRAY(struct mpip_task) tasks;
    struct key_map site_numbers;
    ARRAY(struct mpip_site) sites;
    ARRAY(struct mpip_level) levels;
    struct key_map task_sites;    /* (rank, site) */
    ARRAY(size_t) task_site_rows; /* into the task's sites */
    uint64_t calls_of_ranks;
    uint64_t calls_of_sites;
    bool has_bytes;
    bool has_task_summary;
};

/* Free the report even if this fails. */
bool mpip_report_read(struct mpip_report *report, const char *path);
void mpip_report_free(struct mpip_report *report);

#endif
