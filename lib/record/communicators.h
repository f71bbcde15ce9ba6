/* Communicators as the profile knows them. A row outlives its handle, and serves again for the next
 * communicator that is made in the same way. */
#ifndef RANKPROF_RECORD_COMMUNICATORS_H
#define RANKPROF_RECORD_COMMUNICATORS_H

#include "format/encoder.h"

enum {
    MAX_COMMUNICATOR_NAME = 128,
    UNKNOWN_RANK = -1,
};

/* A process of the launch. */
struct member {
    uint32_t world; /* 0, or the token of a spawned job */
    int32_t rank;   /* in that world, or UNKNOWN_RANK */
};

struct member_list {
    int count;
    uint32_t world;               /* without `members`, the list is this world's ranks in order */
    const struct member *members; /* lives for ever in a row */
};

struct communicator {
    uint32_t row; /* 0 for one that came after the memory cap, whose peers are not known */
    int rank;
    struct member_list local;
    struct member_list peers; /* the remote group, or else the local one again */
    bool is_inter;
    bool is_live;
    uint64_t identity;
    uint64_t spawns;
    const char *constructor;
    uint32_t frame;
    char name[MAX_COMMUNICATOR_NAME];
    struct communicator *_Atomic next;
};

static inline struct member member_at(const struct member_list *list, int index)
{
    if (index < 0 || index >= list->count)
        return (struct member){0, UNKNOWN_RANK};
    return list->members ? list->members[index] : (struct member){list->world, index};
}

/* Returns the row for a new communicator, of which the caller has filled in the rank, the groups,
 * the constructor and the frame. Every member gets the same identity without a message: it comes
 * from the parent, the constructor, the members, and the number of live communicators that agree in
 * all three. The parent may be NULL. Returns NULL if memory has run out. One thread at a time, as
 * for communicator_release. */
struct communicator *communicator_acquire(const struct communicator *description,
                                          const struct communicator *parent);
void communicator_release(struct communicator *communicator);

/* Call after saving the calls that refer to communicators. */
void communicators_save(struct encoder *encoder);

#endif
