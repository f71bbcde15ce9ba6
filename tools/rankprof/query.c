/* rankprof query: read-only SQL over a profile. */
#include <sqlite3.h>
#include <string.h>

#include "profile/profile.h"
#include "rankprof/command.h"
#include "rankprof/render.h"

enum {
    CSV_BATCH_ROWS = 4096
};

/* Besides the connection being read-only, this keeps a statement from reaching other files. */
static int allow_only_reading(void *context, int action, const char *first, const char *second,
                              const char *database, const char *trigger)
{
    (void)context, (void)second, (void)database, (void)trigger;
    bool describes = action == SQLITE_PRAGMA && sqlite3_stricmp(first, "table_info") == 0;
    bool steers = action == SQLITE_PRAGMA || action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                  action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return steers && !describes ? SQLITE_DENY : SQLITE_OK;
}

static void report_failure(struct profile *profile, sqlite3 *database)
{
    const char *message = sqlite3_errmsg(database);
    if (profile_failed(profile))
        return;
    if (sqlite3_errcode(database) == SQLITE_AUTH)
        report_note("a query can only read the profile");
    else if (strncmp(message, "no such ", strlen("no such ")) == 0)
        report_note("%s; 'rankprof query PATH' lists the tables and their columns", message);
    else if (strncmp(message, "near \".\"", strlen("near \".\"")) == 0)
        report_note(
            "dot commands are not SQL; 'rankprof query PATH' lists the tables and their columns");
    else
        report_note("the query failed: %s", message);
}

static sqlite3_stmt *prepare(struct profile *profile, sqlite3 *database, const char *sql)
{
    sqlite3_stmt *query = NULL;
    sqlite3_stmt *second = NULL;
    const char *rest;
    sqlite3_set_authorizer(database, allow_only_reading, NULL);
    if (sqlite3_prepare_v2(database, sql, -1, &query, &rest) != SQLITE_OK)
        report_failure(profile, database);
    else if (!query)
        report_note("the query is empty");
    else if (sqlite3_prepare_v2(database, rest, -1, &second, NULL) != SQLITE_OK || second)
        report_note("give one SQL statement at a time");
    else if (!sqlite3_stmt_readonly(query))
        report_note("a query can only read the profile");
    else
        return query;
    sqlite3_finalize(second);
    sqlite3_finalize(query);
    return NULL;
}

/* JSON could hold only one of two columns with the same name. */
static void add_column(struct table *table, const char *wanted)
{
    char *name = copy_text(wanted);
    for (int repeat = 2; table_find_column(table, name) >= 0; repeat++) {
        free(name);
        name = format_text("%s:%d", wanted, repeat);
    }
    table_add_column(table, (struct column){name, UNIT_INDEX, name});
    free(name);
}

static struct cell read_cell(struct table *table, sqlite3_stmt *query, int column)
{
    switch (sqlite3_column_type(query, column)) {
    case SQLITE_INTEGER:
        return cell_integer(sqlite3_column_int64(query, column));
    case SQLITE_FLOAT:
        table->columns[column].unit = UNIT_NUMBER;
        return cell_number(sqlite3_column_double(query, column));
    case SQLITE_TEXT:
        table->columns[column].unit = UNIT_TEXT;
        return cell_text(table, (const char *)sqlite3_column_text(query, column));
    case SQLITE_BLOB:
        table->columns[column].unit = UNIT_TEXT;
        return cell_format(table, "(%d bytes)", sqlite3_column_bytes(query, column));
    default:
        return (struct cell){0};
    }
}

static struct table *empty_table(sqlite3_stmt *query)
{
    struct table *table = table_new(NULL, 0);
    table->verbatim = true;
    for (int column = 0; column < sqlite3_column_count(query); column++)
        add_column(table, must_have((void *)sqlite3_column_name(query, column)));
    return table;
}

/* CSV goes out in batches, since the values of all ranks may not fit into memory. */
static bool print_result(const struct invocation *invocation, struct profile *profile,
                         sqlite3_stmt *query)
{
    const char *format = option_text(invocation, "format");
    size_t batch = format && strcmp(format, "csv") == 0 ? CSV_BATCH_ROWS : SIZE_MAX;
    bool failed = false;
    for (int status = SQLITE_ROW, printed = 0; status == SQLITE_ROW && !failed && !ferror(stdout);
         printed++) {
        struct table *table = empty_table(query);
        while (table->row_count < batch && (status = sqlite3_step(query)) == SQLITE_ROW) {
            struct cell *row = table_add_row(table);
            for (int column = 0; column < (int)table->column_count; column++)
                row[column] = read_cell(table, query, column);
        }
        failed = (status != SQLITE_ROW && status != SQLITE_DONE) || profile_failed(profile);
        if (failed)
            report_failure(profile, sqlite3_db_handle(query));
        else if (printed)
            render_csv_rows(stdout, table);
        else
            command_print_table(invocation, "query", table);
        table_free(table);
    }
    return !failed;
}

static int query(const struct invocation *invocation)
{
    static const char list_tables[] =
        "WITH shown(name) AS (SELECT name FROM sqlite_master WHERE type = 'view'"
        " OR name IN ('about', 'jobs', 'problems')"
        " UNION SELECT name || '_by_rank' FROM sqlite_master WHERE type = 'view')"
        " SELECT shown.name AS \"table\", group_concat(info.name, ' ') AS columns"
        " FROM shown, pragma_table_info(shown.name) AS info GROUP BY 1";
    struct profile *profile = command_open_profile(invocation, invocation->arguments[0]);
    if (!profile)
        return STATUS_FAILED;
    const char *sql = invocation->argument_count > 1 ? invocation->arguments[1] : list_tables;
    sqlite3_stmt *statement = prepare(profile, profile_database(profile), sql);
    bool done = statement && print_result(invocation, profile, statement);
    sqlite3_finalize(statement);
    profile_close(profile);
    return done ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_query = {
    .name = "query",
    .summary = "run read-only SQL over a profile",
    .arguments = "PATH [SQL]",
    .min_arguments = 1,
    .max_arguments = 2,
    .description =
        "Runs one SQLite statement. Without one, it lists the tables and their columns.\n"
        "A table such as calls holds totals over all ranks, and calls_by_rank the "
        "values of each rank; they share the column id. Times are nanoseconds.",
    .options = (const struct command_option[]){OPTION_FORMAT, OPTION_LAUNCH, {0}},
    .example =
        "rankprof query result 'SELECT function, file, line, calls FROM calls'\n"
        "rankprof query result 'SELECT rank, sum(time) / 1e9 FROM calls_by_rank GROUP BY rank'",
    .run = query,
};
