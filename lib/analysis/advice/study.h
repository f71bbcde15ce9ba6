/* One job of a profile, prepared for the questions "who waits?" and "what should change?": its MPI
 * call sites, with the time of each split into waiting and transfer. Times are seconds. */
#ifndef RANKPROF_ANALYSIS_ADVICE_STUDY_H
#define RANKPROF_ANALYSIS_ADVICE_STUDY_H

#include "analysis/advice/ownership.h"
#include "analysis/processes.h"

enum wait_kind {
    WAIT_NONE, /* the call does not wait for other ranks */
    WAIT_BARRIER,
    WAIT_COLLECTIVE,
    WAIT_FINALIZE,
    WAIT_LATE_BROADCAST,
    WAIT_EARLY_REDUCE,
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_POLLING,
};

/* What is known of one row of TABLE_calls. */
struct call_model {
    size_t site;
    enum wait_kind kind;
    double transfer; /* of one call that does not wait */
    double payload;  /* bytes of one call */
    double noise;    /* how much longer one call may take for reasons other than a late rank */
};

/* One MPI function at one call path of one job. The sums cover the request's ranks and region. */
struct site {
    uint32_t job;
    uint64_t frame;
    const char *function;
    enum wait_kind kind;
    double calls;
    double time;
    double wait;
    double noise;
    double payload; /* bytes; for a Wait, those of its requests */
    double empty_polls;
    size_t heaviest_row; /* the row with the most waiting */
    double heaviest_wait;
    double weight; /* the most that any rank can have spent in it and before it */
};

struct study {
    struct profile *profile;
    const struct process *processes;
    size_t process_count;
    const struct job *jobs;
    size_t job_count;
    struct selection *everyone;
    struct selection *chosen;      /* the request's ranks */
    struct process_times times;    /* of the request's ranks and region */
    struct process_times all_time; /* of everyone, over the whole run */
    const char *ranks;
    const char *region;
    bool *within; /* by region cell */

    uint32_t job;
    struct efficiency efficiency; /* of that job */

    const struct rows *calls;  /* over everyone */
    struct call_model *models; /* [n - 1] for row n */
    ARRAY(struct site) sites;
    struct ownership *ownership;
};

/* Takes the request's job, or else the leading one. Returns false after an error. */
bool study_begin(struct study *study, struct profile *profile, const struct view_request *request);
void study_end(struct study *study);

/* Fills in the kind, transfer and noise of study->models. */
void model_calls(struct study *study);

/* The part of a row's time that is waiting, for one process or for many. */
double call_waiting(const struct call_model *model, const struct calls_row *call);

/* No network in use is slower than this, so a longer call has waited. */
double slowest_transfer(double bytes);

const char *wait_kind_name(enum wait_kind kind);
bool wait_is_for_peer(enum wait_kind kind);
bool call_is_io(const char *function);

/* Of a row of calls: the size of its communicator, or else of its job. */
double communicator_size(const struct study *study, size_t row);

/* A column of calls for each process, to be freed: 0 where it never came to the site. */
double *site_column(const struct study *study, size_t site, size_t column);

/* A cell as a term of a sum: what was not measured adds nothing. */
static inline double known(uint64_t cell)
{
    return cell == FORMAT_UNKNOWN ? 0 : (double)cell;
}

static inline double known_seconds(uint64_t cell)
{
    return known(cell) / 1e9;
}

/* A view's table without the spread over ranks, which would read every rank's values. */
struct table *compute_totals(const struct view *view, struct profile *profile,
                             const struct view_request *request);

#define GROUPING(name, column_number, member_list, count, groups) \
    (&(struct grouping){.table = TABLE_##name,                    \
                        .column = (column_number),                \
                        .members = (member_list),                 \
                        .member_count = (count),                  \
                        .group_count = (groups)})

/* Calls `visit` with one process's rows of a table, if it has any. See selection_scan. */
void scan_process(struct profile *profile, size_t process, enum table_id table, uint64_t columns,
                  const bool *wanted, scan_visitor *visit, void *context);

#endif
