/* One merge in progress: absorbs parts in order, and then writes what all of them share. */
#ifndef RANKPROF_PROFILE_MERGER_H
#define RANKPROF_PROFILE_MERGER_H

#include "profile/part.h"
#include "profile/store.h"

struct merger;

/* Hands every part of the input to merger_absorb, in order. Returns false after an error. */
typedef bool part_runner(struct merger *merger, const struct merge_input *input);

struct merge_request {
    struct merge_input input;
    const uint32_t *ranks; /* that the files' names claim; NULL for a producer */
    part_runner *run_parts;
    const char *output; /* NULL for a private file */
    const struct profile_options *options;
    struct profile *earlier; /* a merge of the same launch, or NULL */
    bool replaces_earlier;   /* so none of its processes may be lost */
    bool *write_failed;      /* set if the output could not be written; may be NULL */
    const char *launch;      /* NULL for the one that the processes name */
};

struct unreadable {
    size_t input;
    char *problem;
};

struct merger {
    const struct merge_request *request;
    struct store store;
    struct united united;
    struct renumbering numbers;
    ARRAY(struct unreadable) unreadable;
    size_t inputs_done;
    uint64_t next_chunk;
    bool shows_progress;
};

/* Returns a connection to the merged file, or NULL after an error. */
sqlite3 *merge_run(const struct merge_request *request);

bool merger_absorb(struct merger *merger, const unsigned char *part);

/* The part_runner that uses this process's threads. */
bool run_parts_on_threads(struct merger *merger, const struct merge_input *input);

/* Numbers the jobs, resolves symbols, and stores all but the blocks. */
bool merger_finish(struct merger *merger);

/* Merges one launch of a result directory into `output`, or into the directory for NULL. Returns
 * the file's path, to be freed, or NULL after an error. */
char *merge_directory(const char *directory, const char *output,
                      const struct profile_options *options, part_runner *run_parts);

#endif
