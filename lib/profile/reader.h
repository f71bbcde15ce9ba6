/* The inside of an open profile, shared by the files that read it. */
#ifndef RANKPROF_PROFILE_READER_H
#define RANKPROF_PROFILE_READER_H

#include <pthread.h>
#include <stdatomic.h>

#include "profile/block.h"
#include "profile/schema.h"

#define IMPORT_HINT "; 'rankprof import' reads those of TAU and mpiP"

struct stored_block {
    size_t first_slot;
    size_t slot_count;
    size_t width;
    uint64_t first_chunk;
    atomic_bool has_runs;
    struct block_run *runs;
    size_t run_count;
};

struct loaded_table {
    atomic_bool has_rows;
    struct rows rows;
    atomic_bool has_spreads[COLUMN_LIMIT];
    struct spread *spreads[COLUMN_LIMIT]; /* for each row, over its whole job */
    atomic_bool has_blocks;
    ARRAY(struct stored_block) blocks; /* by first slot */
};

struct profile {
    sqlite3 *database;
    pthread_mutex_t lock; /* recursive; guards the database and all loading */
    char *name;
    bool quiet; /* damage is not reported */
    atomic_bool failed;

    char *launch;
    char *file_names; /* see fingerprint.h; both may be NULL */
    char *file_contents;
    bool has_source;
    uint64_t started_at;

    ARRAY(struct job) jobs;
    struct process *processes;
    size_t process_count;
    struct process_row *process_rows; /* by slot */
    uint32_t *process_of_slot;
    size_t slot_count;
    struct text_pool problems;

    struct text_pool texts;
    atomic_bool has_nodes;
    struct node *nodes; /* from node 0 */
    size_t node_count;
    atomic_bool has_source_lines;
    ARRAY(struct source_line) source_lines;
    struct loaded_table tables[TABLE_LIMIT];

    sqlite3_stmt *chunk_query;
    struct unpacker unpacker;
    bool open_to_sql;
};

/* Both return NULL after an error, which a quiet profile does not report. */
struct profile *profile_load(const char *path, bool quiet);
/* Takes over the connection. */
struct profile *profile_adopt(sqlite3 *database, const char *name, bool quiet);

/* The id of the file's launch, to be freed, and when it started; NULL if it cannot be read. */
char *merged_file_launch(const char *path, uint64_t *started_at);

/* Whether the file starts as a merged one does, whole or not. */
bool is_merged_file(const char *path);

/* Marks the profile as failed, tells the user the first time, and returns false. */
bool reader_damaged(struct profile *profile);

/* Returns true, with the lock, to the one thread that is to load what the flag stands for. */
static inline bool reader_begin_load(struct profile *profile, const atomic_bool *loaded)
{
    if (atomic_load_explicit(loaded, memory_order_acquire))
        return false;
    pthread_mutex_lock(&profile->lock);
    if (!*loaded)
        return true;
    pthread_mutex_unlock(&profile->lock);
    return false;
}

static inline void reader_end_load(struct profile *profile, atomic_bool *loaded)
{
    *loaded = true;
    pthread_mutex_unlock(&profile->lock);
}

/* A failed query is NULL, which reader_step and sqlite3_finalize accept. */
sqlite3_stmt *reader_query(struct profile *profile, const char *sql);
bool reader_step(struct profile *profile, sqlite3_stmt *query);
uint64_t column_cell(sqlite3_stmt *query, int column); /* unknown for NULL */
const char *column_text(sqlite3_stmt *query, int column);

/* The matrix in the first column of the query's row for `id`, to be freed; NULL if there is no such
 * row, or after an error. */
uint64_t *reader_matrix(struct profile *profile, const char *sql, uint64_t id, size_t width,
                        size_t *rows);
#define ARRAY_QUERY "SELECT data FROM arrays WHERE id = ?"

/* All rows of stored_NAME without their ids, to be freed. */
uint64_t *reader_table(struct profile *profile, enum table_id table, const char *name, size_t width,
                       size_t *count);

/* Makes unknown references 0, and checks the others. */
bool check_cells(struct profile *profile, enum table_id table, uint64_t *cells, size_t count);

bool load_processes(struct profile *profile);

/* NULL if the file has none for this column. */
const struct spread *stored_spreads(struct profile *profile, enum table_id table, size_t column);

/* Adds the NAME_by_rank tables to the connection. */
void add_by_rank_tables(struct profile *profile);

#endif
