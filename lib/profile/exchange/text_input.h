/* Reads a text file line by line and word by word, for the importers. */
#ifndef RANKPROF_PROFILE_EXCHANGE_TEXT_INPUT_H
#define RANKPROF_PROFILE_EXCHANGE_TEXT_INPUT_H

#include "profile/utility.h"

/* A zeroed input is ready, and may be opened again and again. */
struct text_input {
    const char *path;
    char *bytes;
    size_t capacity;
    char *next;
    char *end;
    char separator;
    size_t line_number;
    size_t line_length;
};

/* Reads the whole file. The path must outlast its use. */
bool text_input_open(struct text_input *input, const char *path);
void text_input_free(struct text_input *input);

/* The next line that is not blank, without blanks at either end; NULL after the last. Lines may be
 * changed, and last until the next open. */
char *text_input_line(struct text_input *input);

/* Both report a message with the file and the current line. text_input_error returns false. */
void text_input_note(const struct text_input *input, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define text_input_error(...) (text_input_note(__VA_ARGS__), false)

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\r';
}

static inline char *skip_blanks(char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

/* Cuts blanks from both ends, in place. */
char *trim(char *text);

/* What follows the prefix, or NULL if the text starts otherwise. */
char *after_prefix(char *text, const char *prefix);

/* Each of these takes one word, and moves the cursor past it only if it succeeds. */
char *take_word(char **cursor);                 /* ends the word in place; NULL if there is none */
bool take_number(char **cursor, double *value); /* also NAN and infinities */
bool take_amount(char **cursor, double *value); /* a finite number */
bool take_count(char **cursor, uint64_t *value);

#endif
