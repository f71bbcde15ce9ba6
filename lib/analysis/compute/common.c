/* Small helpers of the views in this directory. */
#include "analysis/compute/common.h"

#include <ctype.h>
#include <math.h>

const char *recorder_note(struct selection *selection, const char *feature)
{
    struct profile *profile = selection->profile;
    uint64_t kind = profile_find_text(profile, "note");
    uint64_t name = profile_find_text(profile, feature);
    const struct rows *attributes = selection_rows(selection, TABLE_attributes);
    for (size_t n = 1; kind && name && n <= attributes->count; n++) {
        const struct attributes_row *row = ROW(attributes, attributes, n);
        if (attributes->holders[n - 1] && row->kind == kind && row->name == name)
            return profile_text(profile, row->value);
    }
    return NULL;
}

void table_absent_for(struct table *table, struct selection *selection, const char *feature,
                      const char *otherwise)
{
    const char *note = recorder_note(selection, feature);
    note = note && *note ? note : otherwise;
    table_absent(table, "%c%s.", toupper((unsigned char)*note), note + 1);
}

bool selection_has_rows(struct selection *selection, enum table_id table)
{
    const struct rows *rows = selection_rows(selection, table);
    for (size_t index = 0; index < rows->count; index++) {
        if (rows->holders[index])
            return true;
    }
    return false;
}

bool selection_uses_openmp(struct selection *selection)
{
    const struct rows *threads = selection_rows(selection, TABLE_threads);
    for (size_t n = 1; n <= threads->count; n++) {
        if (threads->holders[n - 1] && ROW(threads, threads, n)->kind == THREAD_OPENMP)
            return true;
    }
    return false;
}

size_t table_row_for(struct table *table, struct key_map *keys, const uint64_t *key)
{
    size_t row = key_map_add(keys, key);
    if (row == table->row_count)
        table_add_row(table);
    return row;
}

void put_place(struct table *table, struct cell *cells, struct profile *profile, uint64_t node)
{
    const struct node *place = profile_node(profile, node);
    cells[0] = cell_text(table, profile_text(profile, place->function));
    cells[1] = cell_text(table, profile_text(profile, place->file));
    cells[2] = place->line ? cell_integer((int64_t)place->line) : (struct cell){0};
}

const char *node_library(struct profile *profile, const struct node *node)
{
    if (!node->module)
        return NULL;
    const struct rows *modules = profile_rows(profile, TABLE_modules);
    return profile_text(profile, ROW(modules, modules, node->module)->path);
}

double selection_elapsed(const struct selection *selection)
{
    const struct process *processes = profile_processes(selection->profile, &(size_t){0});
    double sum = 0;
    for (size_t index = 0; index < selection->count; index++)
        sum += fmax(process_elapsed(processes[selection->processes[index]].row), 0);
    return sum;
}
