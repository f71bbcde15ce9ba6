/* Every column, finding and term in plain words. `rankprof explain`, docs/glossary.md and the
 * tooltips of the HTML report all show these texts.
 *
 * Each part of the program keeps its own `const struct glossary_entry glossary_PART[]`, which ends
 * with an empty entry and has a line in glossary.c. A term appears only once over all parts. */
#ifndef RANKPROF_ANALYSIS_GLOSSARY_H
#define RANKPROF_ANALYSIS_GLOSSARY_H

#include <stdbool.h>
#include <stddef.h>

struct glossary_entry {
    const char *term;    /* as in the reports: a column's name, a finding's kind */
    const char *meaning; /* whole sentences, as are the next two */
    const char *good;    /* what a healthy value is; NULL for a mere label such as `file` */
    const char *action;  /* what to do about a bad one; NULL likewise */
};

/* All entries, part by part; NULL past the last. */
const struct glossary_entry *glossary_at(size_t index);

/* NULL if there is none. Letter case, blanks, '-' and '_' do not matter. */
const struct glossary_entry *glossary_find(const char *term);

/* The meaning of a counter's column, or of its twin that starts with total_. To be freed. */
char *glossary_of_counter(const char *counted, bool inclusive);

/* The term of the finding or the efficiency that reports print under this title, or NULL. */
const char *finding_with_title(const char *title);
const char *factor_with_title(const char *title);

#endif
