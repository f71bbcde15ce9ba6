/* Gives each world of a launch its job number, and each slot its process. */
#ifndef RANKPROF_PROFILE_JOBS_H
#define RANKPROF_PROFILE_JOBS_H

#include "profile/united.h"

struct job_numbers {
    struct key_map worlds; /* a token's number here is its job */
    ARRAY(struct job) jobs;
    size_t process_count;
    uint64_t *job_of_slot;
    uint32_t *process_of_slot;
    bool *present; /* by process */
};

/* Job 0 has `least_size` ranks if none of its files could be read. Fails, and says why, if the
 * processes cannot be of one launch. */
bool jobs_number(struct job_numbers *numbers, const struct united *united, size_t least_size);

/* Unknown for a world that left no profile. */
uint64_t job_of_world(const struct job_numbers *numbers, uint64_t world);

void job_numbers_free(struct job_numbers *numbers);

#endif
