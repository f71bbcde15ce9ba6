/* The summary view's sections, and its text form: the first screen. */
#ifndef RANKPROF_ANALYSIS_SUMMARY_H
#define RANKPROF_ANALYSIS_SUMMARY_H

#include "analysis/view.h"

enum {
    SECTION_FINDINGS,
    SECTION_TIMES,
    SECTION_JOBS,   /* NULL if there is only one */
    SECTION_STATUS, /* NULL unless unfinished ranks were in MPI calls */
};

void summary_print(FILE *out, const struct table *table, const struct text_style *style);

/* The findings view in the words of the first screen. */
void findings_print(FILE *out, const struct table *table, const struct text_style *style);

#endif
