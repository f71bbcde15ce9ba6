/* Parses one of TAU's text files, which holds one metric of one thread. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TAU_FILE_H
#define RANKPROF_PROFILE_EXCHANGE_TAU_FILE_H

#include "profile/exchange/tau_rank.h"

struct tau_file {
    const char *path;
    uint64_t thread;
    bool first_metric; /* of the thread; gives its calls and events */
    bool with_metadata;
};

bool tau_file_read(struct tau_rank *rank, const struct tau_file *file);

#endif
