/* A merged profile, opened for reading. docs/formats.md describes the file.
 *
 * Rows are the struct NAME_row of format/tables*.h, with these cells:
 *   TICKS    nanoseconds
 *   WORLD    the job's number; unknown for a job that left no profile
 *   TEXT     for profile_text; equal texts have equal numbers
 *   FRAME    for profile_node
 *   others   the number of a row in the table referred to, counted from 1
 * A reference is always 0 or valid, and FORMAT_UNKNOWN marks what was not measured.
 *
 * Everything returned belongs to the profile or the selection, and is loaded when first asked for.
 * If the file then proves damaged, the user is told, the result is empty, and profile_failed
 * becomes true: check it before showing results. Threads may share a profile, but not its
 * SQL connection or a selection. */
#ifndef RANKPROF_PROFILE_PROFILE_H
#define RANKPROF_PROFILE_PROFILE_H

#include "format/decoder.h"
#include "profile/utility.h"

struct profile;

/* Zero is the default for each. */
struct profile_options {
    const char *launch; /* the default is the latest */
    const char
        *search_path; /* directories, separated by ':', with binaries or sources that moved */
    unsigned threads; /* the default is the cores that we may run on, at most 8 */
    bool without_source;
    bool without_symbols; /* implies transient */
    bool transient;       /* a merge that is needed leaves no file behind: for a running job */
    uint64_t tables;      /* if not 0, a transient merge takes only these TABLE_BITs, and the
                             tables that rows refer to */
};

/* The path is a merged file, or a result directory, which is merged if need be. The options may be
 * NULL. Returns NULL after an error. */
struct profile *profile_open(const char *path, const struct profile_options *options);
void profile_close(struct profile *profile);
bool profile_failed(const struct profile *profile);

const char *profile_launch(const struct profile *profile);

const char *profile_text(struct profile *profile, uint64_t cell);      /* NULL for 0 */
uint64_t profile_find_text(struct profile *profile, const char *text); /* 0 if there is none */

/* ---- Processes ---- */

struct process {
    uint32_t job;
    uint32_t rank;
    const struct process_row *row; /* NULL if missing: not profiled, or its file is unreadable */
    const char *problem;           /* what is wrong with its file, if there is one */
};

struct job {
    size_t first_process; /* rank r is process first_process + r */
    size_t size;
    size_t missing;
};

/* Ordered by job and rank. A "process" below is an index into this array. */
const struct process *profile_processes(const struct profile *profile, size_t *count);
const struct job *profile_jobs(const struct profile *profile, size_t *count);

/* ---- The call tree ---- */

/* A place in a function, reached by one call path. Inlined functions have nodes of their own.
 * Addresses with the same line are one node, except where a row refers to a lone address, one with
 * no parent. The profiler's own frames, and the C library's outside
 * main or a thread's start routine, are left out. */
struct node {
    uint64_t parent; /* a lower number; 0 for an outermost frame */
    enum frame_kind kind;
    bool inlined;      /* into the parent's function */
    uint16_t depth;    /* 1 for an outermost frame */
    uint64_t function; /* a text, never 0: "solve", "libm.so.6+0x2f10", "(outer frames cut)" */
    uint64_t file;     /* a text: the source's full path, or 0 */
    uint64_t line;     /* 0 if unknown */
    uint64_t module;   /* a row of TABLE_modules, or 0 */
    uint64_t offset;   /* of the first address seen here */
};

/* Nodes are numbered from 1 to the count. Node 0 is all zero. */
size_t profile_node_count(struct profile *profile);
const struct node *profile_node(struct profile *profile, uint64_t cell);

struct source_line {
    uint64_t file;
    uint64_t line;
    const char *text; /* without its line end */
};

/* The stored lines of one file, in order, or of all files for 0. There are gaps between the
 * stretches around hot lines and call sites. */
const struct source_line *profile_source(struct profile *profile, uint64_t file, size_t *count);

/* ---- Rows, united over chosen processes ---- */

#define EVERY_JOB (-1)

struct selection {
    struct profile *profile;
    size_t count;              /* chosen processes, the missing ones too */
    size_t missing;            /* how many of those have no row */
    const uint32_t *processes; /* ascending */
    const bool *chosen;        /* by process */
};

/* Chooses ranks such as "0-3,8", or all for NULL, of one job or of EVERY_JOB. Whole jobs are
 * answered from stored totals. Returns NULL after an error. */
struct selection *selection_new(struct profile *profile, int job, const char *ranks);
/* Chooses by a flag for each process. */
struct selection *selection_of(struct profile *profile, const bool *chosen);
void selection_free(struct selection *selection);

/* Row numbers are the same in every selection. Several rows may show equal keys, because jobs and
 * machine addresses are kept apart: group by what you need. DETAIL columns are unknown here. */
struct rows {
    size_t count;
    size_t width;            /* cells in a row */
    const uint64_t *cells;   /* row n starts at cells[(n - 1) * width] */
    const uint32_t *holders; /* [n - 1]: how many chosen processes have row n. Skip it if none. */
    const uint32_t *jobs; /* [n - 1]; 0 in modules, regions and communicators, which jobs share */
};

/* Any table but process and frames, with SUM, MIN and MAX columns taken over the selection. */
const struct rows *selection_rows(struct selection *selection, enum table_id table);
/* The same over all processes. */
const struct rows *profile_rows(struct profile *profile, enum table_id table);

/* const struct calls_row *call = ROW(rows, calls, n); */
#define ROW(rows, name, number) ((const struct name##_row *)(rows)->cells + ((number)-1))
#define COLUMN_OF(name, member) (offsetof(struct name##_row, member) / sizeof(uint64_t))
#define COLUMN_BIT(name, member) (UINT64_C(1) << COLUMN_OF(name, member))
#define EVERY_COLUMN UINT64_MAX

/* ---- Values per process ---- */

/* Puts a row into a group. A row may be in several groups, as for inclusive times. A group's value
 * on a process is the sum, minimum or maximum of its rows there, as the column's role says. */
struct member {
    uint32_t row;   /* from 1 */
    uint32_t group; /* from 0 */
};

struct grouping {
    enum table_id table;
    size_t column; /* COLUMN_OF a SUM, MIN or MAX column */
    const struct member *members;
    size_t member_count;
    size_t group_count;
    const struct grouping *plus; /* NULL, or more rows for the same groups, as from another table */
};

/* Over the holders: the chosen processes on which the group has a known value. If there are fewer
 * holders than processes, the others never had such a row. All is 0 if there are none. */
struct spread {
    uint64_t sum;
    uint64_t min;
    uint64_t max;
    double sum_of_squares;
    uint32_t holders;
    uint32_t min_process;
    uint32_t max_process;
};

/* Returns a spread for each group, to be freed. A group of one row, over whole jobs, costs nothing;
 * for others, one column of their rows is read. */
struct spread *selection_spreads(struct selection *selection, const struct grouping *grouping);

/* Returns values[group * process count + process], to be freed; FORMAT_UNKNOWN where the process is
 * not chosen or has none of the group's rows. */
uint64_t *selection_values(struct selection *selection, const struct grouping *grouping);

/* Gets all wanted rows of one process: their numbers, and an array of struct NAME_row with the
 * process's own values. In a table with DETAIL columns, a number may come many times. */
typedef void scan_visitor(void *context, size_t process, size_t count, const uint32_t *numbers,
                          const void *rows);

/* Visits each chosen process that has wanted rows once, by ascending rank within each job.
 * `wanted` has a flag at [n - 1] for row n, or is NULL for all. KEY cells are always filled in, and
 * others only if their COLUMN_BIT is in `columns`. Costs more per value than the two above. */
void selection_scan(struct selection *selection, enum table_id table, uint64_t columns,
                    const bool *wanted, scan_visitor *visit, void *context);

/* ---- SQL ---- */

/* The read-only connection, with the tables of docs/formats.md. */
struct sqlite3 *profile_database(struct profile *profile);

#endif
