/* Gives the rows of a profile their places in an exported tree. */
#include "profile/exchange/export_tree.h"

static const enum table_id export_tables[] = {TABLE_calls, TABLE_samples, TABLE_sample_counts};

static size_t add_place(struct export_tree *tree, struct export_place place)
{
    size_t number =
        1 + key_map_add(&tree->place_numbers,
                        KEY(place.parent, place.function, place.file, place.line, place.is_mpi));
    if (number == tree->places.count)
        *ARRAY_APPEND(&tree->places) = place;
    return number;
}

static size_t place_of(struct export_tree *tree, uint64_t frame, uint64_t mpi_function)
{
    size_t caller = tree->place_of_node[frame];
    if (!mpi_function)
        return caller;
    return add_place(
        tree, (struct export_place){.parent = caller, .function = mpi_function, .is_mpi = true});
}

size_t export_amounts(struct export_tree *tree, enum table_id table, const void *row,
                      struct export_amount amounts[2])
{
    size_t count = 0;
    if (table == TABLE_calls) {
        const struct calls_row *call = row;
        size_t place = place_of(tree, call->frame, call->function);
        amounts[count++] = (struct export_amount){call->thread, place, QUANTITY_CALLS, call->calls};
        amounts[count++] = (struct export_amount){call->thread, place, QUANTITY_TIME, call->time};
    } else if (table == TABLE_samples) {
        const struct samples_row *sample = row;
        if (sample->activity != ACTIVITY_MPI)
            amounts[count++] = (struct export_amount){
                sample->thread, place_of(tree, sample->frame, 0), QUANTITY_TIME, sample->cpu_time};
    } else {
        const struct sample_counts_row *counted = row;
        if (counted->event)
            amounts[count++] = (struct export_amount){
                counted->thread, place_of(tree, counted->frame, counted->function),
                QUANTITY_FIRST_COUNTER + key_map_add(&tree->events, &counted->event),
                counted->count};
    }
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (amounts[i].value != FORMAT_UNKNOWN) {
            tree->has_time |= amounts[i].quantity == QUANTITY_TIME;
            amounts[known++] = amounts[i];
        }
    return known;
}

/* With NULL for the values, this only makes the places and quantities. */
static void add_rows(struct export_tree *tree, enum table_id table, const struct rows *rows,
                     uint64_t *values)
{
    for (size_t i = 0; i < rows->count; i++) {
        struct export_amount amounts[2];
        size_t count = export_amounts(tree, table, rows->cells + i * rows->width, amounts);
        while (values && rows->holders[i] && count--)
            values[amounts[count].place * tree->quantity_count + amounts[count].quantity] +=
                amounts[count].value;
    }
}

struct export_tree export_tree_new(struct profile *profile, bool by_line)
{
    size_t node_count = profile_node_count(profile);
    struct export_tree tree = {.profile = profile,
                               .place_numbers.width = 5,
                               .place_of_node = allocate(node_count + 1, sizeof(size_t)),
                               .events.width = 1};
    ARRAY_APPEND(&tree.places);
    for (size_t i = 1; i <= node_count; i++) {
        const struct node *node = profile_node(profile, i);
        tree.place_of_node[i] =
            add_place(&tree, (struct export_place){.parent = tree.place_of_node[node->parent],
                                                   .function = node->function,
                                                   .file = node->file,
                                                   .line = by_line ? node->line : 0});
    }
    for (size_t i = 0; i < COUNT_OF(export_tables); i++)
        add_rows(&tree, export_tables[i], profile_rows(profile, export_tables[i]), NULL);
    tree.quantity_count = QUANTITY_FIRST_COUNTER + tree.events.count;
    return tree;
}

uint64_t *export_totals(struct export_tree *tree, struct selection *selection)
{
    uint64_t *values = allocate(tree->places.count, tree->quantity_count * sizeof *values);
    for (size_t i = 0; i < COUNT_OF(export_tables); i++)
        add_rows(tree, export_tables[i], selection_rows(selection, export_tables[i]), values);
    return values;
}

void export_tree_free(struct export_tree *tree)
{
    free(tree->places.items);
    free(tree->place_of_node);
    key_map_free(&tree->place_numbers);
    key_map_free(&tree->events);
}
