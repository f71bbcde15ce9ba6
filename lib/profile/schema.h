/* The SQL schema of a merged file, made from format/tables.h. docs/formats.md describes it. */
#ifndef RANKPROF_PROFILE_SCHEMA_H
#define RANKPROF_PROFILE_SCHEMA_H

#include <sqlite3.h>

#include "profile/layout.h"

enum {
    APPLICATION_ID = 0x52505246, /* "RPRF" */
    SCHEMA_VERSION = 1,
    /* A stored row starts with its id, its job and its number of holders. */
    STORED_PREFIX = 3,
};

/* Files are replaced whole and never changed, and cluster file systems often cannot lock. */
#define WITHOUT_LOCKS "unix-none"

/* A spelling of the path that SQLite cannot take for a URI or ":memory:"; to be freed. */
static inline char *database_path(const char *path)
{
    return format_text("%s%s", path[0] == '/' ? "" : "./", path);
}

/* The rows of the table `arrays`: besides these two, those of the two functions below. */
enum array_id {
    ARRAY_PROCESS_ROWS = 1, /* the process row of each slot */
    ARRAY_PROCESS_JOBS = 2, /* the job of each slot */
};

static inline int64_t spreads_array(enum table_id table, size_t column)
{
    return (int64_t)(table * (COLUMN_LIMIT + 1) + column);
}

/* SQLite hands out rows ten times as slowly as a matrix unpacks. So a long table, or for
 * TABLE_frames the nodes, also has a copy in `arrays`, without the ids. */
enum {
    COPIED_FROM_ROWS = 4096,
    NODE_CELLS = 8,
};

static inline int64_t copy_array(enum table_id table)
{
    return spreads_array(table, COLUMN_LIMIT);
}

/* A stored spread: sum, min, max, the bits of the sum of squares, holders, and the two processes.
 */
enum {
    SPREAD_CELLS = 7
};

/* A column's chunks lie together, so that reading it touches few pages. The slots count as one more
 * column, after the table's own. */
static inline uint64_t chunk_id(uint64_t first_chunk, size_t column, size_t chunk)
{
    return first_chunk + (column << 16) + chunk;
}

/* The statements that make an empty file; release them with sqlite3_free. */
char *schema_statements(void);

/* What SQL calls a column, where `job` and `rank` mean the process that has the row. */
const char *sql_column_name(enum table_id table, size_t column);

#endif
