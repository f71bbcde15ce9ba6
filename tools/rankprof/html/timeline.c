/* Folds the ranks' timelines into one for each bin of ranks. */
#include "analysis/course/timeline.h"

#include <math.h>

#include "rankprof/html/parts.h"
#include "rankprof/html/tables.h"

enum {
    MPI_FRACTION,
    CALLS,
    BYTES_SENT,
    MEMORY,
};

static const struct column quantities[] = {
    [MPI_FRACTION] = {"mpi_fraction", UNIT_FRACTION, NULL},
    [CALLS] = {"calls", UNIT_COUNT, NULL},
    [BYTES_SENT] = {"bytes_sent", UNIT_BYTES, NULL},
    [MEMORY] = {"memory", UNIT_BYTES, NULL},
};

struct quotient {
    double dividend;
    double divisor;
};

struct folder {
    const struct bins *bins;
    size_t steps;
    struct quotient (*cells)[COUNT_OF(quantities)]; /* [bin * steps + step] */
};

static void add(struct quotient *quotient, double dividend, double divisor)
{
    if (isnan(dividend))
        return;
    quotient->dividend += dividend;
    quotient->divisor += divisor;
}

static void fold(void *context, size_t process, const struct timeline_bin *steps)
{
    struct folder *folder = context;
    for (size_t step = 0; step < folder->steps; step++) {
        struct quotient *cell =
            folder->cells[folder->bins->of_process[process] * folder->steps + step];
        if (steps[step].covered == 0)
            continue;
        add(&cell[MPI_FRACTION], steps[step].mpi_time, steps[step].covered);
        add(&cell[CALLS], steps[step].calls, 1);
        add(&cell[BYTES_SENT], steps[step].bytes_sent, 1);
        add(&cell[MEMORY], steps[step].memory, 1);
    }
}

bool put_timeline(struct page *page, struct profile *profile, const struct bins *bins)
{
    struct selection *everyone = selection_new(profile, EVERY_JOB, NULL);
    if (!everyone)
        return false;
    struct timeline_axis axis = timeline_axis(everyone);
    size_t count = bins->count * axis.bins;
    struct folder folder = {bins, axis.bins, allocate(count, sizeof *folder.cells)};
    if (count > 0)
        timeline_scan(everyone, NULL, axis, fold, &folder);

    fprintf(page->json, ",\"timeline\":{\"steps\":%zu,\"seconds\":%.9g,\"quantities\":[", axis.bins,
            count > 0 ? axis.width * (double)axis.bins : 0);
    double *values = allocate(count, sizeof *values);
    for (size_t quantity = 0; quantity < COUNT_OF(quantities); quantity++) {
        for (size_t i = 0; i < count; i++)
            values[i] = folder.cells[i][quantity].dividend / folder.cells[i][quantity].divisor;
        fprintf(page->json, "%s{\"name\":\"%s\",\"unit\":", quantity ? "," : "",
                quantities[quantity].name);
        put_unit(page, quantities[quantity].unit);
        page_put_key(page, "values", false);
        page_put_span(page, page_add_numbers(page, values, count));
        fputc('}', page->json);
    }
    fputs("]}", page->json);
    free(values);
    free(folder.cells);
    selection_free(everyone);
    return true;
}
