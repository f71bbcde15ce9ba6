/* The column lists of tables.h, as data. */
#include "format/tables.h"

#define COLUMN(name, role, type) {#name, ROLE_##role, TYPE_##type},
#define TABLE(number, name, COLUMNS)                                    \
    [number] = {#name, (const struct format_column[]){COLUMNS(COLUMN)}, \
                sizeof(struct name##_row) / sizeof(uint64_t)},

const struct format_table format_tables[TABLE_LIMIT] = {FORMAT_TABLES(TABLE)};
