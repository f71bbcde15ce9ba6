/* How the merge treats each column of format/tables.h, and how values unite. */
#ifndef RANKPROF_PROFILE_LAYOUT_H
#define RANKPROF_PROFILE_LAYOUT_H

#include "profile/profile.h"

enum {
    COLUMN_LIMIT = 63,
    /* A chunk of per-process values ends with the run that brings it to this many. */
    CHUNK_VALUES = 4096,
    BLOCK_PROCESSES = 256,
};

struct layout {
    const struct format_column *columns;
    size_t width;
    uint8_t keys[COLUMN_LIMIT]; /* the columns that identify a united row */
    size_t key_count;
    uint8_t values[COLUMN_LIMIT]; /* the columns that are kept for each process */
    size_t value_count;
    uint8_t fields[COLUMN_LIMIT];
    size_t field_count;
    bool has_details;
    bool per_job; /* each job has rows of its own */
};

const struct layout *layout_of(enum table_id table);

/* The tables whose rows unite, each after those that it refers to. Ends with 0. */
const enum table_id *united_tables(void);

/* Adds to a set of TABLE_BIT the tables that others refer to. */
uint64_t with_referred_tables(uint64_t tables);

static inline bool has_spread(const struct format_column *column)
{
    return column->role == ROLE_SUM || column->role == ROLE_MIN || column->role == ROLE_MAX;
}

static inline uint64_t unite_values(enum column_role role, uint64_t first, uint64_t second)
{
    if (first == FORMAT_UNKNOWN || second == FORMAT_UNKNOWN || role == ROLE_MIN)
        return first < second ? first : second;
    if (role == ROLE_MAX)
        return first > second ? first : second;
    return role == ROLE_SUM ? first + second : first;
}

/* The spread of values[i] on processes[i]. */
struct spread spread_of(const uint64_t *values, size_t count, const uint32_t *processes);
void spread_add(struct spread *spread, const struct spread *other);

/* The column's value over all holders. */
uint64_t spread_total(const struct spread *spread, enum column_role role);

#endif
