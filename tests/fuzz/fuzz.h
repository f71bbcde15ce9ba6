/* What the libFuzzer targets share. Each runs in a scratch directory of its own. */
#ifndef RANKPROF_TESTS_FUZZ_H
#define RANKPROF_TESTS_FUZZ_H

#include "profile/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the program if it fails. */
void fuzz_save(const char *path, const void *data, size_t size);

/* Opens a profile, and if that works, prints every view in one of a few ways, or exports it. To do
 * all of these would slow the search, so the fuzzer's input chooses. */
void fuzz_profile(const char *path, const struct profile_options *options, const uint8_t *input,
                  size_t size);

#endif
