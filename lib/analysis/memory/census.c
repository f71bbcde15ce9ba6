/* Corrects the weight of each function. Bursts trace far less of a run than they count, so the
 * counted stretches know better how the accesses divide; both note places by the same rule. */
#include <math.h>

#include "analysis/memory/model.h"

/* Counting could have missed a function with this share of the accesses. */
static const double unnoticed_share = 5e-5;
/* Few places fall in a small function, so they stand for at least this part of its sites. */
static const double least_placed = 0.25;

struct accesses {
    double counted, traced, of_sites;
};

struct census {
    struct profile *profile;
    struct key_map index;
    ARRAY(struct accesses) functions;
    struct accesses all;
};

/* Inlined code belongs to the function that holds it. */
static struct accesses *function_of(struct census *census, uint64_t frame)
{
    const struct node *node = profile_node(census->profile, frame);
    while (node->parent)
        node = profile_node(census->profile, node->parent);
    size_t number = key_map_add(&census->index, KEY(node->function));
    if (number >= census->functions.count)
        ARRAY_APPEND(&census->functions);
    return &census->functions.items[number];
}

static double correction(const struct accesses *own, const struct accesses *all)
{
    if (own->traced == 0 && own->counted == 0)
        return 1;
    double traced = fmax(own->traced / all->traced, least_placed * own->of_sites / all->of_sites);
    if (own->counted == 0)
        return fmin(unnoticed_share / traced, 1);
    return own->traced == 0 ? 1 : own->counted / all->counted / traced;
}

void census_correct_sites(struct memory_model *model)
{
    struct census census = {.profile = model->profile, .index.width = 1};
    for (size_t i = 0; i < model->links.count; i++) {
        const struct access_links_row *link = &model->links.items[i];
        if (link->link == LINK_COUNTED_PLACE) {
            function_of(&census, link->frame)->counted += (double)link->count;
            census.all.counted += (double)link->count;
        } else if (link->link == LINK_TRACED_PLACE) {
            function_of(&census, link->frame)->traced += (double)link->count;
            census.all.traced += (double)link->count;
        }
    }
    for (size_t i = 0; i < model->sites.count; i++) {
        const struct access_sites_row *row = &model->sites.items[i].row;
        function_of(&census, row->frame)->of_sites += (double)row->accesses;
        census.all.of_sites += (double)row->accesses;
    }
    bool was_taken = census.all.counted > 0 && census.all.traced > 0 && census.all.of_sites > 0;
    for (size_t i = 0; was_taken && i < model->sites.count; i++) {
        struct access_sites_row *row = &model->sites.items[i].row;
        double factor = correction(function_of(&census, row->frame), &census.all) *
                        census.all.counted / census.all.traced;
        row->accesses = (uint64_t)((double)row->accesses * factor);
        row->fetches = (uint64_t)((double)row->fetches * factor);
        row->narrow_fetches = (uint64_t)((double)row->narrow_fetches * factor);
    }
    key_map_free(&census.index);
    free(census.functions.items);
}
