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

#endif
