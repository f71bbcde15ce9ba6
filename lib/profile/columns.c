/* Finds, decompresses and checks the chunks that hold a run's values. */
#include "profile/columns.h"

#include <string.h>

/* A block holds the values of one snapshot at its limit, and a few megabytes more. */
#define BLOCK_CELL_LIMIT (2 * (size_t)SNAPSHOT_CELL_LIMIT)

struct stored_block *table_blocks(struct profile *profile, enum table_id table, size_t *count)
{
    struct loaded_table *loaded = &profile->tables[table];
    if (reader_begin_load(profile, &loaded->has_blocks)) {
        sqlite3_stmt *query =
            reader_query(profile, "SELECT id - (?1 << 32), slot_count, width, first_chunk "
                                  "FROM blocks WHERE id BETWEEN ?1 << 32 AND ((?1 + 1) << 32) - 1");
        sqlite3_bind_int(query, 1, (int)table);
        for (size_t end = 0; reader_step(profile, query);) {
            struct stored_block block = {.first_slot = column_cell(query, 0),
                                         .slot_count = column_cell(query, 1),
                                         .width = column_cell(query, 2),
                                         .first_chunk = column_cell(query, 3)};
            if (block.first_slot < end || block.first_slot > profile->slot_count ||
                block.slot_count - 1 >= BLOCK_PROCESSES ||
                block.slot_count > profile->slot_count - block.first_slot)
                reader_damaged(profile);
            *ARRAY_APPEND(&loaded->blocks) = block;
            end = block.first_slot + block.slot_count;
        }
        sqlite3_finalize(query);
        reader_end_load(profile, &loaded->has_blocks);
    }
    *count = profile->failed ? 0 : loaded->blocks.count;
    return *count ? loaded->blocks.items : NULL;
}

bool block_is_chosen(const struct profile *profile, const struct stored_block *block,
                     const bool *chosen)
{
    for (size_t slot = 0; slot < block->slot_count; slot++)
        if (chosen[profile->process_of_slot[block->first_slot + slot]])
            return true;
    return false;
}

static void load_runs(struct profile *profile, enum table_id table, struct stored_block *block)
{
    const struct layout *layout = layout_of(table);
    size_t row_count = profile_rows(profile, table)->count;
    block->runs = (struct block_run *)reader_matrix(
        profile, "SELECT runs FROM blocks WHERE id = ?", (uint64_t)table << 32 | block->first_slot,
        sizeof *block->runs / sizeof(uint64_t), &block->run_count);
    size_t longest = layout->has_details ? BLOCK_CELL_LIMIT : block->slot_count;
    size_t cells = 0;
    bool sound = block->runs && block->run_count <= row_count;
    for (size_t i = 0; sound && i < block->run_count; i++) {
        const struct block_run *run = &block->runs[i];
        cells += run->count * (layout->value_count + 1);
        sound = run->row - 1 < row_count && run->count - 1 < longest && cells <= BLOCK_CELL_LIMIT &&
                (!run->dense || run->count == block->slot_count);
    }
    if (!sound)
        reader_damaged(profile);
}

void cursor_start(struct run_cursor *cursor, struct profile *profile, enum table_id table,
                  struct stored_block *block)
{
    if (reader_begin_load(profile, &block->has_runs)) {
        load_runs(profile, table, block);
        reader_end_load(profile, &block->has_runs);
    }
    cursor->profile = profile;
    cursor->layout = layout_of(table);
    cursor->block = block;
    cursor->next = cursor->chunk = cursor->chunk_start = cursor->in_chunk = 0;
    for (size_t column = 0; column <= COLUMN_LIMIT; column++)
        cursor->columns[column].chunk = 0;
}

bool cursor_next(struct run_cursor *cursor)
{
    if (cursor->profile->failed || cursor->next == cursor->block->run_count)
        return false;
    if (cursor->in_chunk >= CHUNK_VALUES) {
        cursor->chunk++;
        cursor->chunk_start = cursor->next;
        cursor->in_chunk = 0;
    }
    cursor->run = &cursor->block->runs[cursor->next++];
    cursor->in_chunk += cursor->run->count;
    return true;
}

static bool load_chunk(struct run_cursor *cursor, struct unpacker *unpacker, size_t stored_column)
{
    struct profile *profile = cursor->profile;
    const struct stored_block *block = cursor->block;
    pthread_mutex_lock(&profile->lock);
    if (!profile->chunk_query)
        profile->chunk_query = reader_query(profile, "SELECT data FROM chunks WHERE id = ?");
    sqlite3_stmt *query = profile->chunk_query;
    sqlite3_bind_int64(query, 1,
                       (int64_t)chunk_id(block->first_chunk, stored_column, cursor->chunk));
    const void *blob = reader_step(profile, query) ? sqlite3_column_blob(query, 0) : NULL;
    bool loaded = blob && unpacker_load(unpacker, blob, (size_t)sqlite3_column_bytes(query, 0));
    sqlite3_reset(query);
    pthread_mutex_unlock(&profile->lock);
    return loaded;
}

static bool read_run(struct run_cursor *cursor, struct column_state *state, size_t stored_column)
{
    if (state->chunk != cursor->chunk + 1) {
        if (!load_chunk(cursor, &state->unpacker, stored_column))
            return false;
        state->chunk = cursor->chunk + 1;
        state->next = cursor->chunk_start;
    }
    bool of_slots = stored_column == cursor->block->width;
    for (; state->next + 1 < cursor->next; state->next++) {
        const struct block_run *skipped = &cursor->block->runs[state->next];
        if (!(of_slots && skipped->dense) && !unpack_run(&state->unpacker, NULL, skipped->count))
            return false;
    }
    state->next++;
    return unpack_run(&state->unpacker, state->values.items, cursor->run->count);
}

static uint64_t *make_room(struct column_state *state, size_t count)
{
    if (state->values.count < count)
        ARRAY_EXTEND(&state->values, count - state->values.count);
    return state->values.items;
}

const uint64_t *cursor_values(struct run_cursor *cursor, size_t column)
{
    struct column_state *state = &cursor->columns[column];
    uint64_t *values = make_room(state, cursor->run->count);
    if (column >= cursor->block->width ||
        !(read_run(cursor, state, column) || reader_damaged(cursor->profile)))
        memset(values, 0xff, cursor->run->count * sizeof *values);
    return values;
}

const uint64_t *cursor_slots(struct run_cursor *cursor)
{
    struct column_state *state = &cursor->columns[COLUMN_LIMIT];
    size_t count = cursor->run->count;
    uint64_t *slots = make_room(state, count);
    if (cursor->run->dense) {
        for (size_t i = 0; i < count; i++)
            slots[i] = i;
        return slots;
    }
    bool sound = read_run(cursor, state, cursor->block->width) &&
                 slots[count - 1] < cursor->block->slot_count;
    for (size_t i = 1; i < count; i++)
        sound &= slots[i - 1] <= slots[i];
    if (!sound) {
        reader_damaged(cursor->profile);
        memset(slots, 0, count * sizeof *slots);
    }
    return slots;
}

void cursor_free(struct run_cursor *cursor)
{
    for (size_t column = 0; column <= COLUMN_LIMIT; column++) {
        unpacker_free(&cursor->columns[column].unpacker);
        free(cursor->columns[column].values.items);
    }
}
