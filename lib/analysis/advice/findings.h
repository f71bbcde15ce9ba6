/* The rules behind the findings view. To add one, write its function and give it a row in
 * findings.c and an entry in glossary.c. */
#ifndef RANKPROF_ANALYSIS_ADVICE_FINDINGS_H
#define RANKPROF_ANALYSIS_ADVICE_FINDINGS_H

#include "analysis/advice/delays.h"
#include "analysis/advice/thread_usage.h"
#include "analysis/advice/wording.h"

struct advisor;

struct finding_rule {
    const char *kind;
    const char *title;
    double least_share;   /* of the elapsed time: a smaller gain is not reported */
    double least_seconds; /* nor is one below this */
    const char *evidence; /* the view that shows the figures */
    void (*look)(struct advisor *advisor);
    const char *advice;
};

struct advisor {
    const struct study *study;
    const struct view_request *request;
    struct delays delays;
    bool *explained; /* by site: an earlier finding accounts for its time */
    struct delay overall_excess;
    struct problem *problems; /* made from the delays when the first rule needs them */
    size_t problem_count;
    struct thread_usage threads;
    double starved;   /* the share of its time that other processes take from the worst rank */
    double unclaimed; /* waiting at explained sites that their findings cannot save */
    double idleness_explained; /* seconds for which findings say why threads do not work */
    ARRAY(struct consulted {
        const struct view *view;
        struct table *table;
    })
    consulted;
    struct table *table;
    const struct finding_rule *rule; /* the one that is looking */
};

struct finding {
    double gain;          /* seconds of elapsed time */
    uint64_t frame;       /* where to change the program, or 0 */
    const char *function; /* with file and line: instead of the frame */
    const char *file;
    double line;
    uint32_t job;
    const uint32_t *ranks; /* that cause it */
    size_t rank_count;
    const char *message;
    const char *advice; /* NULL for the rule's */
    bool before_start;  /* the gain is no part of the elapsed time, but comes on top of it */
    double slowdown;    /* if set, the gain is that of a run so much faster than the measured one */
};

/* Whether a gain reaches the thresholds of the rule that is looking. */
bool worth_reporting(const struct advisor *advisor, double gain);

/* Adds a finding of that rule. */
void report_finding(struct advisor *advisor, const struct finding *finding);

/* Whether an earlier rule has reported this kind. */
bool has_reported(const struct advisor *advisor, const char *kind);

/* Seconds summed over the studied ranks, as seconds of elapsed time. */
static inline double per_rank(const struct advisor *advisor, double seconds)
{
    return seconds / (double)advisor->study->efficiency.processes;
}

/* Names the studied ranks whose value is at least half of the largest. `values` is by process. */
void blame_largest(const struct advisor *advisor, const double *values, struct finding *finding);
/* The same for the values of a grouping that has one group. */
void blame_rows(const struct advisor *advisor, const struct grouping *grouping,
                struct finding *finding);

/* Another view of the studied job, which the advisor keeps. NULL where it cannot be narrowed to
 * the request's region. */
struct table *consult(struct advisor *advisor, const char *view);

/* A finding at the function, file and line of such a view's row. */
struct finding finding_at_row(const struct advisor *advisor, const struct table *table, size_t row);

/* All kinds of finding; NULL past the last. */
const char *finding_kind_at(size_t index);

/* rules_delays.c */
void look_for_delays(struct advisor *advisor);
/* "in relax (heat.c:88)" */
const char *say_cause(const struct advisor *advisor, const struct delay *delay);

/* rules_calls.c */
void look_for_polling(struct advisor *advisor);
void look_for_small_messages(struct advisor *advisor);
void look_for_small_io(struct advisor *advisor);
void look_for_many_barriers(struct advisor *advisor);
void look_for_repeated_setup(struct advisor *advisor);

/* rules_startup.c */
void look_for_slow_startup(struct advisor *advisor);

/* rules_files.c */
void look_for_file_io(struct advisor *advisor);

/* rules_cores.c */
void look_for_oversubscription(struct advisor *advisor);
void look_for_shared_cores(struct advisor *advisor);
/* Whether some ranks have more busy threads than cores. */
bool is_crowded(struct advisor *advisor);
/* Where ranks outnumber cores, their work takes its time however it is shared. Else infinite. */
double gain_that_cores_allow(struct advisor *advisor);

/* rules_threads.c */
void look_for_openmp_overhead(struct advisor *advisor);
void look_for_serial_sections(struct advisor *advisor);
void look_for_thread_imbalance(struct advisor *advisor);
void look_for_lock_contention(struct advisor *advisor);

/* rules_memory.c */
void look_for_memory_patterns(struct advisor *advisor);
void look_for_cache_misses(struct advisor *advisor);
void look_for_low_ipc(struct advisor *advisor);

#endif
