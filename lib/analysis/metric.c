/* Turns an expression over a table's columns into SQL, and evaluates it for each row. */
#include "analysis/metric.h"

#include <ctype.h>
#include <sqlite3.h>
#include <string.h>

#include "analysis/text.h"
#include "profile/utility.h"

static int find_column(const struct table *table, const char *name)
{
    int column = table_find_column(table, name);
    for (size_t i = 0; column < 0 && i < table->column_count; i++)
        if (name_distance(name, table->columns[i].name) == 0)
            column = (int)i;
    return column;
}

int table_require_column(const struct table *table, const char *name)
{
    int column = find_column(table, name);
    if (column >= 0)
        return column;
    char *names;
    FILE *out = open_memstream(&names, &(size_t){0});
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(out, "%s%s", i ? ", " : "", table->columns[i].name);
    fclose(out);
    report_note("there is no column '%s' in this view; it has %s", name, names);
    free(names);
    return -1;
}

void table_show_column(struct table *table, size_t column)
{
    table->asked[column] = true;
    if (!table->columns[column].heading || !*table->columns[column].heading)
        table->columns[column].heading = table->columns[column].name;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* The column with the longest name that stands at `text`. Event names such as perf::TASK-CLOCK
 * are found without quotes this way. */
static int column_at(const struct table *table, const char *text, size_t *length)
{
    size_t quote = *text == '"';
    int found = -1;
    *length = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        size_t size = strlen(table->columns[i].name);
        if (size + 2 * quote <= *length ||
            strncasecmp(text + quote, table->columns[i].name, size) != 0)
            continue;
        char next = text[quote + size];
        if (quote ? next == '"' : !is_word_character(next) && next != '(') {
            found = (int)i;
            *length = size + 2 * quote;
        }
    }
    return found;
}

/* Columns become the parameters ?1, ?2...; whole numbers become real, so that 1/2 is a half. */
static char *translate(const struct table *table, const char *expression)
{
    char *sql;
    FILE *out = open_memstream(&sql, &(size_t){0});
    fputc('(', out);
    size_t length;
    for (const char *at = expression; *at; at += length) {
        int column = column_at(table, at, &length);
        if (column >= 0) {
            fprintf(out, "?%d ", column + 1);
            continue;
        }
        bool whole = false;
        length = 1;
        if (*at == '\'') {
            length += strcspn(at + 1, "'");
            length += at[length] != '\0';
        } else if (isdigit((unsigned char)*at) || *at == '.') {
            char *end;
            strtod(at, &end);
            length = end > at ? (size_t)(end - at) : 1;
            whole = strspn(at, "0123456789") == length;
        } else if (is_word_character(*at)) {
            while (is_word_character(at[length]))
                length++;
        }
        fprintf(out, "%.*s%s", (int)length, at, whole ? ".0" : "");
    }
    fputs("\n)", out);
    fclose(out);
    return sql;
}

/* Text shows a unit for the common forms: sums and differences of like columns, an amount per
 * count, and bytes per second. */
static enum unit unit_of(const struct table *table, const char *expression)
{
    enum unit unit = UNIT_NUMBER;
    char sign = '\0';
    for (const char *at = expression;; sign = *at++) {
        size_t length;
        at += strspn(at, " ");
        int column = column_at(table, at, &length);
        if (column < 0 || !unit_is_amount(table->columns[column].unit))
            return UNIT_NUMBER;
        enum unit operand = table->columns[column].unit;
        if (!sign)
            unit = operand;
        else if (sign == '/' && unit == UNIT_BYTES && operand == UNIT_SECONDS)
            unit = UNIT_RATE;
        else if (sign == '/' ? operand != UNIT_COUNT : !strchr("+-", sign) || operand != unit)
            return UNIT_NUMBER;
        at += length + strspn(at + length, " ");
        if (!*at)
            return unit == UNIT_COUNT ? UNIT_NUMBER : unit;
    }
}

static bool evaluate(struct table *table, sqlite3_stmt *statement, size_t column)
{
    size_t parameters = (size_t)sqlite3_bind_parameter_count(statement);
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        for (size_t i = 0; i < parameters && i < column; i++)
            if (cells[i].kind == CELL_TEXT)
                sqlite3_bind_text(statement, (int)i + 1, cells[i].text, -1, SQLITE_STATIC);
            else /* SQLite takes NAN as NULL. */
                sqlite3_bind_double(statement, (int)i + 1, cell_as_number(cells[i]));
        if (sqlite3_step(statement) != SQLITE_ROW)
            return false;
        int type = sqlite3_column_type(statement, 0);
        if (type == SQLITE_TEXT) {
            cells[column] = cell_text(table, (const char *)sqlite3_column_text(statement, 0));
            table->columns[column].unit = UNIT_TEXT;
        } else if (type != SQLITE_NULL) {
            cells[column] = cell_number(sqlite3_column_double(statement, 0));
        }
        sqlite3_reset(statement);
    }
    return true;
}

/* Returns NULL after reporting an error. */
static sqlite3_stmt *prepare(sqlite3 *database, const struct table *table, const char *name,
                             const char *expression)
{
    static const char no_column[] = "no such column: ";
    char *value = translate(table, expression);
    /* A WHERE clause refuses sum() and the like, which would see only one row here. */
    char *check = format_text("SELECT 1 WHERE typeof%s", value);
    char *sql = format_text("SELECT %s", value);
    sqlite3_stmt *statement = NULL;
    const char *rest = "";
    bool prepared = sqlite3_prepare_v2(database, check, -1, &statement, NULL) == SQLITE_OK;
    if (prepared) {
        sqlite3_finalize(statement);
        prepared = sqlite3_prepare_v2(database, sql, -1, &statement, &rest) == SQLITE_OK;
    }
    const char *message = prepared ? "it is not one expression" : sqlite3_errmsg(database);
    if (!prepared || *rest) {
        if (strncmp(message, "misuse of", 9) == 0)
            message = "it is computed from one row at a time, so it cannot use an aggregate";
        if (strncmp(message, no_column, strlen(no_column)) != 0 ||
            table_require_column(table, message + strlen(no_column)) >= 0)
            report_note("cannot compute the metric '%s': %s", name, message);
        sqlite3_finalize(statement);
        statement = NULL;
    }
    free(sql);
    free(check);
    free(value);
    return statement;
}

static int add_evaluated(struct table *table, const char *name, const char *expression)
{
    sqlite3 *database;
    sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    /* A mistyped name in double quotes must not pass for a string. */
    sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_stmt *statement = prepare(database, table, name, expression);
    int column = -1;
    if (statement)
        column =
            (int)table_add_column(table, (struct column){name, unit_of(table, expression), name});
    if (statement && !evaluate(table, statement, (size_t)column)) {
        report_note("cannot compute the metric '%s': %s", name, sqlite3_errmsg(database));
        column = -1;
    }
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return column;
}

static char *trimmed(const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return format_text("%.*s", (int)length, text);
}

int metric_add(struct table *table, const char *definition)
{
    size_t length = strcspn(definition, "=<>!('");
    bool named = length > 0 && definition[length] == '=' && definition[length + 1] != '=';
    char *name = trimmed(definition, named ? length : strlen(definition));
    size_t name_length;
    int column = column_at(table, name, &name_length);
    if (column < 0 || name[name_length] != '\0') {
        column = add_evaluated(table, name, named ? definition + length + 1 : definition);
    } else if (named) {
        report_note("the metric '%s' needs another name: this view has such a column", name);
        column = -1;
    }
    if (column >= 0)
        table_show_column(table, (size_t)column);
    free(name);
    return column;
}
