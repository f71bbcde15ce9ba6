/* Lays a table out in aligned columns, for the text renderer and for views that print their own. */
#ifndef RANKPROF_ANALYSIS_LAYOUT_H
#define RANKPROF_ANALYSIS_LAYOUT_H

#include "analysis/view.h"

enum ink {
    INK_PLAIN,
    INK_BOLD,
    INK_FAINT,
    INK_GOOD,
    INK_FAIR,
    INK_POOR,
};

/* The terminal's code for an ink; "" without colour. */
const char *ink(const struct text_style *style, enum ink ink);

/* Writes a bar of `width` characters, filled with '#' by a fraction and padded with `rest`,
 * unless that is 0. */
void layout_bar(FILE *out, double fraction, size_t width, char rest);

/* Writes headings and rows. It leaves out columns without a heading or without any value, and job
 * numbers that are all 0. A column `depth` indents the column `function`. To fit, function names
 * and call paths are shortened, and a few secondary columns dropped. */
void layout_table(FILE *out, const struct table *table, const struct text_style *style);

#endif
