/* The tables of a rank file. The encoder, the decoder and the merge all work from these lists.
 *
 * A column is C(name, role, type). Every cell is a uint64_t, FORMAT_UNKNOWN where nothing was
 * measured. Stored profiles stay readable because a table keeps its number and only ever gains
 * columns at its end. */
#ifndef RANKPROF_FORMAT_TABLES_H
#define RANKPROF_FORMAT_TABLES_H

#include <stddef.h>
#include <stdint.h>

#include "format/tables_access.h"
#include "format/tables_calls.h"
#include "format/tables_compute.h"
#include "format/tables_imported.h"
#include "format/tables_process.h"

#define FORMAT_UNKNOWN UINT64_MAX

/* What happens to a column when rows are united, within a rank or across ranks. */
enum column_role {
    ROLE_KEY,    /* rows with equal keys are the same row */
    ROLE_DETAIL, /* a number that tells rows apart within a process, but not across ranks */
    ROLE_FIELD,  /* describes the row; the first known value stands */
    ROLE_SUM,
    ROLE_MIN,
    ROLE_MAX,
};

/* From TYPE_TEXT on, a cell refers to a row of the same snapshot, counted from 1; 0 is "none". */
enum column_type {
    TYPE_NUMBER,
    TYPE_TICKS, /* of the rank's clock; see ticks_per_second */
    TYPE_WORLD, /* the token of a world; the merge makes it the job's number */
    TYPE_TEXT,
    TYPE_MODULE,
    TYPE_FRAME,
    TYPE_COMMUNICATOR,
    TYPE_REGION,
    TYPE_CALL,
};

#define FORMAT_TABLES(T) \
    PROCESS_TABLES(T) CALL_TABLES(T) COMPUTE_TABLES(T) ACCESS_TABLES(T) IMPORTED_TABLES(T)

/* For a table `calls`, this declares TABLE_calls and struct calls_row. */
#define FORMAT_ENUMERATE(number, name, COLUMNS) TABLE_##name = number,
enum table_id {
    FORMAT_TABLES(FORMAT_ENUMERATE) TABLE_LIMIT = 64
};

#define FORMAT_MEMBER(name, role, type) uint64_t name;
#define FORMAT_STRUCT(number, name, COLUMNS) \
    struct name##_row {                      \
        COLUMNS(FORMAT_MEMBER)               \
    };
FORMAT_TABLES(FORMAT_STRUCT)

struct format_column {
    const char *name;
    enum column_role role;
    enum column_type type;
};

struct format_table {
    const char *name; /* NULL for a number that is not in use */
    const struct format_column *columns;
    size_t column_count;
};

extern const struct format_table format_tables[TABLE_LIMIT];

#endif
