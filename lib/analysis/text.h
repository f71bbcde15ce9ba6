/* Values as people read them, and users' text made harmless for a terminal. */
#ifndef RANKPROF_ANALYSIS_TEXT_H
#define RANKPROF_ANALYSIS_TEXT_H

#include <stdio.h>

#include "analysis/table.h"

/* Returned by value, so that a call can stand among the arguments of printf. */
struct short_text {
    char text[96];
};

/* "41.2 s", "310 ms", "1.50 MiB", "4,000", "61 %"; "-" for NAN. */
struct short_text text_quantity(double value, enum unit unit);

/* "0-7,12" for ascending ranks. A list that is too long ends in "... (4,096 in all)". */
struct short_text text_ranks(const uint32_t *ranks, size_t count);

/* "heat.c:88", without the directory; "" for a NULL file. A line of 0 is left out. */
struct short_text text_place(const char *file, int64_t line);

/* Writes a text with control characters and invalid UTF-8 escaped, and returns how many columns it
 * took. With a NULL stream it only measures. Every name from a profile is printed through here. */
size_t text_put(FILE *out, const char *text);

/* Writes a paragraph through text_put, broken at blanks to fit `width`, and ends the line. The
 * caller has written the first `indent` columns; later lines are indented by as many. */
void text_wrap(FILE *out, const char *text, size_t indent, size_t width);

/* The same, but a text of more than `width` columns loses its end to "...". */
size_t text_put_within(FILE *out, const char *text, size_t width);

/* The length of the UTF-8 character at `text`, which is stored in *code; 0 if it is invalid. */
size_t text_character(const char *text, uint32_t *code);

/* Whether a character would act on a terminal, instead of showing. */
bool text_is_control(uint32_t code);

/* How many typing mistakes lie between two names, apart from letter case, blanks, '-', '_' and
 * parentheses. */
size_t name_distance(const char *first, const char *second);

/* Collects the names that come closest to a mistyped one. Set `typed` and zero the rest. */
struct suggestions {
    const char *typed;
    const char *names[4];
    size_t distances[4];
    size_t count;
};

void suggestions_offer(struct suggestions *suggestions, const char *name);

/* "; did you mean a or b?", or `otherwise` if no name came close. To be freed. */
char *suggestions_text(const struct suggestions *suggestions, const char *otherwise);

#endif
