/* The end of a merge: stores the processes, the united rows, the call tree and the texts. */
#include <inttypes.h>
#include <string.h>

#include "profile/fingerprint.h"
#include "profile/jobs.h"
#include "profile/merger.h"
#include "profile/symbols/tree.h"

enum {
    PROBLEMS_TOLD = 3
};

static uint64_t null_if_none(uint64_t cell)
{
    return cell ? cell : FORMAT_UNKNOWN;
}

/* Makes a row as it is stored, less its id: the job, the holders and the cells. */
static void fill_stored_row(uint64_t *row, const struct layout *layout, uint64_t job,
                            uint64_t holders, const uint64_t *cells)
{
    *row++ = job;
    *row++ = holders;
    for (size_t column = 0; column < layout->width; column++)
        row[column] =
            layout->columns[column].type >= TYPE_TEXT ? null_if_none(cells[column]) : cells[column];
}

/* Takes over the cells. */
static void store_with_copy(struct store *store, enum table_id table, const char *name,
                            uint64_t *cells, size_t count, size_t width)
{
    store_numbered_rows(store, name, cells, count, width);
    if (count >= COPIED_FROM_ROWS) {
        pack_matrix(&store->packer, cells, count, width);
        store_packed(store, "arrays", KEY(copy_array(table)), 1);
    }
    free(cells);
}

static void store_processes(struct merger *merger, const struct job_numbers *jobs)
{
    struct store *store = &merger->store;
    const struct layout *layout = layout_of(TABLE_process);
    const uint64_t *cells = (const uint64_t *)merger->united.processes.items;
    size_t count = merger->united.processes.count;
    for (size_t job = 0; job < jobs->jobs.count; job++)
        store_numbers(store, "jobs",
                      KEY(job, jobs->jobs.items[job].size, jobs->jobs.items[job].missing), 3);
    for (size_t slot = 0; slot < count; slot++) {
        uint64_t row[STORED_PREFIX + COLUMN_LIMIT];
        row[0] = jobs->process_of_slot[slot];
        fill_stored_row(row + 1, layout, jobs->job_of_slot[slot], 1, cells + slot * layout->width);
        store_numbers(store, "stored_process", row, STORED_PREFIX + layout->width);
    }
    pack_matrix(&store->packer, cells, count, layout->width);
    store_packed(store, "arrays", KEY(ARRAY_PROCESS_ROWS), 1);
    pack_matrix(&store->packer, jobs->job_of_slot, count, 1);
    store_packed(store, "arrays", KEY(ARRAY_PROCESS_JOBS), 1);
}

static void store_spreads(struct merger *merger, const struct job_numbers *jobs,
                          enum table_id table, size_t value)
{
    const struct layout *layout = layout_of(table);
    const struct united_table *rows = &merger->united.tables[table];
    size_t column = layout->values[value];
    uint64_t *cells = allocate(rows->holders.count, SPREAD_CELLS * sizeof *cells);
    for (size_t i = 0; i < rows->holders.count; i++) {
        const struct spread *spread = &rows->spreads.items[i * layout->value_count + value];
        rows->cells.items[i * layout->width + column] =
            spread_total(spread, layout->columns[column].role);
        uint64_t squares;
        memcpy(&squares, &spread->sum_of_squares, sizeof squares);
        if (spread->holders)
            memcpy(cells + i * SPREAD_CELLS,
                   KEY(spread->sum, spread->min, spread->max, squares, spread->holders,
                       jobs->process_of_slot[spread->min_process],
                       jobs->process_of_slot[spread->max_process]),
                   SPREAD_CELLS * sizeof *cells);
    }
    pack_matrix(&merger->store.packer, cells, rows->holders.count, SPREAD_CELLS);
    store_packed(&merger->store, "arrays", KEY(spreads_array(table, column)), 1);
    free(cells);
}

static void store_table(struct merger *merger, const struct job_numbers *jobs, enum table_id table)
{
    const struct layout *layout = layout_of(table);
    const struct united_table *rows = &merger->united.tables[table];
    for (size_t value = 0; rows->holders.count && value < layout->value_count; value++)
        if (has_spread(&layout->columns[layout->values[value]]))
            store_spreads(merger, jobs, table, value);
    char *name = format_text("stored_%s", format_tables[table].name);
    size_t width = STORED_PREFIX - 1 + layout->width;
    uint64_t *stored = reallocate(NULL, rows->holders.count, width * sizeof *stored);
    for (size_t i = 0; i < rows->holders.count; i++) {
        uint64_t *cells = rows->cells.items + i * layout->width;
        for (size_t column = 0; column < layout->width; column++)
            if (layout->columns[column].type == TYPE_WORLD)
                cells[column] = job_of_world(jobs, cells[column]);
        fill_stored_row(stored + i * width, layout, job_of_world(jobs, united_world(rows, i)),
                        rows->holders.items[i], cells);
    }
    store_with_copy(&merger->store, table, name, stored, rows->holders.count, width);
    free(name);
}

static void store_symbols(struct store *store, const struct tree *tree, size_t module)
{
    ARRAY(struct stored_place) rows = {0};
    for (size_t i = 0; i < tree->modules[module].symbols.count; i++) {
        const struct symbol *symbol = &tree->modules[module].symbols.items[i];
        for (size_t depth = 0; symbol->quality > QUALITY_NONE && depth < symbol->places.count;
             depth++) {
            struct place place = symbol->places.items[depth];
            place.function = tree->united_texts[place.function];
            place.file = tree->united_texts[place.file];
            *ARRAY_APPEND(&rows) = (struct stored_place){symbol->offset, symbol->quality, place};
        }
    }
    if (rows.count) {
        pack_matrix(&store->packer, (const uint64_t *)rows.items, rows.count, STORED_PLACE_CELLS);
        store_packed(store, "symbols", KEY(module), 1);
    }
    free(rows.items);
}

static void store_nodes(struct store *store, const struct tree *tree)
{
    uint64_t *cells = reallocate(NULL, tree->nodes.count, NODE_CELLS * sizeof *cells);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        memcpy(cells + i * NODE_CELLS,
               KEY(null_if_none(node->parent), node->kind, node->inlined, node->function,
                   null_if_none(node->file), null_if_none(node->line), null_if_none(node->module),
                   node->module ? node->offset : FORMAT_UNKNOWN),
               NODE_CELLS * sizeof *cells);
    }
    store_with_copy(store, TABLE_frames, "stored_nodes", cells, tree->nodes.count, NODE_CELLS);
}

static void store_tree(struct merger *merger)
{
    const struct merge_request *request = merger->request;
    struct tree tree = tree_build(&merger->united, request->earlier, request->options);
    store_nodes(&merger->store, &tree);
    for (size_t module = 1; module < tree.module_count; module++)
        store_symbols(&merger->store, &tree, module);
    if (!request->options->without_source) {
        struct source source = source_collect(&tree, &merger->united.texts, request->earlier,
                                              request->options->search_path);
        for (size_t i = 0; i < source.lines.count; i++) {
            const struct source_line *line = &source.lines.items[i];
            store_text(&merger->store, "stored_source", KEY(line->file, line->line), 2, line->text);
        }
        source_free(&source);
    }
    tree_free(&tree);
}

/* An unreadable file does not say its world, so it goes to the first job that lacks its rank. */
static void store_problems(struct merger *merger, struct job_numbers *jobs)
{
    for (size_t i = 0; i < merger->unreadable.count; i++) {
        const struct unreadable *file = &merger->unreadable.items[i];
        uint32_t rank = merger->request->ranks[file->input];
        char *problem = format_text("%s: %s", basename(merger->request->input.paths[file->input]),
                                    file->problem);
        for (size_t number = 0; number < jobs->jobs.count; number++) {
            const struct job *job = &jobs->jobs.items[number];
            if (rank < job->size && !jobs->present[job->first_process + rank]) {
                jobs->present[job->first_process + rank] = true;
                store_text(&merger->store, "problems", KEY(number, rank), 2, problem);
                break;
            }
        }
        free(problem);
    }
}

/* Returns the size that the unreadable files' names imply. */
static size_t report_unreadable(const struct merger *merger)
{
    size_t least_size = 1;
    size_t damaged = 0;
    for (size_t i = 0; i < merger->unreadable.count; i++) {
        const struct unreadable *file = &merger->unreadable.items[i];
        size_t size = merger->request->ranks[file->input] + (size_t)1;
        least_size = size > least_size ? size : least_size;
        bool expected =
            merger->united.processes.count && strcmp(file->problem, rank_file_unwritten) == 0;
        if (!expected && ++damaged <= PROBLEMS_TOLD)
            report_note("cannot read %s: %s", merger->request->input.paths[file->input],
                        file->problem);
    }
    if (damaged > PROBLEMS_TOLD)
        report_note("cannot read %zu rank files in all", damaged);
    return least_size;
}

static void store_fingerprints(struct merger *merger, bool settled)
{
    const struct merge_input *input = &merger->request->input;
    char *names = fingerprint_names(input->paths, input->count);
    char *contents =
        settled ? NULL : fingerprint_contents(input->paths, input->count, &merger->store.created);
    store_about(&merger->store, "file_names", names);
    store_about(&merger->store, "file_contents", contents);
    free(names);
    free(contents);
}

static void store_description(struct merger *merger)
{
    const struct merge_request *request = merger->request;
    const struct united *united = &merger->united;
    bool settled = !merger->unreadable.count;
    for (size_t slot = 0; slot < united->processes.count; slot++)
        settled &= united->processes.items[slot].state == PROCESS_FINISHED;
    const char *launch = request->launch
                             ? request->launch
                             : text_pool_get(&united->texts, united->processes.items[0].launch);
    store_about(&merger->store, "launch", launch ? launch : "none");
    char *started_at = format_text("%" PRIu64, united->processes.items[0].started_at);
    store_about(&merger->store, "started_at", started_at);
    free(started_at);
    if (request->input.paths && request->output)
        store_fingerprints(merger, settled);
    store_about(&merger->store, "source", request->options->without_source ? "no" : "yes");
}

static bool loses_no_process(const struct merge_request *request, const struct job_numbers *jobs)
{
    size_t count = 0;
    const struct process *earlier =
        request->replaces_earlier ? profile_processes(request->earlier, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!earlier[i].row)
            continue;
        uint64_t number = job_of_world(jobs, earlier[i].row->world);
        const struct job *job = number == FORMAT_UNKNOWN ? NULL : &jobs->jobs.items[number];
        if (!job || earlier[i].rank >= job->size ||
            !jobs->present[job->first_process + earlier[i].rank])
            return report_error("%s holds rank %" PRIu32
                                ", whose file is now gone or unreadable; to "
                                "merge the others, remove it or name another file with -o",
                                request->output, earlier[i].rank);
    }
    return true;
}

bool merger_finish(struct merger *merger)
{
    size_t least_size = report_unreadable(merger);
    if (!merger->united.processes.count)
        return report_error("there is no readable profile to merge");
    struct job_numbers jobs;
    bool numbered =
        jobs_number(&jobs, &merger->united, least_size) && loses_no_process(merger->request, &jobs);
    if (numbered) {
        store_description(merger);
        store_problems(merger, &jobs);
        store_tree(merger);
        store_processes(merger, &jobs);
        for (const enum table_id *table = united_tables(); *table; table++)
            if (*table != TABLE_frames)
                store_table(merger, &jobs, *table);
        for (size_t text = 1; text <= merger->united.texts.texts.count; text++)
            store_text(&merger->store, "texts", KEY(text), 1,
                       text_pool_get(&merger->united.texts, text));
    }
    job_numbers_free(&jobs);
    return numbered;
}
