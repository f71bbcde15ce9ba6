/* Folds the communication matrix into blocks of ranks and of nodes, as fine as a page can hold. */
#include <math.h>

#include "analysis/matrix.h"
#include "rankprof/html/parts.h"

enum {
    MOST_CELLS = 100000, /* of a matrix that is wider than MOST_BINS, over all runs */
    MOST_BLOCKS = 16384,
};

struct sums {
    double messages;
    double bytes;
};

/* A sparse matrix of square blocks, which double in size whenever there are too many. */
struct blocks {
    size_t size;
    unsigned shift; /* a block is 2^shift wide */
    size_t limit;
    struct key_map places;
    ARRAY(struct sums) sums;
};

struct folder {
    struct blocks ranks;
    struct blocks nodes;
    size_t *node_of; /* by process; NOT_FOUND where the host is unknown */
};

static struct blocks blocks_new(size_t size, const struct page *page)
{
    struct blocks blocks = {.size = size, .places = {.width = 2}};
    blocks.limit = size <= MOST_BINS ? SIZE_MAX : MOST_CELLS / page->run_count + 1;
    while (size >> blocks.shift > MOST_BLOCKS)
        blocks.shift++;
    return blocks;
}

static void blocks_free(struct blocks *blocks)
{
    key_map_free(&blocks->places);
    free(blocks->sums.items);
}

static void add_to_block(struct blocks *blocks, size_t row, size_t column, struct sums more)
{
    size_t place = key_map_add(&blocks->places, KEY(row, column));
    if (place == blocks->sums.count)
        ARRAY_APPEND(&blocks->sums);
    blocks->sums.items[place].messages += more.messages;
    blocks->sums.items[place].bytes += more.bytes;
}

static void blocks_add(struct blocks *blocks, size_t source, size_t destination, struct sums more)
{
    if (source == NOT_FOUND || destination == NOT_FOUND)
        return;
    add_to_block(blocks, source >> blocks->shift, destination >> blocks->shift, more);
    while (blocks->sums.count > blocks->limit) {
        struct blocks coarser = {blocks->size, blocks->shift + 1, blocks->limit, {.width = 2}, {0}};
        for (size_t i = 0; i < blocks->sums.count; i++) {
            const uint64_t *place = &blocks->places.keys[2 * i];
            add_to_block(&coarser, place[0] / 2, place[1] / 2, blocks->sums.items[i]);
        }
        blocks_free(blocks);
        *blocks = coarser;
    }
}

static void fold(void *context, const struct traffic *traffic)
{
    struct folder *folder = context;
    if (traffic->source == NOT_FOUND || traffic->destination == NOT_FOUND)
        return;
    struct sums more = {cell_as_number(cell_known(traffic->messages)),
                        cell_as_number(cell_known(traffic->bytes))};
    blocks_add(&folder->ranks, traffic->source, traffic->destination, more);
    blocks_add(&folder->nodes, folder->node_of[traffic->source],
               folder->node_of[traffic->destination], more);
}

static void put_blocks(struct page *page, const struct blocks *blocks)
{
    struct span span = {page->numbers.count, 4 * blocks->sums.count};
    for (size_t i = 0; i < blocks->sums.count; i++) {
        const uint64_t *place = &blocks->places.keys[2 * i];
        struct sums sums = blocks->sums.items[i];
        double cell[] = {(double)place[0], (double)place[1], sums.messages, sums.bytes};
        page_add_numbers(page, cell, COUNT_OF(cell));
    }
    fprintf(page->json, "{\"size\":%zu,\"block\":%zu,\"cells\":", blocks->size,
            (size_t)1 << blocks->shift);
    page_put_span(page, span);
    fputc('}', page->json);
}

bool put_traffic(struct page *page, struct profile *profile)
{
    size_t count;
    const struct process *processes = profile_processes(profile, &count);
    struct folder folder = {.node_of = allocate(count, sizeof *folder.node_of)};
    struct key_map hosts = {.width = 1};
    for (size_t i = 0; i < count; i++) {
        uint64_t host = processes[i].row ? processes[i].row->host : 0;
        folder.node_of[i] = host ? key_map_add(&hosts, &host) : NOT_FOUND;
    }
    fputs(",\"hosts\":[", page->json);
    for (size_t i = 0; i < hosts.count; i++) {
        fputs(i ? "," : "", page->json);
        page_put_text(page, profile_text(profile, hosts.keys[i]));
    }

    folder.ranks = blocks_new(count, page);
    folder.nodes = blocks_new(hosts.count, page);
    bool visited = matrix_visit(profile, &(struct view_request){0}, fold, &folder);
    fputs("],\"traffic\":{\"ranks\":", page->json);
    put_blocks(page, &folder.ranks);
    page_put_key(page, "nodes", false);
    put_blocks(page, &folder.nodes);
    fputc('}', page->json);

    blocks_free(&folder.ranks);
    blocks_free(&folder.nodes);
    key_map_free(&hosts);
    free(folder.node_of);
    return visited;
}
