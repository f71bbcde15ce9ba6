/* Streams parts into the merged file as they are built. */
#include "profile/merger.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "profile/threads.h"

/* The part has them chunk by chunk, and the file column by column. */
static void store_chunks(struct merger *merger, const struct layout *layout, size_t chunk_count,
                         const unsigned char **cursor)
{
    const unsigned char *start = *cursor;
    size_t field_count = layout->value_count + 1;
    for (size_t value = 0; value < field_count; value++) {
        size_t column = value < layout->value_count ? layout->values[value] : layout->width;
        *cursor = start;
        for (size_t field = 0; field < chunk_count * field_count; field++) {
            size_t length;
            const void *data = field_next(cursor, &length);
            if (length && field % field_count == value)
                store_blob(&merger->store, "chunks",
                           KEY(chunk_id(merger->next_chunk, column, field / field_count)), 1, data,
                           length);
        }
    }
    merger->next_chunk = chunk_id(merger->next_chunk, layout->width + 1, 0);
}

static void store_block(struct merger *merger, const unsigned char **cursor, size_t first_slot)
{
    size_t length;
    const struct block_header *header = field_next(cursor, &length);
    const struct layout *layout = layout_of((enum table_id)header->table);
    const struct block_run *runs = field_next(cursor, &length);
    size_t run_count = length / sizeof *runs;
    struct block_run *renumbered = allocate(run_count, sizeof *runs);
    for (size_t i = 0; i < run_count; i++) {
        renumbered[i] = runs[i];
        renumbered[i].row = merger->numbers.tables[header->table].items[runs[i].row];
    }
    pack_matrix(&merger->store.packer, (const uint64_t *)renumbered, run_count,
                sizeof *runs / sizeof(uint64_t));
    free(renumbered);
    store_packed(&merger->store, "blocks",
                 KEY(header->table << 32 | (first_slot + header->first_slot), header->slot_count,
                     layout->width, merger->next_chunk),
                 4);

    store_chunks(merger, layout, header->chunk_count, cursor);
}

bool merger_absorb(struct merger *merger, const unsigned char *part)
{
    size_t first_slot = merger->united.processes.count;
    const unsigned char *blocks_end = part + *(const uint64_t *)part;
    const unsigned char *cursor = united_absorb(&merger->united, &merger->numbers, blocks_end);
    size_t length;
    const char *problem = field_next(&cursor, &length);
    for (const char *end = problem + length; problem < end; problem += strlen(problem) + 1) {
        if (*problem)
            *ARRAY_APPEND(&merger->unreadable) =
                (struct unreadable){merger->inputs_done, copy_text(problem)};
        merger->inputs_done++;
    }
    for (cursor = part + sizeof(uint64_t); cursor < blocks_end;)
        store_block(merger, &cursor, first_slot);
    store_start_writeback(&merger->store);
    if (merger->shows_progress)
        fprintf(stderr, "rankprof: merged %zu of %zu ranks\r", merger->inputs_done,
                merger->request->input.count);
    return !merger->store.failed;
}

/* Part n waits in parts[n % window], so memory does not grow with the input. */
struct part_queue {
    struct merger *merger;
    const struct merge_input *input;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t window;
    struct bytes *parts;
    bool *ready;
    size_t next_to_build;
    size_t next_to_absorb;
    bool failed;
};

/* Whoever finds the next part ready absorbs it, while the others go on building. */
static void absorb_ready_parts(struct part_queue *queue)
{
    for (size_t at; !queue->failed && queue->ready[at = queue->next_to_absorb % queue->window];) {
        queue->ready[at] = false;
        pthread_mutex_unlock(&queue->lock);
        bool absorbed = merger_absorb(queue->merger, queue->parts[at].items);
        pthread_mutex_lock(&queue->lock);
        queue->failed |= !absorbed;
        queue->next_to_absorb++;
        pthread_cond_broadcast(&queue->advanced);
    }
}

static void *build_parts(void *context)
{
    struct part_queue *queue = context;
    struct part_builder *builder = allocate(1, sizeof *builder);
    pthread_mutex_lock(&queue->lock);
    while (!queue->failed && queue->next_to_build < part_count(queue->input)) {
        if (queue->next_to_build == queue->next_to_absorb + queue->window) {
            pthread_cond_wait(&queue->advanced, &queue->lock);
            continue;
        }
        size_t part = queue->next_to_build++;
        pthread_mutex_unlock(&queue->lock);
        bool built = part_build(builder, queue->input, part, &queue->parts[part % queue->window]);
        pthread_mutex_lock(&queue->lock);
        queue->failed |= !built;
        queue->ready[part % queue->window] = true;
        absorb_ready_parts(queue);
    }
    pthread_cond_broadcast(&queue->advanced);
    pthread_mutex_unlock(&queue->lock);
    part_builder_free(builder);
    free(builder);
    return NULL;
}

bool run_parts_on_threads(struct merger *merger, const struct merge_input *input)
{
    size_t threads = thread_count(merger->request->options->threads, part_count(input));
    struct part_queue queue = {
        .merger = merger,
        .input = input,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .advanced = PTHREAD_COND_INITIALIZER,
        .window = threads + 2,
        .parts = allocate(threads + 2, sizeof *queue.parts),
        .ready = allocate(threads + 2, sizeof *queue.ready),
    };
    run_threads(threads, build_parts, &queue);
    for (size_t i = 0; i < queue.window; i++)
        free(queue.parts[i].items);
    free(queue.parts);
    free(queue.ready);
    return !queue.failed;
}

sqlite3 *merge_run(const struct merge_request *request)
{
    struct merger merger = {
        .request = request,
        .shows_progress = part_count(&request->input) > 1 && isatty(STDERR_FILENO),
    };
    bool merged = store_open(&merger.store, request->output, request->input.count) &&
                  request->run_parts(&merger, &request->input);
    if (merger.shows_progress)
        fputs("\033[K", stderr);
    sqlite3 *database = merged && merger_finish(&merger) ? store_commit(&merger.store) : NULL;
    if (request->write_failed)
        *request->write_failed = merger.store.failed;
    store_close(&merger.store);
    for (size_t i = 0; i < merger.unreadable.count; i++)
        free(merger.unreadable.items[i].problem);
    free(merger.unreadable.items);
    renumbering_free(&merger.numbers);
    united_free(&merger.united);
    return database;
}
