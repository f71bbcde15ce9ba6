/* Works out the value of groups of rows on each process, one block of processes at a time. */
#include <string.h>

#include "profile/selection.h"

/* One grouping of a chain, with its members sorted by row. */
struct term {
    const struct grouping *grouping;
    enum column_role role;
    uint32_t *ends; /* row n is in groups[ends[n - 1]] up to groups[ends[n]] */
    uint32_t *groups;
    struct stored_block *blocks; /* those still to come; NULL if there are none */
    size_t block_count;
};

struct evaluation {
    struct selection *selection;
    ARRAY(struct term) terms;
    struct run_cursor cursor;
    const struct stored_block *block;
    uint32_t *places;        /* for each group, its index in `touched` plus one */
    ARRAY(uint32_t) touched; /* the groups that have a row in this block */
    ARRAY(uint64_t) values;  /* block->slot_count for each of them */
};

/* Groups that are `answered` are left out; that may be NULL. */
static void add_term(struct evaluation *evaluation, const struct grouping *grouping,
                     const bool *answered)
{
    struct profile *profile = evaluation->selection->profile;
    size_t row_count = profile_rows(profile, grouping->table)->count;
    struct term term = {
        .grouping = grouping,
        .role = layout_of(grouping->table)->columns[grouping->column].role,
        .ends = allocate(row_count + 2, sizeof *term.ends),
        .groups = allocate(grouping->member_count, sizeof *term.groups),
    };
    const struct member *members = grouping->members;
    for (size_t i = 0; i < grouping->member_count; i++)
        term.ends[members[i].row + 1] += !answered || !answered[members[i].group];
    for (size_t row = 1; row <= row_count; row++)
        term.ends[row + 1] += term.ends[row];
    if (term.ends[row_count + 1])
        term.blocks = table_blocks(profile, grouping->table, &term.block_count);
    for (size_t i = 0; i < grouping->member_count; i++)
        if (!answered || !answered[members[i].group])
            term.groups[term.ends[members[i].row]++] = members[i].group;
    *ARRAY_APPEND(&evaluation->terms) = term;
}

static void evaluation_start(struct evaluation *evaluation, struct selection *selection,
                             const struct grouping *grouping, const bool *answered)
{
    *evaluation = (struct evaluation){
        .selection = selection,
        .places = allocate(grouping->group_count, sizeof *evaluation->places),
    };
    for (; grouping; grouping = grouping->plus)
        add_term(evaluation, grouping, answered);
}

static uint64_t *values_of_group(struct evaluation *evaluation, uint32_t group)
{
    size_t width = evaluation->block->slot_count;
    if (!evaluation->places[group]) {
        *ARRAY_APPEND(&evaluation->touched) = group;
        evaluation->places[group] = (uint32_t)evaluation->touched.count;
        memset(ARRAY_EXTEND(&evaluation->values, width), 0xff, width * sizeof(uint64_t));
    }
    return evaluation->values.items + (evaluation->places[group] - 1) * width;
}

static void add_run(struct evaluation *evaluation, const struct term *term)
{
    const struct block_run *run = evaluation->cursor.run;
    const uint32_t *group = term->groups + term->ends[run->row - 1];
    const uint32_t *end = term->groups + term->ends[run->row];
    if (group == end)
        return;
    const uint64_t *values = cursor_values(&evaluation->cursor, term->grouping->column);
    const uint64_t *slots = cursor_slots(&evaluation->cursor);
    for (size_t count = run->count; group < end; group++) {
        uint64_t *totals = values_of_group(evaluation, *group);
        if (term->role == ROLE_SUM) /* by far the most common, so it gets a loop without the role */
            for (size_t i = 0; i < count; i++)
                totals[slots[i]] = unite_values(ROLE_SUM, totals[slots[i]], values[i]);
        else
            for (size_t i = 0; i < count; i++)
                totals[slots[i]] = unite_values(term->role, totals[slots[i]], values[i]);
    }
}

static void forget_unchosen(struct evaluation *evaluation, const uint32_t *processes)
{
    size_t width = evaluation->block->slot_count;
    for (size_t slot = 0; slot < width; slot++)
        if (!evaluation->selection->chosen[processes[slot]])
            for (size_t i = 0; i < evaluation->touched.count; i++)
                evaluation->values.items[i * width + slot] = FORMAT_UNKNOWN;
}

/* Fills in the values of the next block, and returns its processes; NULL after the last. */
static const uint32_t *evaluation_next(struct evaluation *evaluation)
{
    struct profile *profile = evaluation->selection->profile;
    struct term *terms = evaluation->terms.items;
    while (evaluation->touched.count)
        evaluation->places[evaluation->touched.items[--evaluation->touched.count]] = 0;
    evaluation->values.count = 0;
    const struct stored_block *block = NULL;
    for (struct term *term = terms; term < terms + evaluation->terms.count; term++)
        if (term->blocks && (!block || term->blocks->first_slot < block->first_slot))
            block = term->blocks;
    if (!block)
        return NULL;
    evaluation->block = block;
    bool chosen = block_is_chosen(profile, block, evaluation->selection->chosen);
    for (struct term *term = terms; term < terms + evaluation->terms.count; term++) {
        if (!term->blocks || term->blocks->first_slot != block->first_slot)
            continue;
        if (term->blocks->slot_count != block->slot_count)
            reader_damaged(profile);
        if (chosen)
            cursor_start(&evaluation->cursor, profile, term->grouping->table, term->blocks);
        while (chosen && cursor_next(&evaluation->cursor))
            add_run(evaluation, term);
        term->blocks = --term->block_count ? term->blocks + 1 : NULL;
    }
    forget_unchosen(evaluation, profile->process_of_slot + block->first_slot);
    return profile->process_of_slot + block->first_slot;
}

static void evaluation_end(struct evaluation *evaluation)
{
    for (size_t i = 0; i < evaluation->terms.count; i++) {
        free(evaluation->terms.items[i].ends);
        free(evaluation->terms.items[i].groups);
    }
    free(evaluation->terms.items);
    free(evaluation->places);
    free(evaluation->touched.items);
    free(evaluation->values.items);
    cursor_free(&evaluation->cursor);
}

/* Answers the groups that have at most one row, and returns a flag for each group. */
static bool *use_stored_spreads(struct selection *selection, const struct grouping *first,
                                struct spread *spreads)
{
    for (const struct grouping *grouping = first; grouping; grouping = grouping->plus)
        if (!selection_is_whole(selection, grouping->table))
            return NULL;
    bool *answered = memset(allocate(first->group_count, sizeof(bool)), true, first->group_count);
    for (const struct grouping *grouping = first; grouping; grouping = grouping->plus) {
        const struct spread *stored =
            grouping->member_count
                ? stored_spreads(selection->profile, grouping->table, grouping->column)
                : NULL;
        for (size_t i = 0; stored && i < grouping->member_count; i++) {
            const struct member *member = &grouping->members[i];
            if (!stored[member->row - 1].holders ||
                !selection_has_row(selection, grouping->table, member->row))
                continue;
            answered[member->group] &= !spreads[member->group].holders;
            spreads[member->group] =
                answered[member->group] ? stored[member->row - 1] : (struct spread){0};
        }
    }
    return answered;
}

struct spread *selection_spreads(struct selection *selection, const struct grouping *grouping)
{
    struct spread *spreads = allocate(grouping->group_count, sizeof *spreads);
    bool *answered = use_stored_spreads(selection, grouping, spreads);
    struct evaluation evaluation;
    evaluation_start(&evaluation, selection, grouping, answered);
    for (const uint32_t *processes; (processes = evaluation_next(&evaluation));) {
        size_t width = evaluation.block->slot_count;
        for (size_t i = 0; i < evaluation.touched.count; i++) {
            struct spread spread = spread_of(evaluation.values.items + i * width, width, processes);
            spread_add(&spreads[evaluation.touched.items[i]], &spread);
        }
    }
    evaluation_end(&evaluation);
    free(answered);
    return spreads;
}

uint64_t *selection_values(struct selection *selection, const struct grouping *grouping)
{
    size_t process_count = selection->profile->process_count;
    uint64_t *values = reallocate(NULL, grouping->group_count, process_count * sizeof *values);
    memset(values, 0xff, grouping->group_count * process_count * sizeof *values);
    struct evaluation evaluation;
    evaluation_start(&evaluation, selection, grouping, NULL);
    for (const uint32_t *processes; (processes = evaluation_next(&evaluation));) {
        const uint64_t *value = evaluation.values.items;
        for (size_t i = 0; i < evaluation.touched.count; i++)
            for (size_t slot = 0; slot < evaluation.block->slot_count; slot++)
                values[evaluation.touched.items[i] * process_count + processes[slot]] = *value++;
    }
    evaluation_end(&evaluation);
    return values;
}
