/* Gives the cost at hand to rows of the view, and finds the source line of each row. */
#include "analysis/costs_state.h"

#define NO_ROW UINT32_MAX

size_t costs_row(struct costs *costs, const uint64_t key[4])
{
    size_t row = key_map_add(&costs->keys, key);
    if (row == costs->table->row_count) {
        table_add_row(costs->table);
        ARRAY_APPEND(&costs->state->rows)->hottest_weight = -1;
    }
    return row;
}

static uint32_t add_line(struct costs_state *state, uint64_t node)
{
    ARRAY_APPEND(&state->line_states)->heaviest_node = (uint32_t)node;
    return (uint32_t)state->line_states.count;
}

/* Returns the index of the state of a node's line within a row, plus one. */
static uint32_t find_line(struct costs *costs, size_t row, uint64_t node)
{
    struct costs_state *state = costs->state;
    struct row_state *own = &state->rows.items[row];
    if (!own->first_line) {
        own->first_node = (uint32_t)node;
        own->first_line = add_line(state, node);
    }
    if (node == own->first_node)
        return own->first_line;
    const struct node *place = profile_node(costs->profile, node);
    const struct node *first = profile_node(costs->profile, own->first_node);
    if (place->file == first->file && place->line == first->line)
        return own->first_line;
    size_t number = key_map_add(&state->other_lines, KEY(row, place->file, place->line));
    if (number == state->other_line_states.count)
        *ARRAY_APPEND(&state->other_line_states) = add_line(state, node);
    return state->other_line_states.items[number];
}

static void weigh_line(struct costs_state *state, size_t row, uint32_t number, uint64_t node,
                       double weight)
{
    struct line_state *line = &state->line_states.items[number - 1];
    line->weight += weight;
    if (weight > line->heaviest_cost) {
        line->heaviest_cost = weight;
        line->heaviest_node = (uint32_t)node;
    }
    if (line->weight > state->rows.items[row].hottest_weight) {
        state->rows.items[row].hottest_weight = line->weight;
        state->rows.items[row].hottest_node = line->heaviest_node;
    }
}

/* `*line` is that of find_line, or 0 to have it found. */
static void add_within(struct costs *costs, size_t row, uint64_t node, uint32_t *line, bool counts)
{
    struct costs_state *state = costs->state;
    if (state->rows.items[row].last_cost == state->serial)
        return;
    state->rows.items[row].last_cost = state->serial;
    if (counts)
        parts_add(state->source.within, state->source_row, row);
    if (!*line)
        *line = find_line(costs, row, node);
    weigh_line(state, row, *line, node, costs->weight * 1e-12);
}

void costs_within(struct costs *costs, size_t row, uint64_t node)
{
    add_within(costs, row, node, &(uint32_t){0}, !costs->state->without_totals);
}

void costs_within_path(struct costs *costs, uint64_t node)
{
    struct costs_state *state = costs->state;
    if (!state->links)
        state->links = allocate(profile_node_count(costs->profile) + 1, sizeof *state->links);
    for (struct link *link; node; node = link->parent) {
        link = &state->links[node];
        if (!link->row) {
            link->parent = (uint32_t)profile_node(costs->profile, node)->parent;
            size_t row = costs->layout->row_of_node(costs, &node);
            link->row = row == NOT_FOUND ? NO_ROW : (uint32_t)row + 1;
            link->node = (uint32_t)node;
        }
        if (link->row != NO_ROW)
            add_within(costs, link->row - 1, link->node, &link->line, !state->without_totals);
    }
}

void costs_own(struct costs *costs, size_t row, uint64_t node)
{
    uint32_t line = find_line(costs, row, node);
    /* A leaf has nothing below it, so its total is known even without whole paths. */
    add_within(costs, row, node, &line, !costs->state->without_totals || costs->state->in_leaf);
    parts_add(costs->state->source.own, costs->state->source_row, row);
    weigh_line(costs->state, row, line, node, costs->weight);
}

uint64_t costs_hottest_node(const struct costs *costs, size_t row)
{
    return costs->state->rows.items[row].hottest_node;
}

void costs_set_place(struct costs *costs, size_t row, uint64_t node)
{
    const struct node *place = profile_node(costs->profile, node);
    table_set(costs->table, row, "file", cell_lasting(profile_text(costs->profile, place->file)));
    if (place->line)
        table_set(costs->table, row, "line", cell_integer((int64_t)place->line));
}

struct cell group_cell(uint64_t function, bool is_leaf)
{
    const char *group = function == OPENMP_LEAF ? "openmp" : "mpi";
    return cell_lasting(is_leaf ? group : "user");
}

struct cell node_path(struct table *table, struct profile *profile, uint64_t node)
{
    const struct node *at = profile_node(profile, node);
    uint32_t depth = at->depth;
    const char **names = table_allocate(table, depth * sizeof *names);
    for (size_t i = depth; i-- > 0; at = profile_node(profile, at->parent))
        names[i] = profile_text(profile, at->function);
    return (struct cell){CELL_PATH, depth, .path = names};
}
