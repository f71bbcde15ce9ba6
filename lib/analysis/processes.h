/* What most analyses start from: the chosen processes and regions, each process's elapsed and MPI
 * time, and the POP efficiencies that follow from them. */
#ifndef RANKPROF_ANALYSIS_PROCESSES_H
#define RANKPROF_ANALYSIS_PROCESSES_H

#include "analysis/view.h"
#include "profile/profile.h"

/* The ranks and job of a request. Returns NULL after an error. */
struct selection *request_selection(struct profile *profile, const struct view_request *request);

/* The same, narrowed to the processes whose region_times have a value above 0 in this column for
 * the request's region, if it has one. */
struct selection *request_selection_in_region(struct profile *profile,
                                              const struct view_request *request, size_t column);

/* The first value of an attribute on any rank, or NULL. */
const char *profile_attribute(struct profile *profile, const char *kind, const char *name);

/* The tool from which the profile was imported; NULL for rankprof's own. */
const char *profile_importer(struct profile *profile);

/* Returns a flag for each region cell, 0 included, to be freed: whether it is the named region or
 * lies in it. The name may be a path such as "solve/halo". For NULL, all flags are set. */
bool *regions_within(struct profile *profile, const char *name);

/* The same, but only for those that lie in no other of them. */
bool *regions_outermost(struct profile *profile, const char *name);

/* Takes over such flags, and returns those for selection_scan of a table that has a region. */
bool *rows_in_regions(struct profile *profile, enum table_id table, bool *regions);

/* "/solve/halo", to be freed. The first slash, which is not shown, keeps an outermost region apart
 * from nested ones of its name. */
char *region_path(struct profile *profile, uint64_t region);

/* Whether this is a call that starts or ends MPI, which counts as neither elapsed nor MPI time. */
bool call_starts_or_ends_mpi(const char *function);

/* Seconds from the end of MPI_Init to MPI_Finalize or the last snapshot, less paused time. NAN for
 * NULL, and where it is unknown. */
double process_elapsed(const struct process_row *row);

/* Seconds between two moments of a process; NAN if one was not reached. */
double seconds_between(uint64_t earlier, uint64_t later);

/* "finished", "running", "interrupted" or "missing". */
const char *process_state_name(const struct process *process);

/* Seconds, indexed by process; NAN where the process is not chosen or the time is unknown. */
struct process_times {
    double *elapsed;
    double *mpi_time; /* never more than elapsed */
};

/* For the whole run, or for the time spent in a region. */
struct process_times process_times_new(struct selection *selection, const char *region);
void process_times_free(struct process_times *times);

/* Adds up one of those arrays over the chosen processes that have a time. */
double process_times_sum(const struct selection *selection, const double *seconds);

/* Over the processes that have times; NAN where there are none. */
struct efficiency {
    size_t processes;
    double elapsed;         /* of the slowest process */
    double process_seconds; /* elapsed time, summed */
    double mpi_time;        /* summed */
    double mpi_fraction;
    double mean_useful; /* time outside MPI */
    double max_useful;
    double load_balance;
    double communication_efficiency;
    double parallel_efficiency;
};

struct efficiency job_efficiency(const struct process_times *times, const struct job *job);

/* The job with the most process-seconds, with which reports lead. */
size_t leading_job(const struct profile *profile, const struct process_times *times);

/* "good", "fair" or "poor"; NULL for NAN. */
const char *efficiency_rating(double efficiency);

#endif
