/* Finds loops, and the loop of an instruction. */
#include "analysis/memory/loops.h"

enum {
    MAX_LOOP_BYTES = 1 << 16, /* a longer branch leads to a function's cold part, or out of it */
};

static int compare_places(uint64_t module, uint64_t offset, const struct loop *loop)
{
    if (module != loop->branch->module)
        return module < loop->branch->module ? -1 : 1;
    return (offset > loop->start) - (offset < loop->start);
}

static int compare_loops(const void *first, const void *second)
{
    const struct loop *loop = first;
    return compare_places(loop->branch->module, loop->start, second);
}

struct loops loops_find(const struct memory_model *model)
{
    struct loops loops = {.profile = model->profile};
    struct key_map sources = {.width = 2};
    for (size_t i = 0; i < model->links.count; i++) {
        const struct access_links_row *link = &model->links.items[i];
        if (link->link != LINK_LOOP)
            continue;
        const struct node *branch = profile_node(model->profile, link->frame);
        const struct node *head = profile_node(model->profile, link->other);
        if (!branch->module || head->module != branch->module ||
            branch->offset - head->offset > MAX_LOOP_BYTES)
            continue;
        size_t source = branch->line ? key_map_add(&sources, KEY(branch->file, branch->line))
                                     : key_map_add(&sources, KEY(0, link->other));
        *ARRAY_APPEND(&loops.all) = (struct loop){branch, head->offset, source + 1};
    }
    key_map_free(&sources);
    if (loops.all.count > 0)
        qsort(loops.all.items, loops.all.count, sizeof *loops.all.items, compare_loops);
    return loops;
}

bool loop_holds(const struct loop *loop, const struct node *instruction)
{
    return instruction->module == loop->branch->module && instruction->offset >= loop->start &&
           instruction->offset <= loop->branch->offset;
}

const struct loop *loops_innermost(const struct loops *loops, uint64_t frame)
{
    const struct node *instruction = profile_node(loops->profile, frame);
    size_t after = 0;
    for (size_t high = loops->all.count; after < high;) {
        size_t middle = (after + high) / 2;
        if (compare_places(instruction->module, instruction->offset, &loops->all.items[middle]) < 0)
            high = middle;
        else
            after = middle + 1;
    }
    const struct loop *best = NULL;
    uint64_t shortest = MAX_LOOP_BYTES + 1;
    while (after-- > 0) {
        const struct loop *loop = &loops->all.items[after];
        if (loop->branch->module != instruction->module ||
            instruction->offset - loop->start >= shortest)
            break;
        if (loop_holds(loop, instruction) && loop->branch->offset - loop->start < shortest) {
            best = loop;
            shortest = loop->branch->offset - loop->start;
        }
    }
    return best;
}
