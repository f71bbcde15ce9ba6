/* Writes a profile in other tools' formats. Each format is a file and a line in export.c. */
#ifndef RANKPROF_PROFILE_EXCHANGE_EXPORT_H
#define RANKPROF_PROFILE_EXCHANGE_EXPORT_H

#include <stdio.h>

#include "profile/profile.h"

#define EXPORT_FORMATS "tau|callgrind|folded"

/* The format is one of EXPORT_FORMATS. The output is a directory for tau, which must be new or
 * empty; otherwise a file, or "-" for standard output. */
bool export_profile(struct selection *selection, const char *format, const char *output);

/* False, after an error, if writing to this path would destroy a merged file or a rank file. */
bool output_spares_profiles(const char *path);

/* ---- For exporters ---- */

bool export_tau(struct selection *selection, const char *output);
bool export_callgrind(struct selection *selection, const char *output);
bool export_folded(struct selection *selection, const char *output);

/* Both report their errors. */
FILE *export_open(const char *path);
bool export_close(FILE *file, const char *path);

/* A copy, to be freed, with control characters and those in `reserved` replaced. None of the
 * formats has a way to escape them. */
char *export_name(const char *name, const char *reserved, char replacement);

#endif
