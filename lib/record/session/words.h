/* Small texts in fixed buffers. Nothing here allocates, and what does not fit is cut off. */
#ifndef RANKPROF_RECORD_SESSION_WORDS_H
#define RANKPROF_RECORD_SESSION_WORDS_H

#include <stdbool.h>
#include <stddef.h>

void words_append(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Appends a word as it has to be typed in a shell. */
void words_append_quoted(char *text, size_t size, const char *word);

/* Appends a word with '_' in place of all but letters, digits and the characters of `kept`. */
void words_append_plain(char *text, size_t size, const char *word, const char *kept);

/* Whether the word matches one of the shell patterns, which end with NULL. */
bool words_match(const char *word, const char *const *patterns);

/* Reads the start of a file, ends it with a zero byte, and returns its length: 0 on failure. */
size_t words_read_file(const char *path, char *text, size_t size);

#endif
