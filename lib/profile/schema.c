/* Writes the CREATE statements. Stored tables hold texts as numbers; views spell them out. */
#include "profile/schema.h"

#include <string.h>

static const char fixed_tables[] =
    "CREATE TABLE about(name TEXT, value);"
    "CREATE TABLE texts(id INTEGER PRIMARY KEY, text TEXT);"
    "CREATE TABLE jobs(job INTEGER PRIMARY KEY, size INTEGER, missing INTEGER);"
    "CREATE TABLE problems(job INTEGER, rank INTEGER, problem TEXT);"
    "CREATE TABLE stored_nodes(id INTEGER PRIMARY KEY, parent INTEGER, kind INTEGER,"
    " inlined INTEGER, function INTEGER, file INTEGER, line INTEGER, module INTEGER,"
    " offset INTEGER);"
    "CREATE TABLE stored_source(file INTEGER, line INTEGER, text TEXT);"
    "CREATE TABLE symbols(id INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE arrays(id INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE blocks(id INTEGER PRIMARY KEY, slot_count INTEGER, width INTEGER,"
    " first_chunk INTEGER, runs BLOB);"
    "CREATE TABLE chunks(id INTEGER PRIMARY KEY, data BLOB);"
    "CREATE VIEW nodes AS SELECT id, parent, kind, inlined,"
    " (SELECT text FROM texts WHERE texts.id = function) AS function,"
    " (SELECT text FROM texts WHERE texts.id = file) AS file, line, module, offset"
    " FROM stored_nodes;"
    "CREATE VIEW paths AS WITH RECURSIVE walk(id, path) AS ("
    " SELECT id, function FROM nodes WHERE parent IS NULL UNION ALL"
    " SELECT nodes.id, path || ' > ' || function FROM walk JOIN nodes ON parent = walk.id)"
    " SELECT * FROM walk;"
    "CREATE VIEW source_lines AS SELECT texts.text AS file, line, stored_source.text AS text"
    " FROM stored_source JOIN texts ON texts.id = file;";

const char *sql_column_name(enum table_id table, size_t column)
{
    const struct format_column *described = &format_tables[table].columns[column];
    if (table != TABLE_process && described->type == TYPE_WORLD)
        return "peer_job";
    if (table != TABLE_process && strcmp(described->name, "rank") == 0)
        return "peer_rank";
    return described->name;
}

static void append_table(sqlite3_str *sql, enum table_id table)
{
    const struct layout *layout = layout_of(table);
    const char *name = format_tables[table].name;
    sqlite3_str_appendf(sql,
                        "CREATE TABLE stored_%s(row_id INTEGER PRIMARY KEY, row_job INTEGER,"
                        " row_holders INTEGER",
                        name);
    for (size_t column = 0; column < layout->width; column++)
        sqlite3_str_appendf(sql, ", \"%w\" INTEGER", layout->columns[column].name);

    sqlite3_str_appendf(sql, "); CREATE VIEW \"%w\" AS SELECT row_id AS id%s%s",
                        table == TABLE_process ? "processes" : name,
                        layout->per_job ? ", row_job AS job" : "",
                        table == TABLE_process ? "" : ", row_holders AS ranks");
    bool has_frame = false;
    for (size_t column = 0; column < layout->width; column++) {
        const struct format_column *described = &layout->columns[column];
        has_frame |= described->type == TYPE_FRAME && strcmp(described->name, "frame") == 0;
        if (described->role != ROLE_DETAIL)
            sqlite3_str_appendf(
                sql,
                described->type == TYPE_TEXT
                    ? ", (SELECT text FROM texts WHERE id = stored.\"%w\") AS \"%w\""
                    : ", stored.\"%w\" AS \"%w\"",
                described->name, sql_column_name(table, column));
    }
    sqlite3_str_appendf(sql, "%s FROM stored_%s AS stored%s;",
                        has_frame ? ", nodes.function AS caller, nodes.file, nodes.line" : "", name,
                        has_frame ? " LEFT JOIN nodes ON nodes.id = frame" : "");
}

char *schema_statements(void)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "PRAGMA application_id = %d; PRAGMA user_version = %d; %s",
                        APPLICATION_ID, SCHEMA_VERSION, fixed_tables);
    for (enum table_id table = 1; table < TABLE_LIMIT; table++)
        if (format_tables[table].name && table != TABLE_frames)
            append_table(sql, table);
    return must_have(sqlite3_str_finish(sql));
}
