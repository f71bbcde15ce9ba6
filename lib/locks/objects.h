/* Names for what is waited for. They live for ever, and equal names are one pointer.
 *
 * The functions are async-signal-safe. */
#ifndef RANKPROF_LOCKS_OBJECTS_H
#define RANKPROF_LOCKS_OBJECTS_H

#include "record/extension.h"

/* NULL until the recorder has started this analysis. */
extern const struct recorder_services *_Atomic services;

/* "#1", "#2"... in order of first wait: addresses would differ from rank to rank. */
const char *object_name(const void *object);

const char *file_name(int descriptor);

#endif
