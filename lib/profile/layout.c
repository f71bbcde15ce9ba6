/* Sorts the columns of every table by what the merge does with them. */
#include "profile/layout.h"

#include <pthread.h>

#define FITS(number, name, COLUMNS) \
    _Static_assert(sizeof(struct name##_row) <= COLUMN_LIMIT * sizeof(uint64_t), #name);
FORMAT_TABLES(FITS)

static const enum table_id referred[] = {TABLE_modules, TABLE_frames, TABLE_communicators,
                                         TABLE_regions, TABLE_calls};

static struct layout layouts[TABLE_LIMIT];
static enum table_id order[TABLE_LIMIT];
static pthread_once_t prepared = PTHREAD_ONCE_INIT;

uint64_t with_referred_tables(uint64_t tables)
{
    for (size_t i = 0; i < COUNT_OF(referred); i++)
        tables |= TABLE_BIT(referred[i]);
    return tables;
}

static void prepare(void)
{
    size_t ordered = 0;
    for (; ordered < COUNT_OF(referred); ordered++)
        order[ordered] = referred[ordered];
    for (enum table_id table = 1; table < TABLE_LIMIT; table++) {
        bool is_referred = with_referred_tables(0) & TABLE_BIT(table);
        if (format_tables[table].name && !is_referred && table != TABLE_process)
            order[ordered++] = table;
        struct layout *layout = &layouts[table];
        layout->columns = format_tables[table].columns;
        layout->width = format_tables[table].column_count;
        layout->per_job = !is_referred || table == TABLE_calls;
        for (size_t i = 0; i < layout->width; i++) {
            const struct format_column *column = &layout->columns[i];
            if (column->role == ROLE_KEY)
                layout->keys[layout->key_count++] = (uint8_t)i;
            else if (column->type == TYPE_NUMBER || column->type == TYPE_TICKS)
                layout->values[layout->value_count++] = (uint8_t)i;
            if (column->role == ROLE_FIELD)
                layout->fields[layout->field_count++] = (uint8_t)i;
            layout->has_details |= column->role == ROLE_DETAIL;
        }
    }
}

const struct layout *layout_of(enum table_id table)
{
    pthread_once(&prepared, prepare);
    return &layouts[table];
}

const enum table_id *united_tables(void)
{
    pthread_once(&prepared, prepare);
    return order;
}

struct spread spread_of(const uint64_t *values, size_t count, const uint32_t *processes)
{
    struct spread spread = {.min = FORMAT_UNKNOWN};
    size_t lowest = 0;
    size_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = values[i];
        if (value == FORMAT_UNKNOWN)
            continue;
        spread.sum += value;
        spread.sum_of_squares += (double)value * (double)value;
        if (value < spread.min) {
            spread.min = value;
            lowest = i;
        }
        if (value > spread.max || !spread.holders) {
            spread.max = value;
            highest = i;
        }
        spread.holders++;
    }
    if (!spread.holders)
        return (struct spread){0};
    spread.min_process = processes[lowest];
    spread.max_process = processes[highest];
    return spread;
}

void spread_add(struct spread *spread, const struct spread *other)
{
    if (!other->holders)
        return;
    if (!spread->holders || other->min < spread->min) {
        spread->min = other->min;
        spread->min_process = other->min_process;
    }
    if (!spread->holders || other->max > spread->max) {
        spread->max = other->max;
        spread->max_process = other->max_process;
    }
    spread->sum += other->sum;
    spread->sum_of_squares += other->sum_of_squares;
    spread->holders += other->holders;
}

uint64_t spread_total(const struct spread *spread, enum column_role role)
{
    if (!spread->holders)
        return FORMAT_UNKNOWN;
    if (role == ROLE_SUM)
        return spread->sum;
    return role == ROLE_MIN ? spread->min : spread->max;
}
