/* Short texts that tell whether the rank files are still those that were merged; to be freed. */
#ifndef RANKPROF_PROFILE_FINGERPRINT_H
#define RANKPROF_PROFILE_FINGERPRINT_H

#include <time.h>

#include "profile/utility.h"

/* Enough for the files of finished ranks, which never change. */
char *fingerprint_names(char *const *paths, size_t count);

/* Takes sizes and dates, at the cost of a stat each. If a file changed at or after `since`, which
 * may be NULL, the result matches no later one. */
char *fingerprint_contents(char *const *paths, size_t count, const struct timespec *since);

#endif
