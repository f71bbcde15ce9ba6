/* A table as text, JSON or CSV. In each, names from a profile stay plain text. */
#ifndef RANKPROF_RENDER_H
#define RANKPROF_RENDER_H

#include "analysis/view.h"

/* {"view": NAME, "rows": [{...}]}, with "absent" and "notes" if the table has them. */
void render_json(FILE *out, const char *name, const struct table *table);

/* These write one JSON value. It is valid UTF-8 without "</" or "<!", so it may stand in a
 * script element of HTML. */
void render_json_text(FILE *out, const char *text);
void render_json_cell(FILE *out, struct cell cell, enum unit unit);

/* A line of column names, then the rows. Notes go to standard error. */
void render_csv(FILE *out, const struct table *table);

/* The rows alone, for a table that continues another. */
void render_csv_rows(FILE *out, const struct table *table);

/* Aligned columns, or what `view` prints instead, then the notes. The view may be NULL. */
void render_text(FILE *out, const struct view *view, const struct table *table,
                 const struct text_style *style);

#endif
