/* Shows the compressed per-process values to SQL, as one virtual table NAME_by_rank for each table.
 */
#include <string.h>

#include "profile/columns.h"

/* The columns before those of the table. An equality on any of them narrows the scan. */
enum {
    COLUMN_ID,
    COLUMN_JOB,
    COLUMN_RANK,
    LEADING_COLUMNS,
};

struct by_rank_table {
    sqlite3_vtab base;
    struct profile *profile;
    enum table_id table;
};

struct by_rank_cursor {
    sqlite3_vtab_cursor base;
    const struct by_rank_table *table;
    bool *chosen;
    bool *wanted;
    uint64_t columns;
    struct stored_block *blocks;
    size_t block_count;
    size_t next_block;
    struct scanned_block scanned;
    size_t slot;
    size_t index; /* into the scanned rows */
    size_t count;
};

static int connect_table(sqlite3 *database, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **error)
{
    (void)count, (void)arguments, (void)error;
    const struct by_rank_table *pattern = context;
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, "CREATE TABLE x(id INTEGER, job INTEGER, rank INTEGER");
    for (size_t column = 0; column < layout_of(pattern->table)->width; column++)
        sqlite3_str_appendf(
            text, ", \"%w\" %s", sql_column_name(pattern->table, column),
            layout_of(pattern->table)->columns[column].type == TYPE_TEXT ? "TEXT" : "INTEGER");
    sqlite3_str_appendall(text, ")");
    char *sql = must_have(sqlite3_str_finish(text));
    int status = sqlite3_declare_vtab(database, sql);
    sqlite3_free(sql);
    if (status == SQLITE_OK)
        *result = memcpy(allocate(1, sizeof *pattern), pattern, sizeof *pattern);
    return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

/* The plan's number has a bit for each leading column that is fixed, and its text the columns that
 * are used. Even one process costs a whole block, so the costs favour a single pass in joins. */
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    static const double shares[LEADING_COLUMNS] = {0.05, 0.9, 0.1};
    const struct by_rank_table *table = (const struct by_rank_table *)base;
    plan->estimatedCost = 1e4 * (double)table->profile->slot_count;
    int argument = 0;
    for (int column = 0; column < LEADING_COLUMNS; column++) {
        for (int i = 0; i < plan->nConstraint && !(plan->idxNum >> column & 1); i++) {
            const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
            if (constraint->usable && constraint->iColumn == column &&
                constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
                plan->idxNum |= 1 << column;
                plan->aConstraintUsage[i].argvIndex = ++argument;
                plan->estimatedCost *= shares[column];
            }
        }
    }
    plan->estimatedRows = (sqlite3_int64)(plan->estimatedCost / 100) + 1;
    plan->idxStr =
        sqlite3_mprintf("%llu", (unsigned long long)((int64_t)plan->colUsed >> LEADING_COLUMNS));
    plan->needToFreeIdxStr = true;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result)
{
    struct by_rank_cursor *cursor = allocate(1, sizeof *cursor);
    const struct by_rank_table *table = cursor->table = (const struct by_rank_table *)base;
    cursor->chosen = allocate(table->profile->process_count, sizeof(bool));
    cursor->wanted = allocate(profile_rows(table->profile, table->table)->count, sizeof(bool));
    cursor->blocks = table_blocks(table->profile, table->table, &cursor->block_count);
    *result = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    struct by_rank_cursor *cursor = (struct by_rank_cursor *)base;
    scanned_block_free(&cursor->scanned);
    free(cursor->chosen);
    free(cursor->wanted);
    free(cursor);
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct by_rank_cursor *cursor = (struct by_rank_cursor *)base;
    struct profile *profile = cursor->table->profile;
    for (cursor->index++;
         cursor->index >= cursor->count && cursor->next_block < cursor->block_count;) {
        struct stored_block *block = &cursor->blocks[cursor->next_block++];
        if (!block_is_chosen(profile, block, cursor->chosen))
            continue;
        scan_block(&cursor->scanned, profile, cursor->table->table, block, cursor->chosen,
                   cursor->columns, cursor->wanted);
        cursor->index = cursor->slot = 0;
        cursor->count = cursor->scanned.ends[block->slot_count - 1];
    }
    while (cursor->index < cursor->count && cursor->index >= cursor->scanned.ends[cursor->slot])
        cursor->slot++;
    return profile->failed ? SQLITE_CORRUPT_VTAB : SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int fixed, const char *columns, int count,
                      sqlite3_value **arguments)
{
    (void)count;
    struct by_rank_cursor *cursor = (struct by_rank_cursor *)base;
    struct profile *profile = cursor->table->profile;
    int64_t values[LEADING_COLUMNS];
    for (int column = 0; column < LEADING_COLUMNS; column++)
        values[column] = fixed >> column & 1 ? (int64_t)sqlite3_value_double(*arguments++) : -1;
    for (size_t i = 0; i < profile->process_count; i++)
        cursor->chosen[i] =
            (values[COLUMN_JOB] < 0 || values[COLUMN_JOB] == profile->processes[i].job) &&
            (values[COLUMN_RANK] < 0 || values[COLUMN_RANK] == profile->processes[i].rank);
    size_t row_count = profile_rows(profile, cursor->table->table)->count;
    memset(cursor->wanted, values[COLUMN_ID] < 0, row_count);
    if (values[COLUMN_ID] > 0 && (uint64_t)values[COLUMN_ID] <= row_count)
        cursor->wanted[values[COLUMN_ID] - 1] = true;
    cursor->columns = strtoull(columns, NULL, 10);
    cursor->next_block = cursor->index = cursor->count = 0;
    return next_row(base);
}

static int at_end(sqlite3_vtab_cursor *base)
{
    const struct by_rank_cursor *cursor = (const struct by_rank_cursor *)base;
    return cursor->index >= cursor->count;
}

static size_t current_slot(const struct by_rank_cursor *cursor)
{
    return cursor->blocks[cursor->next_block - 1].first_slot + cursor->slot;
}

static int column_value(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct by_rank_cursor *cursor = (const struct by_rank_cursor *)base;
    struct profile *profile = cursor->table->profile;
    if (column < LEADING_COLUMNS) {
        const struct process *process =
            &profile->processes[profile->process_of_slot[current_slot(cursor)]];
        const uint32_t values[] = {cursor->scanned.numbers.items[cursor->index], process->job,
                                   process->rank};
        sqlite3_result_int64(result, values[column]);
        return SQLITE_OK;
    }
    const struct layout *layout = layout_of(cursor->table->table);
    enum column_type type = layout->columns[column - LEADING_COLUMNS].type;
    uint64_t cell =
        cursor->scanned.cells.items[cursor->index * layout->width + column - LEADING_COLUMNS];
    if (type == TYPE_TEXT)
        sqlite3_result_text(result, profile_text(profile, cell), -1, SQLITE_STATIC);
    else if (cell != (type > TYPE_TEXT ? 0 : FORMAT_UNKNOWN))
        sqlite3_result_int64(result, (int64_t)cell);
    return SQLITE_OK;
}

/* SQLite unites the results of an OR by this, so it must not depend on the plan. */
static int row_identity(sqlite3_vtab_cursor *base, sqlite3_int64 *identity)
{
    const struct by_rank_cursor *cursor = (const struct by_rank_cursor *)base;
    const uint32_t *numbers = cursor->scanned.numbers.items;
    size_t first = cursor->slot ? cursor->scanned.ends[cursor->slot - 1] : 0;
    size_t repeat = 0;
    while (cursor->index - repeat > first &&
           numbers[cursor->index - repeat - 1] == numbers[cursor->index])
        repeat++;
    uint64_t row_count = profile_rows(cursor->table->profile, cursor->table->table)->count;
    *identity = (int64_t)((repeat * row_count + numbers[cursor->index] - 1) *
                              cursor->table->profile->slot_count +
                          current_slot(cursor));
    return SQLITE_OK;
}

void add_by_rank_tables(struct profile *profile)
{
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = choose_plan,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start_scan,
        .xNext = next_row,
        .xEof = at_end,
        .xColumn = column_value,
        .xRowid = row_identity,
    };
    for (const enum table_id *table = united_tables(); *table; table++) {
        if (*table == TABLE_frames)
            continue;
        struct by_rank_table *pattern = allocate(1, sizeof *pattern);
        *pattern = (struct by_rank_table){.profile = profile, .table = *table};
        char *name = format_text("%s_by_rank", format_tables[*table].name);
        sqlite3_create_module_v2(profile->database, name, &module, pattern, free);
        free(name);
    }
}
