/* What the library tells the user: messages on standard error, and notes in the profile. */
#ifndef RANKPROF_RECORD_SESSION_NOTES_H
#define RANKPROF_RECORD_SESSION_NOTES_H

#include "format/encoder.h"

/* Prints one line that starts with "rankprof:", without stdio and without a lock. */
void notes_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Remembers whether this process speaks for its node, before the program changes the environment.
 */
void notes_start(void);
bool notes_speak_for_node(void);

/* Saves what was given to session_note and session_warn. */
void notes_save(struct encoder *encoder);

#endif
