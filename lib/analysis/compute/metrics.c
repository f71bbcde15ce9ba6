/* Applies the table of derived figures. */
#include "analysis/compute/metrics.h"

#include "format/counter_sets.h"

static int column_of(const struct table *table, enum quantity quantity)
{
    int column = -1;
    for (const char *const *event = quantities[quantity].events; *event && column < 0; event++)
        column = table_find_column(table, *event);
    return column;
}

void counter_metrics_add(struct table *table)
{
    static const enum unit units[] = {
        [METRIC_NUMBER] = UNIT_NUMBER,
        [METRIC_FRACTION] = UNIT_FRACTION,
        [METRIC_BYTES_PER_SECOND] = UNIT_RATE,
    };
    for (const struct derived_metric *metric = derived_metrics; metric->name; metric++) {
        int numerator = column_of(table, metric->numerator);
        int denominator = column_of(table, metric->denominator);
        if (numerator < 0 || denominator < 0)
            continue;
        size_t column = table_add_column(
            table, (struct column){metric->name, units[metric->unit], metric->heading});
        for (size_t row = 0; row < table->row_count; row++) {
            struct cell *cells = table_row(table, row);
            cells[column] = cell_number(metric->scale * cell_as_number(cells[numerator]) /
                                        cell_as_number(cells[denominator]));
        }
    }
}
