/* Pieces of the sentences in findings. Each text lasts as long as the table. */
#ifndef RANKPROF_ANALYSIS_ADVICE_WORDING_H
#define RANKPROF_ANALYSIS_ADVICE_WORDING_H

#include "analysis/text.h"
#include "profile/profile.h"

#define SAY(table, ...) cell_format(table, __VA_ARGS__).text
#define SAY_SECONDS(value) text_quantity(value, UNIT_SECONDS).text
#define SAY_COUNT(value) text_quantity(round(value), UNIT_COUNT).text
#define SAY_BYTES(value) text_quantity(round(value), UNIT_BYTES).text
#define SAY_SHARE(value) text_quantity(value, UNIT_FRACTION).text

/* "relax (heat.c:88)", or only the name where the line is unknown. */
const char *say_line(struct table *table, const char *function, const char *file, double line);
const char *say_place(struct table *table, struct profile *profile, uint64_t frame);

/* "MPI_Send (halo.c:40)", or "MPI_Send (called by exchange)" where the line is unknown. */
const char *say_call(struct table *table, struct profile *profile, const char *function,
                     uint64_t frame);

/* "Rank 3" or "Ranks 0-7"; where the profile has several jobs, with " of job 1". */
const char *say_ranks(struct table *table, struct profile *profile, uint32_t job,
                      const uint32_t *ranks, size_t count);

static inline double number_at(const struct table *table, size_t row, const char *column)
{
    return cell_as_number(table_cell(table, row, column));
}

static inline const char *text_at(const struct table *table, size_t row, const char *column)
{
    return cell_as_text(table_cell(table, row, column));
}

#endif
