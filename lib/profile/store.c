/* Inserts rows into a new SQLite file, and publishes it by one rename. */
#include "profile/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PARAMETER_LIMIT = 999 /* of SQLite before 3.32 */
};

static const int ending_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGXCPU, SIGXFSZ};
static struct sigaction earlier_actions[COUNT_OF(ending_signals)];
static const char *volatile unfinished_file;

static void remove_and_end(int signal_number)
{
    unlink(unfinished_file);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void remove_when_interrupted(const char *path)
{
    unfinished_file = path;
    struct sigaction action = {.sa_handler = remove_and_end};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        sigaction(ending_signals[i], NULL, &earlier_actions[i]);
        if (earlier_actions[i].sa_handler == SIG_DFL)
            sigaction(ending_signals[i], &action, NULL);
    }
}

static void fail(struct store *store, const char *cause)
{
    if (!store->failed)
        report_note("cannot write %s: %s", store->output ? store->output : "a temporary file",
                    cause);
    store->failed = true;
}

static void check(struct store *store, int status)
{
    if (status == SQLITE_OK || status == SQLITE_DONE)
        return;
    int system_error = status == SQLITE_IOERR ? sqlite3_system_errno(store->database) : 0;
    fail(store, system_error ? strerror(system_error) : sqlite3_errmsg(store->database));
}

static void create_temporary(struct store *store)
{
    char *output = database_path(store->output);
    char *name = format_text("%s.XXXXXX", output);
    free(output);
    int descriptor = mkstemp(name);
    if (descriptor < 0) {
        fail(store, strerror(errno));
        free(name);
        return;
    }
    remove_when_interrupted(store->temporary = name);
    mode_t mask = umask(0);
    umask(mask);
    /* A file that is replaced keeps its mode, which the user may have narrowed. */
    struct stat replaced;
    fchmod(descriptor, stat(store->output, &replaced) == 0
                           ? (replaced.st_mode & 0777) | S_IRUSR | S_IWUSR
                           : 0666 & ~mask);
    store->descriptor = descriptor;
    struct stat made;
    if (fstat(descriptor, &made) == 0)
        store->created = made.st_mtim;
}

bool store_open(struct store *store, const char *output, size_t process_count)
{
    *store = (struct store){.output = output};
    if (output) {
        /* No signal may fall between the file's creation and the handlers that remove it. */
        sigset_t every;
        sigset_t earlier;
        sigfillset(&every);
        pthread_sigmask(SIG_BLOCK, &every, &earlier);
        create_temporary(store);
        pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    }
    if (store->failed)
        return false;
    check(store, sqlite3_open_v2(output ? store->temporary : "", &store->database,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, WITHOUT_LOCKS));
    char *schema = schema_statements();
    char *start = format_text("PRAGMA page_size = %d; PRAGMA journal_mode = OFF;"
                              "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; BEGIN; %s",
                              process_count > BLOCK_PROCESSES ? 32768 : 2048, schema);
    if (!store->failed)
        check(store, sqlite3_exec(store->database, start, NULL, NULL, NULL));
    free(start);
    sqlite3_free(schema);
    return !store->failed;
}

static void prepare_insert(struct store *store, const char *table, size_t width, size_t rows)
{
    sqlite3_finalize(store->insert);
    free(store->insert_table);
    store->insert_table = copy_text(table);
    store->insert_rows = rows;
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "INSERT INTO %s VALUES(?", table);
    for (size_t i = 1; i < width * rows; i++)
        sqlite3_str_appendall(text, i % width ? ",?" : "),(?");
    sqlite3_str_appendall(text, ")");
    char *sql = must_have(sqlite3_str_finish(text));
    check(store, sqlite3_prepare_v2(store->database, sql, -1, &store->insert, NULL));
    sqlite3_free(sql);
}

/* Makes store->insert take this many rows at once. Returns false after a failure. */
static bool begin_rows(struct store *store, const char *table, size_t width, size_t rows)
{
    if (!store->failed &&
        (!store->insert || store->insert_rows != rows || strcmp(store->insert_table, table) != 0))
        prepare_insert(store, table, width, rows);
    return !store->failed;
}

static void bind_numbers(struct store *store, size_t first, const uint64_t *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (cells[i] == FORMAT_UNKNOWN)
            sqlite3_bind_null(store->insert, (int)(first + i) + 1);
        else
            sqlite3_bind_int64(store->insert, (int)(first + i) + 1, (int64_t)cells[i]);
    }
}

static bool begin_row(struct store *store, const char *table, const uint64_t *cells, size_t count,
                      size_t width)
{
    if (!begin_rows(store, table, width, 1))
        return false;
    bind_numbers(store, 0, cells, count);
    return true;
}

static void end_row(struct store *store, int bind_status)
{
    check(store, bind_status);
    check(store, sqlite3_step(store->insert));
    sqlite3_reset(store->insert);
}

void store_numbers(struct store *store, const char *table, const uint64_t *cells, size_t count)
{
    if (begin_row(store, table, cells, count, count))
        end_row(store, SQLITE_OK);
}

/* The ids stay unbound, so that SQLite appends each row without a search. */
void store_numbered_rows(struct store *store, const char *table, const uint64_t *cells,
                         size_t count, size_t width)
{
    size_t batch = PARAMETER_LIMIT / (width + 1);
    while (count > 0) {
        batch = count < batch ? count : batch;
        if (!begin_rows(store, table, width + 1, batch))
            return;
        for (size_t row = 0; row < batch; row++, count--, cells += width)
            bind_numbers(store, row * (width + 1) + 1, cells, width);
        end_row(store, SQLITE_OK);
    }
}

void store_text(struct store *store, const char *table, const uint64_t *cells, size_t count,
                const char *text)
{
    if (begin_row(store, table, cells, count, count + 1))
        end_row(store, sqlite3_bind_text(store->insert, (int)count + 1, text, -1, SQLITE_STATIC));
}

void store_blob(struct store *store, const char *table, const uint64_t *cells, size_t count,
                const void *blob, size_t length)
{
    if (begin_row(store, table, cells, count, count + 1))
        end_row(store,
                sqlite3_bind_blob64(store->insert, (int)count + 1, blob, length, SQLITE_STATIC));
}

void store_packed(struct store *store, const char *table, const uint64_t *cells, size_t count)
{
    store->blob.count = 0;
    packer_flush(&store->packer, &store->blob);
    store_blob(store, table, cells, count, store->blob.items, store->blob.count);
}

void store_about(struct store *store, const char *name, const char *value)
{
    if (begin_row(store, "about", NULL, 0, 2)) {
        sqlite3_bind_text(store->insert, 1, name, -1, SQLITE_STATIC);
        end_row(store, sqlite3_bind_text(store->insert, 2, value, -1, SQLITE_STATIC));
    }
}

void store_start_writeback(struct store *store)
{
    if (store->temporary)
        sync_file_range(store->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

sqlite3 *store_commit(struct store *store)
{
    if (!store->failed)
        check(store, sqlite3_exec(store->database, "COMMIT", NULL, NULL, NULL));
    /* NFS tells of a full disk only on a flush, which must come before an earlier file is gone. */
    if (!store->failed && store->output &&
        (fdatasync(store->descriptor) != 0 || rename(store->temporary, store->output) != 0))
        fail(store, strerror(errno));
    store->committed = !store->failed;
    return store->committed ? store->database : NULL;
}

void store_close(struct store *store)
{
    sqlite3_finalize(store->insert);
    if (!store->committed)
        sqlite3_close(store->database);
    if (store->temporary) {
        close(store->descriptor);
        if (!store->committed)
            unlink(store->temporary);
        for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
            sigaction(ending_signals[i], &earlier_actions[i], NULL);
    }
    free(store->temporary);
    free(store->insert_table);
    free(store->blob.items);
    packer_free(&store->packer);
}
