/* Looks up a group's processes in this world, and then in the communicators to other worlds. */
#include "wrappers/members.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "wrappers/lifecycle.h"

enum {
    CHUNK = 32,
};

/* A group whose members are known. */
struct bridge {
    struct bridge *next;
    MPI_Comm handle;
    bool remote;
    struct member_list list;
};

static struct bridge *bridges;
static pthread_mutex_t bridges_lock = PTHREAD_MUTEX_INITIALIZER;

static MPI_Group group_of(MPI_Comm handle, bool remote)
{
    MPI_Group group = MPI_GROUP_NULL;
    (remote ? PMPI_Comm_remote_group : PMPI_Comm_group)(handle, &group);
    return group;
}

/* Open MPI searches the whole target group for each rank, which is quadratic in a large job. Most
 * groups are evenly spaced, so try the few ranks that would continue the two before. */
static bool translate_by_guess(MPI_Group group, const int *ranks, int count, MPI_Group known,
                               int known_size, const struct member *before, int *found)
{
    long stride = (long)before[1].rank - before[0].rank;
    long first = before[1].rank + stride;
    long last = before[1].rank + stride * count;
    if (!stride || MIN(first, last) < 0 || MAX(first, last) >= known_size)
        return false;
    MPI_Group guess;
    PMPI_Group_range_incl(known, 1, (int[][3]){{(int)first, (int)last, (int)stride}}, &guess);
    PMPI_Group_translate_ranks(group, count, ranks, guess, found);
    PMPI_Group_free(&guess);
    for (int i = 0; i < count; i++) {
        if (found[i] == MPI_UNDEFINED)
            return false;
        found[i] = (int)(first + stride * found[i]);
    }
    return true;
}

/* Fills in the members that belong to the known group, and frees that. */
static void look_up(MPI_Group group, struct member *members, int size, MPI_Group known,
                    const struct member_list *list)
{
    int known_size = 0;
    if (known == MPI_GROUP_NULL || PMPI_Group_size(known, &known_size) != MPI_SUCCESS)
        return;
    for (int start = 0; start < size; start += CHUNK) {
        int count = MIN(CHUNK, size - start);
        int ranks[CHUNK], found[CHUNK];
        for (int i = 0; i < count; i++)
            ranks[i] = start + i;
        if (!start ||
            !translate_by_guess(group, ranks, count, known, known_size, &members[start - 2], found))
            PMPI_Group_translate_ranks(group, count, ranks, known, found);
        for (int i = 0; i < count; i++) {
            if (found[i] != MPI_UNDEFINED && members[start + i].rank == UNKNOWN_RANK)
                members[start + i] = member_at(list, found[i]);
        }
    }
    PMPI_Group_free(&known);
}

static bool has_unknown(const struct member *members, int size)
{
    for (int i = 0; i < size; i++) {
        if (members[i].rank == UNKNOWN_RANK)
            return true;
    }
    return false;
}

static struct member_list translate(MPI_Group group)
{
    struct member_list world = world_members();
    struct member_list list = {.world = world.world};
    PMPI_Group_size(group, &list.count);
    struct member *members = malloc((size_t)list.count * sizeof *members);
    if (members) {
        for (int i = 0; i < list.count; i++)
            members[i] = (struct member){0, UNKNOWN_RANK};
        look_up(group, members, list.count, world_group(), &world);
        pthread_mutex_lock(&bridges_lock);
        for (const struct bridge *bridge = bridges; bridge && has_unknown(members, list.count);
             bridge = bridge->next)
            look_up(group, members, list.count, group_of(bridge->handle, bridge->remote),
                    &bridge->list);
        pthread_mutex_unlock(&bridges_lock);
    }
    list.members = members;
    PMPI_Group_free(&group);
    return list;
}

void members_describe(MPI_Comm handle, struct communicator *description)
{
    int is_inter = 0;
    PMPI_Comm_rank(handle, &description->rank);
    PMPI_Comm_test_inter(handle, &is_inter);
    description->is_inter = is_inter;
    description->local =
        handle == MPI_COMM_WORLD ? world_members() : translate(group_of(handle, false));
    description->peers = is_inter ? translate(group_of(handle, true)) : description->local;
}

void members_release(struct communicator *description)
{
    free((void *)description->local.members);
    if (description->is_inter)
        free((void *)description->peers.members);
}

static void add_bridge(MPI_Comm handle, bool remote, struct member_list list)
{
    struct bridge *bridge = malloc(sizeof *bridge);
    if (!bridge)
        return;
    pthread_mutex_lock(&bridges_lock);
    *bridge = (struct bridge){bridges, handle, remote, list};
    bridges = bridge;
    pthread_mutex_unlock(&bridges_lock);
}

static bool leaves_world(const struct member_list *list)
{
    uint32_t own = world_members().world;
    for (int i = 0; list->members && i < list->count; i++) {
        if (list->members[i].world != own && list->members[i].rank != UNKNOWN_RANK)
            return true;
    }
    return false;
}

void members_remember(MPI_Comm handle, const struct communicator *communicator)
{
    if (communicator && leaves_world(&communicator->local))
        add_bridge(handle, false, communicator->local);
    if (communicator && communicator->is_inter && leaves_world(&communicator->peers))
        add_bridge(handle, true, communicator->peers);
}

void members_introduce(MPI_Comm handle, struct member_list remote)
{
    add_bridge(handle, true, remote);
}

void members_forget(MPI_Comm handle)
{
    pthread_mutex_lock(&bridges_lock);
    for (struct bridge **link = &bridges; *link;) {
        struct bridge *bridge = *link;
        if (bridge->handle == handle) {
            *link = bridge->next;
            free(bridge);
        } else {
            link = &bridge->next;
        }
    }
    pthread_mutex_unlock(&bridges_lock);
}
