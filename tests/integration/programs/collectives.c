/* Every collective on three ranks, with junk in each argument that is not significant.
 *
 * -DFORM=0 makes the blocking calls, 1 the non-blocking and 2 the persistent ones, started twice.
 * Each case is a region. Blocks hold 2 ints, or rank + 1 where they vary. */
#include <mpi.h>
#include <rankprof.h>
#include <stddef.h>

#if FORM == 0
#define CALL(Name, name, ...) MPI_##Name(__VA_ARGS__)
#elif FORM == 1
#define CALL(Name, name, ...)           \
    MPI_I##name(__VA_ARGS__, &request); \
    MPI_Wait(&request, MPI_STATUS_IGNORE)
#else
#define CALL(Name, name, ...)                                \
    MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &request); \
    for (int round = 0; round < 2; round++) {                \
        MPI_Start(&request);                                 \
        MPI_Wait(&request, MPI_STATUS_IGNORE);               \
    }                                                        \
    MPI_Request_free(&request)
#endif

#define CASE(label, Name, name, ...)        \
    rankprof_region_begin(#Name " " label); \
    CALL(Name, name, __VA_ARGS__);          \
    rankprof_region_end(#Name " " label)

/* A count and a datatype that are junk unless they are significant. */
#define BLOCK(significant, count) \
    (significant) ? (count) : 12345, (significant) ? MPI_INT : MPI_DATATYPE_NULL
#define BLOCKS(significant, counts)                                 \
    (significant) ? (counts) : NULL, (significant) ? places : NULL, \
        (significant) ? MPI_INT : MPI_DATATYPE_NULL
#define JUNK 12345, MPI_DATATYPE_NULL

MPI_Request request;
static int rank, out[64], in[64];
static const int rising[] = {1, 2, 3}, twos[] = {2, 2, 2}, places[] = {0, 8, 16};
static const int offsets[] = {0, 32, 64};

static void within_a_group(MPI_Comm world)
{
    int root = rank == 1, own = rank + 1, owns[] = {own, own, own};
    const void *out_or_in_place = root ? MPI_IN_PLACE : out;
    void *in_or_in_place = root ? MPI_IN_PLACE : in;
    MPI_Datatype kinds[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    MPI_Datatype own_kind[] = {kinds[rank], kinds[rank], kinds[rank]};
    MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};

    CASE("plain", Barrier, barrier, world);
    CASE("plain", Bcast, bcast, in, 2, MPI_INT, 1, world);
    CASE("in place", Reduce, reduce, out_or_in_place, in, 2, MPI_INT, MPI_SUM, 1, world);
    CASE("in place", Allreduce, allreduce, MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, world);
    CASE("plain", Scan, scan, out, in, 2, MPI_INT, MPI_SUM, world);
    CASE("plain", Exscan, exscan, out, in, 2, MPI_INT, MPI_SUM, world);
    CASE("plain", Reduce_scatter, reduce_scatter, out, in, rising, MPI_INT, MPI_SUM, world);
    CASE("in place", Reduce_scatter_block, reduce_scatter_block, MPI_IN_PLACE, in, 2, MPI_INT,
         MPI_SUM, world);
    CASE("plain", Gather, gather, out, 2, MPI_INT, in, BLOCK(root, 2), 1, world);
    CASE("in place", Gather, gather, out_or_in_place, BLOCK(!root, 2), in, BLOCK(root, 2), 1,
         world);
    CASE("in place", Gatherv, gatherv, out_or_in_place, BLOCK(!root, own), in, BLOCKS(root, rising),
         1, world);
#if SCATTER_WORKS
    CASE("in place", Scatter, scatter, out, BLOCK(root, 2), in_or_in_place, BLOCK(!root, 2), 1,
         world);
#endif
    CASE("in place", Scatterv, scatterv, out, BLOCKS(root, rising), in_or_in_place,
         BLOCK(!root, own), 1, world);
    CASE("in place", Allgather, allgather, MPI_IN_PLACE, JUNK, in, 2, MPI_INT, world);
    CASE("plain", Allgatherv, allgatherv, out, own, MPI_INT, in, rising, places, MPI_INT, world);
    CASE("in place", Allgatherv, allgatherv, MPI_IN_PLACE, JUNK, in, rising, places, MPI_INT,
         world);
    CASE("in place", Alltoall, alltoall, MPI_IN_PLACE, JUNK, in, 2, MPI_INT, world);
    CASE("plain", Alltoallv, alltoallv, out, rising, places, MPI_INT, in, owns, places, MPI_INT,
         world);
    CASE("in place", Alltoallv, alltoallv, MPI_IN_PLACE, BLOCKS(0, twos), in, twos, places, MPI_INT,
         world);
    CASE("plain", Alltoallw, alltoallw, out, twos, offsets, kinds, in, twos, offsets, own_kind,
         world);
    CASE("in place", Alltoallw, alltoallw, MPI_IN_PLACE, NULL, NULL, NULL, in, twos, offsets, ints,
         world);
}

/* Ranks 0 and 1 face rank 2. The root is rank 0. */
static void between_groups(MPI_Comm world)
{
    MPI_Comm group, inter;
    MPI_Comm_split(world, rank == 2, rank, &group);
    MPI_Intercomm_create(group, 0, world, rank == 2 ? 0 : 2, 0, &inter);
    int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
    CASE("inter", Bcast, bcast, in, 2, MPI_INT, root, inter);
    CASE("inter", Reduce, reduce, out, in, 2, MPI_INT, MPI_SUM, root, inter);
    CASE("inter", Gather, gather, out, BLOCK(rank == 2, 2), in, BLOCK(rank == 0, 2), root, inter);
#if SCATTER_WORKS
    CASE("inter", Scatter, scatter, out, BLOCK(rank == 0, 2), in, BLOCK(rank == 2, 2), root, inter);
#endif
    CASE("inter", Allgather, allgather, out, 2, MPI_INT, in, 2, MPI_INT, inter);
    CASE("inter", Alltoall, alltoall, out, 2, MPI_INT, in, 2, MPI_INT, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&group);
}

/* A line without wrap-around, and a star in which rank 0 sends to the others. */
static void among_neighbors(MPI_Comm world)
{
    MPI_Comm line, star;
    MPI_Aint spans[] = {0, 32};
    MPI_Datatype ints[] = {MPI_INT, MPI_INT};
    int hub[] = {0}, tips[] = {1, 2};
    MPI_Cart_create(world, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Dist_graph_create_adjacent(world, rank != 0, hub, twos, rank ? 0 : 2, tips, twos,
                                   MPI_INFO_NULL, 0, &star);
    CASE("line", Neighbor_allgather, neighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, line);
    CASE("line", Neighbor_alltoall, neighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT, line);
    CASE("star", Neighbor_allgatherv, neighbor_allgatherv, out, 2, MPI_INT, in, twos, places,
         MPI_INT, star);
    CASE("star", Neighbor_alltoallv, neighbor_alltoallv, out, rising, places, MPI_INT, in, &rank,
         places, MPI_INT, star);
    CASE("star", Neighbor_alltoallw, neighbor_alltoallw, out, twos, spans, ints, in, twos, spans,
         ints, star);
    MPI_Comm_free(&line);
    MPI_Comm_free(&star);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    within_a_group(MPI_COMM_WORLD);
    between_groups(MPI_COMM_WORLD);
    among_neighbors(MPI_COMM_WORLD);
    MPI_Finalize();
}
