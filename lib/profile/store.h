/* A merged file while it is written. It has a temporary name until it is whole.
 *
 * The first failure is reported and remembered; after it, writing does nothing. */
#ifndef RANKPROF_PROFILE_STORE_H
#define RANKPROF_PROFILE_STORE_H

#include <time.h>

#include "profile/packing.h"
#include "profile/schema.h"

struct store {
    sqlite3 *database;
    const char *output;
    char *temporary;
    int descriptor;          /* of the temporary file */
    struct timespec created; /* by the file system's clock */
    bool failed;
    bool committed;
    sqlite3_stmt *insert; /* into `insert_table` */
    char *insert_table;
    size_t insert_rows;
    struct packer packer;
    struct bytes blob;
};

/* With no output, the file is a private one that vanishes when its connection is closed. */
bool store_open(struct store *store, const char *output, size_t process_count);

/* The cells of a row are numbers, with FORMAT_UNKNOWN for NULL. The two others add a last column.
 */
void store_numbers(struct store *store, const char *table, const uint64_t *cells, size_t count);
void store_text(struct store *store, const char *table, const uint64_t *cells, size_t count,
                const char *text);
void store_blob(struct store *store, const char *table, const uint64_t *cells, size_t count,
                const void *blob, size_t length);
/* Adds what store->packer holds as the last column. */
void store_packed(struct store *store, const char *table, const uint64_t *cells, size_t count);

/* Fills an empty table whose first column numbers the rows from 1; the cells are the others. */
void store_numbered_rows(struct store *store, const char *table, const uint64_t *cells,
                         size_t count, size_t width);
void store_about(struct store *store, const char *name, const char *value);

/* Gives the file its name and hands over the connection; NULL after a failure. */
sqlite3 *store_commit(struct store *store);

/* Lets the disk work on what was stored so far, so that the commit need not wait for it. */
void store_start_writeback(struct store *store);

/* Also removes a file that was not committed. */
void store_close(struct store *store);

#endif
