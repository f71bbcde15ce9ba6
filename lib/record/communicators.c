/* Gives communicators an identity that all their members agree on. */
#include "record/communicators.h"

#include <stdlib.h>
#include <string.h>

#include "record/arena.h"
#include "record/pair_table.h"

static struct pair_table rows = {.slots = &pair_table_empty}; /* by origin and ordinal */
static struct communicator *_Atomic first_row;
static struct communicator *last_row;

static uint64_t members_hash(const struct member_list *list)
{
    uint64_t hash = (uint64_t)list->count;
    for (int index = 0; index < list->count; index++) {
        struct member member = member_at(list, index);
        hash = hash_combine(hash, (uint64_t)member.world << 32 | (uint32_t)member.rank);
    }
    return hash;
}

static uint64_t origin_hash(const struct communicator *description,
                            const struct communicator *parent)
{
    uint64_t hash =
        hash_combine(parent ? parent->identity : 0, text_hash(description->constructor, SIZE_MAX));
    /* The two sides of an intercommunicator see its groups in opposite order. */
    if (description->is_inter)
        return hash_combine(hash,
                            members_hash(&description->local) + members_hash(&description->peers));
    /* What each rank makes for itself alone shares one row. */
    return description->local.count == 1 ? hash
                                         : hash_combine(hash, members_hash(&description->local));
}

static bool keep_members(struct member_list *list)
{
    if (!list->members)
        return true;
    struct member *copy = arena_allocate((size_t)list->count * sizeof *copy);
    if (copy)
        memcpy(copy, list->members, (size_t)list->count * sizeof *copy);
    list->members = copy;
    return copy != NULL;
}

static struct communicator *add_row(const struct communicator *description, uint64_t origin,
                                    uint64_t ordinal)
{
    struct communicator *row = arena_allocate(sizeof *row);
    if (!row)
        return NULL;
    *row = *description;
    if (!keep_members(&row->local) || (row->is_inter && !keep_members(&row->peers)) ||
        !pair_table_insert(&rows, origin, ordinal, row))
        return NULL;
    if (!row->is_inter)
        row->peers = row->local;
    row->identity = hash_combine(origin, ordinal) >> 1; /* fits a signed SQL integer */
    row->row = last_row ? last_row->row + 1 : 1;
    *(last_row ? &last_row->next : &first_row) = row;
    last_row = row;
    return row;
}

/* Keeps only the sizes, which the byte counts of collectives need. Such stand-ins are shared, so
 * there are no more of them than there are shapes of communicator. */
static struct communicator *without_row(const struct communicator *description)
{
    static struct pair_table shapes = {.slots = &pair_table_empty};
    uint64_t sizes = (uint64_t)description->local.count << 32 | (uint32_t)description->peers.count;
    uint64_t place = (uint64_t)description->rank << 1 | description->is_inter;
    struct communicator *shape = pair_table_find(&shapes, sizes, place);
    if (shape)
        return shape;
    shape = malloc(sizeof *shape);
    if (!shape || !pair_table_insert(&shapes, sizes, place, shape)) {
        free(shape);
        return NULL;
    }
    *shape = *description;
    shape->local.members = shape->peers.members = NULL;
    return shape;
}

struct communicator *communicator_acquire(const struct communicator *description,
                                          const struct communicator *parent)
{
    uint64_t origin = origin_hash(description, parent);
    uint64_t ordinal = 0;
    struct communicator *row;
    while ((row = pair_table_find(&rows, origin, ordinal)) && row->is_live)
        ordinal++;
    if (!row && !(row = add_row(description, origin, ordinal)))
        return without_row(description);
    row->is_live = true;
    return row;
}

void communicator_release(struct communicator *communicator)
{
    communicator->is_live = false;
}

void communicators_save(struct encoder *encoder)
{
    for (const struct communicator *row = first_row; row; row = row->next) {
        char name[MAX_COMMUNICATOR_NAME] = "";
        memcpy(name, row->name, sizeof name - 1);
        ENCODE_ROW(encoder, communicators, .identity = row->identity,
                   .name = encoder_text(encoder, name[0] ? name : NULL),
                   .size = (uint64_t)row->local.count + (row->is_inter ? row->peers.count : 0),
                   .constructor = encoder_text(encoder, row->constructor), .frame = row->frame);
    }
}
