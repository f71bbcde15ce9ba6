/* The result of every analysis: typed columns and rows, which text, JSON, CSV and HTML only render.
 *
 * A table owns what its cells point to, apart from texts of its profile: free the table first.
 * Running out of memory ends the program. */
#ifndef RANKPROF_ANALYSIS_TABLE_H
#define RANKPROF_ANALYSIS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a column's values mean, which decides how they are shown. */
enum unit {
    UNIT_TEXT,
    UNIT_FLAG,     /* true or false */
    UNIT_INDEX,    /* a rank, line or other label that is a number */
    UNIT_COUNT,    /* of calls, events and the like */
    UNIT_BYTES,    /* an amount of data */
    UNIT_SECONDS,  /* a duration */
    UNIT_FRACTION, /* 1 is the whole; shown in per cent */
    UNIT_RATE,     /* bytes per second */
    UNIT_NUMBER,   /* any other quantity */
    UNIT_RANKS,    /* an ascending array of ranks; folded into ranges in text and CSV */
    UNIT_PATH,     /* an array of function names, outermost first */
};

/* Whether values of the unit can be large or small, unlike names and labels. */
static inline bool unit_is_amount(enum unit unit)
{
    return unit >= UNIT_COUNT && unit <= UNIT_NUMBER;
}

struct column {
    const char *name; /* in JSON, CSV, --sort and --metric; needs a glossary entry */
    enum unit unit;
    /* In text. NULL leaves the column out of text, which has to fit a terminal. The column `file`
     * takes in the column `line`, and any X_file takes in X_line. A heading in parentheses puts
     * the values in parentheses too, next to the column before. An empty one draws bars. */
    const char *heading;
};

enum cell_kind {
    CELL_ABSENT, /* not measured: null in JSON */
    CELL_INTEGER,
    CELL_NUMBER,
    CELL_TEXT,
    CELL_RANKS,
    CELL_PATH,
};

struct cell {
    enum cell_kind kind;
    uint32_t length; /* of an array */
    union {
        int64_t integer;
        double number;
        const char *text;
        const uint32_t *ranks;
        const char *const *path;
    };
};

/* For rows_left_out: there are more rows, but how many is not known. */
#define ROWS_UNCOUNTED SIZE_MAX

struct table {
    struct column *columns;
    bool *asked;   /* by column: the user named it, so text never leaves it out */
    bool verbatim; /* the user made the columns: text shows all, and reads nothing into names */
    size_t column_count;
    size_t row_count;
    size_t rows_left_out; /* by table_keep_first, or by a view that stopped at `top` */
    const char *absent;   /* why there is nothing to show, or NULL */
    const char **notes;   /* sentences that belong under the table */
    size_t note_count;
    struct table *sections[4]; /* owned tables that only text shows, ahead of the rows; or NULL */

    struct cell *cells;
    uint32_t *origins; /* by row: its index when it was added */
    size_t row_capacity;
    struct breakdown *breakdown; /* NULL unless the view kept one; see analysis/breakdown.h */
    struct table_memory *memory;
};

struct table *table_new(const struct column *columns, size_t column_count);
void table_free(struct table *table);

/* Adds a column, absent in the rows so far, and returns its index. The texts are copied. */
size_t table_add_column(struct table *table, struct column column);

/* Returns the index of a column, or -1. */
int table_find_column(const struct table *table, const char *name);

/* Returns the cells of a new row, all absent. They move when a row or a column is added. */
struct cell *table_add_row(struct table *table);

static inline struct cell *table_row(const struct table *table, size_t row)
{
    return table->cells + row * table->column_count;
}

/* The cell in a named column; an absent one if there is no such column. */
struct cell table_cell(const struct table *table, size_t row, const char *column);

/* Sets the cell in a named column, if there is such a column. */
void table_set(struct table *table, size_t row, const char *column, struct cell cell);

/* Leaves the columns from this index on out of text. */
void table_hide_from(struct table *table, size_t first);

/* The sum of the numbers in a named column. */
double table_sum(const struct table *table, const char *column);

/* Sets `share` to a column's part of `whole`, or of the column's sum for a whole of 0. */
void table_set_shares(struct table *table, const char *column, double whole);

/* Says that the profile lacks this data, why, and which option would collect it. */
void table_absent(struct table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void table_note(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Keeps the order of equal rows, and puts absent values last. */
void table_sort(struct table *table, size_t column, bool descending);
void table_sort_down(struct table *table, const char *column);
void table_keep_first(struct table *table, size_t count);

/* The rows as table_sort would arrange them, to be freed. */
size_t *table_order(const struct table *table, size_t column, bool descending);

/* Keeps the listed rows, in that order. None may be listed twice. */
void table_pick_rows(struct table *table, const size_t *rows, size_t count);

/* Memory that lasts as long as the table. */
void *table_allocate(struct table *table, size_t size);

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){.kind = CELL_INTEGER, .integer = value};
}

/* Absent for NAN and infinities, so a quotient needs no check for zero. */
struct cell cell_number(double value);

/* An integer; absent for NAN. */
struct cell cell_rounded(double value);

/* A number from the profile; absent for FORMAT_UNKNOWN. */
struct cell cell_known(uint64_t value);

struct cell cell_quotient(struct cell dividend, struct cell divisor);

/* A text that outlives the table, such as a literal or one of the profile's; absent for NULL. */
static inline struct cell cell_lasting(const char *text)
{
    return (struct cell){.kind = text ? CELL_TEXT : CELL_ABSENT, .text = text};
}

/* These copy what they are given. A NULL text is absent. */
struct cell cell_text(struct table *table, const char *text);
struct cell cell_format(struct table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
struct cell cell_ranks(struct table *table, const uint32_t *ranks, size_t count);
struct cell cell_path(struct table *table, const char *const *names, size_t count);

/* NAN unless the cell holds an integer or a number. */
double cell_as_number(struct cell cell);

/* NULL unless the cell holds a text. */
const char *cell_as_text(struct cell cell);

#endif
