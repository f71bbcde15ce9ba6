/* Unites rows by their keys, for any table of the format. */
#include "profile/united.h"

#include <string.h>

static uint32_t *start_renumbering(struct renumbering *numbers, size_t table, size_t count)
{
    numbers->tables[table].count = 0;
    return ARRAY_EXTEND(&numbers->tables[table], count + 1);
}

/* For each column, the new numbers of the rows that it refers to; NULL for plain values. */
static void find_targets(const struct renumbering *numbers, const struct layout *layout,
                         const uint32_t **targets)
{
    for (size_t column = 0; column < layout->width; column++) {
        enum column_type type = layout->columns[column].type;
        targets[column] = type >= TYPE_TEXT ? numbers->tables[referred_table(type)].items : NULL;
    }
}

static inline uint64_t renumbered(const uint32_t *target, uint64_t cell)
{
    return target ? target[cell] : cell;
}

void unite_texts(struct united *united, struct renumbering *numbers, const char *const *texts,
                 size_t count)
{
    uint32_t *new_numbers = start_renumbering(numbers, 0, count);
    for (size_t i = 0; i < count; i++)
        new_numbers[i + 1] = (uint32_t)text_pool_add(&united->texts, texts[i]);
}

static void add_row(struct united_table *rows, const struct layout *layout, const uint64_t *key)
{
    uint64_t *row = ARRAY_EXTEND(&rows->cells, layout->width);
    for (size_t column = 0; column < layout->width; column++)
        row[column] = layout->columns[column].type >= TYPE_TEXT ? 0 : FORMAT_UNKNOWN;
    for (size_t i = 0; i < layout->key_count; i++)
        row[layout->keys[i]] = key[i + 1];
    ARRAY_APPEND(&rows->holders);
    ARRAY_EXTEND(&rows->spreads, layout->value_count);
}

/* A binary that was staged to another directory on each node is still the same code. */
static size_t find_module(struct united *united, uint64_t path, uint64_t build_id)
{
    if (path && build_id)
        path = text_pool_add(&united->texts, basename(text_pool_get(&united->texts, path)));
    return key_map_add(&united->tables[TABLE_modules].keys, KEY(0, path, build_id));
}

void unite_rows(struct united *united, struct renumbering *numbers, enum table_id table,
                const uint64_t *cells, size_t count, const uint64_t *worlds, size_t world_step)
{
    const struct layout *layout = layout_of(table);
    struct united_table *rows = &united->tables[table];
    uint32_t *new_numbers = start_renumbering(numbers, table, count);
    const uint32_t *targets[COLUMN_LIMIT];
    find_targets(numbers, layout, targets);
    rows->keys.width = layout->key_count + 1;
    uint64_t key[COLUMN_LIMIT + 1] = {0};
    for (size_t i = 0; i < count; i++, cells += layout->width) {
        key[0] = layout->per_job ? worlds[i * world_step] : 0;
        for (size_t k = 0; k < layout->key_count; k++)
            key[k + 1] = renumbered(targets[layout->keys[k]], cells[layout->keys[k]]);
        size_t index = table == TABLE_modules ? find_module(united, key[1], key[2])
                                              : key_map_add(&rows->keys, key);
        if (index == rows->holders.count)
            add_row(rows, layout, key);
        new_numbers[i + 1] = (uint32_t)index + 1;
        for (size_t k = 0; k < layout->field_count; k++) {
            size_t column = layout->fields[k];
            uint64_t *field = &rows->cells.items[index * layout->width + column];
            if (*field == (targets[column] ? 0 : FORMAT_UNKNOWN))
                *field = renumbered(targets[column], cells[column]);
        }
    }
}

void unite_process(struct united *united, const struct renumbering *numbers,
                   const struct process_row *process)
{
    const struct layout *layout = layout_of(TABLE_process);
    const uint32_t *targets[COLUMN_LIMIT];
    find_targets(numbers, layout, targets);
    uint64_t *cells = (uint64_t *)ARRAY_APPEND(&united->processes);
    for (size_t column = 0; column < layout->width; column++)
        cells[column] = renumbered(targets[column], ((const uint64_t *)process)[column]);
}

void field_append(struct bytes *output, const void *data, size_t length)
{
    bytes_append(output, KEY(length), sizeof(uint64_t));
    bytes_append(output, data, length);
    bytes_append(output, KEY(0), -length % sizeof(uint64_t));
}

const void *field_next(const unsigned char **cursor, size_t *length)
{
    *length = *(const uint64_t *)*cursor;
    const unsigned char *data = *cursor + sizeof(uint64_t);
    *cursor = data + *length + -*length % sizeof(uint64_t);
    return data;
}

#define APPEND_ARRAY(output, array) \
    field_append(output, (array).items, (array).count * sizeof *(array).items)

void united_save(const struct united *united, struct bytes *output)
{
    field_append(output, KEY(united->texts.texts.count), sizeof(uint64_t));
    for (size_t i = 0; i < united->texts.texts.count; i++)
        field_append(output, united->texts.texts.items[i],
                     strlen(united->texts.texts.items[i]) + 1);
    for (const enum table_id *table = united_tables(); *table; table++) {
        const struct united_table *rows = &united->tables[*table];
        field_append(output, rows->keys.keys,
                     rows->keys.count * rows->keys.width * sizeof(uint64_t));
        APPEND_ARRAY(output, rows->cells);
        APPEND_ARRAY(output, rows->spreads);
        APPEND_ARRAY(output, rows->holders);
    }
    APPEND_ARRAY(output, united->processes);
}

static void absorb_table(struct united *united, struct renumbering *numbers, enum table_id table,
                         const unsigned char **cursor)
{
    const struct layout *layout = layout_of(table);
    struct united_table *rows = &united->tables[table];
    size_t length;
    const uint64_t *keys = field_next(cursor, &length);
    const uint64_t *cells = field_next(cursor, &length);
    const struct spread *spreads = field_next(cursor, &length);
    const uint32_t *holders = field_next(cursor, &length);
    size_t count = length / sizeof *holders;
    unite_rows(united, numbers, table, cells, count, keys, layout->key_count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t index = numbers->tables[table].items[i + 1] - 1;
        rows->holders.items[index] += holders[i];
        for (size_t value = 0; value < layout->value_count; value++) {
            struct spread spread = *spreads++;
            spread.min_process += (uint32_t)united->processes.count;
            spread.max_process += (uint32_t)united->processes.count;
            spread_add(&rows->spreads.items[index * layout->value_count + value], &spread);
        }
    }
}

const unsigned char *united_absorb(struct united *united, struct renumbering *numbers,
                                   const unsigned char *saved)
{
    size_t length;
    size_t text_count = *(const uint64_t *)field_next(&saved, &length);
    uint32_t *texts = start_renumbering(numbers, 0, text_count);
    for (size_t i = 1; i <= text_count; i++)
        texts[i] = (uint32_t)text_pool_add(&united->texts, field_next(&saved, &length));
    for (const enum table_id *table = united_tables(); *table; table++)
        absorb_table(united, numbers, *table, &saved);
    const struct process_row *processes = field_next(&saved, &length);
    for (size_t i = 0; i < length / sizeof *processes; i++)
        unite_process(united, numbers, &processes[i]);
    return saved;
}

void united_free(struct united *united)
{
    text_pool_free(&united->texts);
    for (struct united_table *rows = united->tables; rows < united->tables + TABLE_LIMIT; rows++) {
        key_map_free(&rows->keys);
        free(rows->cells.items);
        free(rows->holders.items);
        free(rows->spreads.items);
    }
    free(united->processes.items);
    memset(united, 0, sizeof *united);
}

void renumbering_free(struct renumbering *numbers)
{
    for (size_t table = 0; table < TABLE_LIMIT; table++)
        free(numbers->tables[table].items);
    memset(numbers, 0, sizeof *numbers);
}
