/* Opens a merged file, and reads its description and texts. The file is not trusted. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/rank_file.h"
#include "profile/reader.h"

/* The start of SQLite's file header. Numbers are big-endian. */
struct database_header {
    char magic[16];
    unsigned char unused[44];
    uint32_t user_version;
    uint32_t vacuum_mode;
    uint32_t application_id;
};

static const char foreign[] = "it is not a rankprof profile" IMPORT_HINT;

bool reader_damaged(struct profile *profile)
{
    if (!atomic_exchange(&profile->failed, true) && !profile->quiet)
        report_note("cannot read %s: it is damaged or truncated; merge or import it again",
                    profile->name);
    return false;
}

sqlite3_stmt *reader_query(struct profile *profile, const char *sql)
{
    sqlite3_stmt *query = NULL;
    if (!profile->failed &&
        sqlite3_prepare_v2(profile->database, sql, -1, &query, NULL) != SQLITE_OK)
        reader_damaged(profile);
    return query;
}

bool reader_step(struct profile *profile, sqlite3_stmt *query)
{
    int status = profile->failed ? SQLITE_DONE : sqlite3_step(query);
    return status == SQLITE_ROW || (status != SQLITE_DONE && reader_damaged(profile));
}

uint64_t column_cell(sqlite3_stmt *query, int column)
{
    sqlite3_value *value = sqlite3_column_value(query, column);
    return sqlite3_value_type(value) == SQLITE_INTEGER ? (uint64_t)sqlite3_value_int64(value)
                                                       : FORMAT_UNKNOWN;
}

const char *column_text(sqlite3_stmt *query, int column)
{
    return (const char *)sqlite3_column_text(query, column);
}

uint64_t *reader_matrix(struct profile *profile, const char *sql, uint64_t id, size_t width,
                        size_t *rows)
{
    sqlite3_stmt *query = reader_query(profile, sql);
    uint64_t *cells = NULL;
    sqlite3_bind_int64(query, 1, (int64_t)id);
    if (reader_step(profile, query)) {
        const void *blob = sqlite3_column_blob(query, 0);
        if (!unpacker_load(&profile->unpacker, blob, (size_t)sqlite3_column_bytes(query, 0)) ||
            !(cells = unpack_matrix(&profile->unpacker, width, rows)))
            reader_damaged(profile);
    }
    sqlite3_finalize(query);
    return cells;
}

static void load_description(struct profile *profile)
{
    char *source = NULL;
    char *started_at = NULL;
    const struct {
        const char *name;
        char **value;
    } entries[] = {
        {"launch", &profile->launch},
        {"file_names", &profile->file_names},
        {"file_contents", &profile->file_contents},
        {"source", &source},
        {"started_at", &started_at},
    };
    sqlite3_stmt *query =
        reader_query(profile, "SELECT name, value FROM about WHERE name NOT NULL");
    while (reader_step(profile, query))
        for (size_t i = 0; i < COUNT_OF(entries); i++)
            if (!*entries[i].value && strcmp(entries[i].name, column_text(query, 0)) == 0)
                *entries[i].value = copy_text(column_text(query, 1));
    sqlite3_finalize(query);
    profile->has_source = source && strcmp(source, "yes") == 0;
    profile->started_at = started_at ? strtoull(started_at, NULL, 10) : 0;
    free(source);
    free(started_at);
    if (!profile->launch)
        reader_damaged(profile);
}

static void load_texts(struct profile *profile)
{
    sqlite3_stmt *query = reader_query(profile, "SELECT id, text FROM texts");
    while (reader_step(profile, query))
        if (column_cell(query, 0) != profile->texts.texts.count + 1 ||
            text_pool_add(&profile->texts, column_text(query, 1)) != column_cell(query, 0))
            reader_damaged(profile);
    sqlite3_finalize(query);
}

static struct profile *describe(sqlite3 *database, const char *name, bool quiet)
{
    struct profile *profile = allocate(1, sizeof *profile);
    profile->database = database;
    profile->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    profile->name = copy_text(name);
    profile->quiet = quiet;
    /* A view or a virtual table under a table's name could compute without end. */
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_drop_modules(database, (const char *[]){"json_each", "json_tree", NULL});
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    /* One long transaction spares each lookup several system calls. */
    sqlite3_exec(database, "PRAGMA query_only = ON; PRAGMA trusted_schema = OFF; BEGIN", NULL, NULL,
                 NULL);
    load_description(profile);
    return profile;
}

struct profile *profile_adopt(sqlite3 *database, const char *name, bool quiet)
{
    struct profile *profile = describe(database, name, quiet);
    load_texts(profile);
    if (load_processes(profile))
        return profile;
    profile_close(profile);
    return NULL;
}

static const char *check_header(const char *path, struct database_header *header)
{
    *header = (struct database_header){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t length = descriptor < 0 ? -1 : pread(descriptor, header, sizeof *header, 0);
    const char *problem = length < 0 ? strerror(errno) : NULL;
    if (descriptor >= 0)
        close(descriptor);
    if (length <= 0)
        return problem ? problem : "it is empty";
    if (memcmp(header->magic, RANK_FILE_MAGIC, strlen(RANK_FILE_MAGIC)) == 0)
        return "it is the file of one rank; give the directory that holds it";
    if (memcmp(header->magic, "SQLite format 3", sizeof header->magic) != 0)
        return foreign;
    if ((size_t)length < sizeof *header)
        return "it is truncated";
    if (be32toh(header->application_id) != APPLICATION_ID)
        return foreign;
    return be32toh(header->user_version) > SCHEMA_VERSION
               ? "it was written by a newer version of rankprof"
               : NULL;
}

bool is_merged_file(const char *path)
{
    struct database_header header;
    check_header(path, &header);
    return be32toh(header.application_id) == APPLICATION_ID;
}

static sqlite3 *connect_to(const char *path, bool quiet)
{
    struct database_header header;
    const char *problem = check_header(path, &header);
    sqlite3 *database = NULL;
    char *plain_path = database_path(path);
    if (!problem &&
        sqlite3_open_v2(plain_path, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                        WITHOUT_LOCKS) != SQLITE_OK)
        problem = sqlite3_errmsg(database);
    free(plain_path);
    if (!problem)
        return database;
    if (!quiet)
        report_note("cannot read %s: %s", path, problem);
    sqlite3_close(database);
    return NULL;
}

struct profile *profile_load(const char *path, bool quiet)
{
    sqlite3 *database = connect_to(path, quiet);
    return database ? profile_adopt(database, path, quiet) : NULL;
}

char *merged_file_launch(const char *path, uint64_t *started_at)
{
    sqlite3 *database = connect_to(path, true);
    if (!database)
        return NULL;
    struct profile *profile = describe(database, path, true);
    char *launch = copy_text(profile->launch);
    *started_at = profile->started_at;
    profile_close(profile);
    return launch;
}

static void free_table(struct loaded_table *table)
{
    free((void *)table->rows.cells);
    free((void *)table->rows.holders);
    free((void *)table->rows.jobs);
    for (size_t column = 0; column < COLUMN_LIMIT; column++)
        free(table->spreads[column]);
    for (size_t i = 0; i < table->blocks.count; i++)
        free(table->blocks.items[i].runs);
    free(table->blocks.items);
}

void profile_close(struct profile *profile)
{
    if (!profile)
        return;
    sqlite3_finalize(profile->chunk_query);
    sqlite3_close_v2(profile->database);
    for (size_t table = 0; table < TABLE_LIMIT; table++)
        free_table(&profile->tables[table]);
    for (size_t i = 0; i < profile->source_lines.count; i++)
        free((void *)profile->source_lines.items[i].text);
    free(profile->source_lines.items);
    free(profile->nodes);
    free(profile->jobs.items);
    free(profile->processes);
    free(profile->process_rows);
    free(profile->process_of_slot);
    text_pool_free(&profile->problems);
    text_pool_free(&profile->texts);
    unpacker_free(&profile->unpacker);
    free(profile->launch);
    free(profile->file_names);
    free(profile->file_contents);
    free(profile->name);
    free(profile);
}

bool profile_failed(const struct profile *profile)
{
    return profile->failed;
}

const char *profile_launch(const struct profile *profile)
{
    return profile->launch;
}

const char *profile_text(struct profile *profile, uint64_t cell)
{
    return text_pool_get(&profile->texts, cell);
}

uint64_t profile_find_text(struct profile *profile, const char *text)
{
    return text_pool_find(&profile->texts, text);
}

sqlite3 *profile_database(struct profile *profile)
{
    if (!profile->open_to_sql) {
        sqlite3_db_config(profile->database, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
        add_by_rank_tables(profile);
    }
    profile->open_to_sql = true;
    return profile->database;
}
