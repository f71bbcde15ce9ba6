/* Sorts the files of a result directory into launches. */
#ifndef RANKPROF_PROFILE_LAUNCHES_H
#define RANKPROF_PROFILE_LAUNCHES_H

#include "profile/profile.h"

/* The latest launch is merged into the first name, and any other into the second. */
#define MERGED_NAME "profile.db"
#define MERGED_PREFIX "profile-"
#define MERGED_SUFFIX ".db"

struct launch {
    char *id;
    ARRAY(char *) paths; /* of its rank files, by rank; they belong to the `launches` */
    ARRAY(uint32_t) ranks;
    char *merged;          /* the path of its merged file, or NULL */
    uint64_t started_at;   /* only looked up where there are several launches */
    const char *collision; /* a second file of some rank, if launches cannot be told apart */
};

struct launches {
    const char *directory;
    ARRAY(struct launch) all; /* oldest first */
    ARRAY(char *) paths;
};

/* Fails if there is none. Free the result in either case. */
bool launches_find(struct launches *launches, const char *directory);
void launches_free(struct launches *launches);

/* Merges the launch if its merged file is missing or stale. NULL after an error. */
struct profile *launch_open(const struct launches *launches, const struct launch *launch,
                            const struct profile_options *options);

/* Adds the launches that the files of one id make up. Takes over the arrays. */
void add_launches(struct launches *launches, struct launch *files);

/* When the first readable rank started; 0 if there is none. */
uint64_t launch_start(const struct launch *launch);

#endif
