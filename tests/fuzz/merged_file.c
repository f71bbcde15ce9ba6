/* Fuzzes the reader of merged files, and the views behind it.
 *
 * Random bytes would get no further than SQLite and zstd. So the input is a list of edits to the
 * sound file "seed.db": to a cell, a row, the bytes inside a compressed blob, or the file itself.
 */
#include <sqlite3.h>
#include <string.h>

#include "fuzz.h"
#include "profile/packing.h"

enum edit_kind {
    EDIT_NUMBER,
    EDIT_NULL,
    EDIT_TEXT,
    EDIT_ROW_AWAY,
    EDIT_IN_BLOB,
    EDIT_FILE_BYTE,
    EDIT_KINDS
};

struct edit {
    uint8_t kind;
    uint8_t shift; /* of the value, so that small and huge numbers are both common */
    uint16_t column;
    uint16_t row;
    uint16_t offset;
    int8_t value;
    char text[3];
};

struct seed_column {
    char *table;
    char *name;
    int rows;
};

static unsigned char *seed;
static sqlite3_int64 seed_size;
static ARRAY(struct seed_column) columns;
static ARRAY(size_t) blob_columns;

/* Takes the text of sqlite3_mprintf. */
static sqlite3_stmt *prepare(sqlite3 *database, char *sql)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    return statement;
}

static void add_column(sqlite3 *database, const char *table, const char *name)
{
    sqlite3_stmt *count = prepare(
        database,
        sqlite3_mprintf("SELECT count(rowid), max(typeof(\"%w\") = 'blob') FROM %w", name, table));
    if (sqlite3_step(count) == SQLITE_ROW && sqlite3_column_int(count, 0)) {
        if (sqlite3_column_int(count, 1))
            *ARRAY_APPEND(&blob_columns) = columns.count;
        *ARRAY_APPEND(&columns) = (struct seed_column){.table = copy_text(table),
                                                       .name = copy_text(name),
                                                       .rows = sqlite3_column_int(count, 0)};
    }
    sqlite3_finalize(count);
}

static void load_seed(void)
{
    sqlite3 *database;
    sqlite3_open_v2("seed.db", &database, SQLITE_OPEN_READONLY, NULL);
    seed = sqlite3_serialize(database, "main", &seed_size, 0);
    sqlite3_stmt *list =
        prepare(database, sqlite3_mprintf("SELECT t.name, c.name FROM sqlite_master AS t, "
                                          "pragma_table_info(t.name) AS c WHERE t.type = 'table'"));
    while (sqlite3_step(list) == SQLITE_ROW)
        add_column(database, (const char *)sqlite3_column_text(list, 0),
                   (const char *)sqlite3_column_text(list, 1));
    sqlite3_finalize(list);
    sqlite3_close(database);
    if (!seed || !blob_columns.count)
        abort();
}

static void bind_edited_blob(sqlite3_stmt *update, sqlite3_stmt *select, const struct edit *edit)
{
    struct unpacker unpacker = {0};
    struct packer packer = {0};
    struct bytes blob = {0};
    sqlite3_step(select);
    const void *stored = sqlite3_column_blob(select, 0);
    if (unpacker_load(&unpacker, stored, (size_t)sqlite3_column_bytes(select, 0)) &&
        unpacker.plain.count) {
        unpacker.plain.items[edit->offset % unpacker.plain.count] = (unsigned char)edit->value;
        bytes_append(&packer.plain, unpacker.plain.items, unpacker.plain.count);
        packer_flush(&packer, &blob);
        sqlite3_bind_blob(update, 1, blob.items, (int)blob.count, free);
    }
    sqlite3_finalize(select);
    packer_free(&packer);
    unpacker_free(&unpacker);
}

static void edit_database(sqlite3 *database, const struct edit *edit, enum edit_kind kind)
{
    const struct seed_column *column =
        &columns.items[kind == EDIT_IN_BLOB ? blob_columns.items[edit->column % blob_columns.count]
                                            : edit->column % columns.count];
    char *where = sqlite3_mprintf("WHERE rowid = (SELECT rowid FROM %w LIMIT 1 OFFSET %d)",
                                  column->table, edit->row % column->rows);
    sqlite3_stmt *change = prepare(
        database, kind == EDIT_ROW_AWAY ? sqlite3_mprintf("DELETE FROM %w %s", column->table, where)
                                        : sqlite3_mprintf("UPDATE %w SET \"%w\" = ? %s",
                                                          column->table, column->name, where));
    if (kind == EDIT_NUMBER)
        sqlite3_bind_int64(
            change, 1, (int64_t)((uint64_t)edit->value << (edit->shift < 64 ? edit->shift : 0)));
    else if (kind == EDIT_TEXT)
        sqlite3_bind_text(change, 1, edit->text, sizeof edit->text, SQLITE_STATIC);
    else if (kind == EDIT_IN_BLOB)
        bind_edited_blob(change,
                         prepare(database, sqlite3_mprintf("SELECT \"%w\" FROM %w %s", column->name,
                                                           column->table, where)),
                         edit);
    sqlite3_step(change);
    sqlite3_finalize(change);
    sqlite3_free(where);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!seed)
        load_seed();
    size_t count = size / sizeof(struct edit);
    struct edit *edits = memcpy(allocate(count, sizeof *edits), data, count * sizeof *edits);
    sqlite3 *database;
    sqlite3_open(":memory:", &database);
    sqlite3_deserialize(database, "main", memcpy(sqlite3_malloc64(seed_size), seed, seed_size),
                        seed_size, seed_size,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    for (size_t i = 0; i < count; i++)
        if (edits[i].kind % EDIT_KINDS != EDIT_FILE_BYTE)
            edit_database(database, &edits[i], edits[i].kind % EDIT_KINDS);

    sqlite3_int64 length;
    unsigned char *file = sqlite3_serialize(database, "main", &length, SQLITE_SERIALIZE_NOCOPY);
    for (size_t i = 0; i < count; i++)
        if (edits[i].kind % EDIT_KINDS == EDIT_FILE_BYTE)
            file[((int64_t)edits[i].row << 16 | edits[i].offset) % length] =
                (unsigned char)edits[i].value;
    fuzz_save("edited.db", file, (size_t)length);
    sqlite3_close(database);
    free(edits);
    fuzz_profile("edited.db", NULL, data, size);
    return 0;
}
