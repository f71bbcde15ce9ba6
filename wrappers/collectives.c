/* Adds up the buffers of collective calls. */
#include "wrappers/collectives.h"

static uint64_t block_bytes(const struct call *call, const struct blocks *blocks, int index)
{
    MPI_Count count = blocks->count;
    if (blocks->counts && blocks->count_width == sizeof(int))
        count = ((const int *)blocks->counts)[index];
    else if (blocks->counts)
        count = ((const MPI_Count *)blocks->counts)[index];
    if (!blocks->types || count <= 0)
        return bytes_of(count, blocks->type);
    size_t width = call->fortran ? sizeof(MPI_Fint) : sizeof(MPI_Datatype);
    const char *type = (const char *)blocks->types + (size_t)index * width;
    return bytes_of(count, handle_at(HANDLE_TYPE, type, call->fortran));
}

static uint64_t total_bytes(const struct call *call, const struct blocks *blocks, int count)
{
    if (!blocks->counts)
        return bytes_of(blocks->count * count, blocks->type);
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += block_bytes(call, blocks, i);
    return bytes;
}

static uint64_t all_peers(const struct call *call, const struct blocks *blocks)
{
    return total_bytes(call, blocks, call->communicator->peers.count);
}

/* In place, a rank's own share is described by its block of the whole. */
static uint64_t own_share(const struct call *call, bool in_place, const struct blocks *own,
                          const struct blocks *all)
{
    return in_place ? block_bytes(call, all, call->communicator->rank) : block_bytes(call, own, 0);
}

void note_reduce(struct call *call, MPI_Count count, handle_key type, int root)
{
    struct rooted role = note_root(call, root);
    uint64_t bytes = role.is_root || role.has_share ? bytes_of(count, type) : 0;
    note_volume(call, role.has_share ? bytes : 0, role.is_root ? bytes : 0);
}

void note_exclusive_scan(struct call *call, MPI_Count count, handle_key type)
{
    uint64_t bytes = bytes_of(count, type);
    if (call->communicator)
        note_volume(call, bytes, call->communicator->rank ? bytes : 0);
}

void note_reduce_scatter(struct call *call, const struct blocks *blocks)
{
    if (call->communicator)
        note_volume(call, total_bytes(call, blocks, call->communicator->local.count),
                    block_bytes(call, blocks, call->communicator->rank));
}

void note_gather(struct call *call, bool in_place, const struct blocks *own,
                 const struct blocks *all, int root)
{
    struct rooted role = note_root(call, root);
    note_volume(call, role.has_share ? own_share(call, in_place && role.is_root, own, all) : 0,
                role.is_root ? all_peers(call, all) : 0);
}

void note_scatter(struct call *call, bool in_place, const struct blocks *own,
                  const struct blocks *all, int root)
{
    note_gather(call, in_place, own, all, root);
    note_volume(call, call->received, call->sent);
}

void note_allgather(struct call *call, bool in_place, const struct blocks *own,
                    const struct blocks *all)
{
    if (call->communicator)
        note_volume(call, own_share(call, in_place, own, all), all_peers(call, all));
}

void note_alltoall(struct call *call, bool in_place, const struct blocks *out,
                   const struct blocks *in)
{
    if (call->communicator)
        note_volume(call, all_peers(call, in_place ? in : out), all_peers(call, in));
}

struct neighborhood {
    MPI_Comm communicator;
    bool is_cartesian;
    int sources;
    int destinations;
};

static struct neighborhood neighborhood_of(handle_key key)
{
    struct neighborhood around = {.communicator = communicator_of(key)};
    int topology = MPI_UNDEFINED, number = 0;
    PMPI_Topo_test(around.communicator, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(around.communicator, &number);
        around.is_cartesian = true;
        around.sources = around.destinations = 2 * number;
    } else if (topology == MPI_GRAPH) {
        PMPI_Comm_rank(around.communicator, &number);
        PMPI_Graph_neighbors_count(around.communicator, number, &around.sources);
        around.destinations = around.sources;
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(around.communicator, &around.sources, &around.destinations,
                                        &number);
    }
    return around;
}

/* At the edge of a grid the neighbour is MPI_PROC_NULL, and its block is left alone. */
static bool exists(const struct neighborhood *around, int index)
{
    int ranks[2] = {0, 0};
    if (around->is_cartesian)
        PMPI_Cart_shift(around->communicator, index / 2, 1, &ranks[0], &ranks[1]);
    return ranks[index % 2] != MPI_PROC_NULL;
}

static uint64_t neighbor_bytes(const struct call *call, const struct neighborhood *around,
                               const struct blocks *blocks, int count)
{
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += exists(around, i) ? block_bytes(call, blocks, i) : 0;
    return bytes;
}

void note_neighbor_allgather(struct call *call, const struct blocks *own, const struct blocks *in,
                             handle_key communicator)
{
    struct neighborhood around = neighborhood_of(communicator);
    bool sends = neighbor_bytes(call, &around, own, around.destinations) > 0;
    note_volume(call, sends ? block_bytes(call, own, 0) : 0,
                neighbor_bytes(call, &around, in, around.sources));
}

void note_neighbor_alltoall(struct call *call, const struct blocks *out, const struct blocks *in,
                            handle_key communicator)
{
    struct neighborhood around = neighborhood_of(communicator);
    note_volume(call, neighbor_bytes(call, &around, out, around.destinations),
                neighbor_bytes(call, &around, in, around.sources));
}
