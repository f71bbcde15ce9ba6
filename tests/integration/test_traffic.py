"""Bytes, peers and communicators are exact for every family of calls."""
import collections

import pytest

from support import (MPI, PREFIX, build, by, has_function, line_of, matrix, profile, rankprof,
                     traffic, view)

INCLUDE = f"-I{PREFIX / 'include'}"


def case(name, ranks):
    return profile(ranks, build("messages.c"), name)


def with_bytes(result):
    return {name: row for name, row in traffic(result).items() if row[1] or row[2]}


def test_each_send_mode_and_each_way_to_complete():
    result = case("modes", 2)
    modes = "Send Bsend Ssend Rsend Isend Ibsend Issend Irsend".split()
    assert with_bytes(result) == {
        "Irecv": (8, 0, 255), **{name: (1, 2 ** i, 0) for i, name in enumerate(modes)}}
    assert matrix(result) == {(0, 1): (8, 255)}
    sizes = [row for row in view(result, "sizes") if row["function"] == "MPI_Irecv"]
    assert sorted((row["min_bytes"], row["max_bytes"], row["calls"]) for row in sizes) == [
        (2 ** i, 2 ** (i + 1) - 1, 1) for i in range(8)]


def test_cancelled_freed_null_and_unstarted_requests():
    result = case("odd_requests", 2)
    assert with_bytes(result) == {"Isend": (4, 20, 0), "Imrecv": (2, 0, 20),
                                  "Sendrecv": (2, 41, 41), "Sendrecv_replace": (2, 40, 40)}
    assert matrix(result) == {(0, 1): (3, 10 + 20 + 40), (1, 0): (2, 10 + 21)}


def test_a_persistent_request_whose_handle_mpi_replaces():
    assert matrix(case("buffered", 2)) == {(0, 1): (3, 3 << 20)}


def rings(*orders_and_sizes):
    expected = collections.defaultdict(lambda: (0, 0))
    for order, size in orders_and_sizes:
        for pair in zip(order, order[1:] + order[:1]):
            expected[pair] = (expected[pair][0] + 1, expected[pair][1] + size)
    return expected


def test_ranks_are_translated_and_communicators_united():
    result = case("translation", 4)
    assert matrix(result) == rings(([3, 2, 1, 0], 1), ([0, 2], 10), ([1, 3], 10), ([0, 3], 100),
                                   ([1, 2], 100), ([0, 1], 1000), ([2, 3], 1000))
    rows = view(result, "communicators")
    (even,) = [row for row in rows if row["name"] == "even"]
    assert even["size"] == 2
    assert f"messages.c:{line_of('messages.c', 'the halves')}" in even["created_at"]
    # Twenty duplicates in turn are one row, with a barrier and a free for each of four ranks.
    assert [row["size"] for row in rows if row["calls"] == 20 * 2 * 4] == [4]


def test_a_wide_communicator_is_translated():
    if not MPI.startswith("Open MPI"):
        pytest.skip("MPICH spins, so 40 ranks would take minutes on a small machine")
    ranks = list(range(40))
    assert matrix(case("wide", 40)) == rings((ranks[::-1], 1), (ranks[:37] + [38, 39, 37], 10))


def test_a_reused_datatype_handle_has_its_new_size():
    assert traffic(case("reused_type", 1))["Bcast"] == (3, 4 + 8 + 12, 0)


def test_one_sided_calls_count_in_the_direction_of_the_data():
    result = case("one_sided", 2)
    assert with_bytes(result) == {
        "Put": (1, 4, 0), "Get": (1, 0, 8), "Accumulate": (1, 12, 0), "Get_accumulate": (1, 16, 16),
        "Fetch_and_op": (1, 0, 4), "Compare_and_swap": (1, 8, 4), "Rput": (1, 20, 0),
        "Rget": (1, 0, 24)}
    assert matrix(result) == {(0, 1): (5, 60), (1, 0): (5, 56)}


def test_files_count_what_was_really_read_and_written():
    (row,) = view(case("files", 1), "files")
    assert (row["name"], row["bytes_written"], row["bytes_read"]) == ("data file", 700, 50 + 30)


def test_more_than_four_gibibytes():
    result, size = case("huge", 2), 5 << 30
    large = {"Bcast_c": (2, 2 * size, 0)} if has_function("MPI_Bcast_c") else {}
    assert with_bytes(result) == {"Send": (1, size, 0), "Recv": (1, 0, size), **large}
    assert matrix(result) == {(0, 1): (1, size)}


def test_partitioned_and_two_way_requests():
    if not has_function("MPI_Psend_init"):
        pytest.skip(f"{MPI} has no partitioned communication")
    result = case("version_4", 2)
    large = {"Allgatherv_c": (2, 8, 16)} if has_function("MPI_Allgatherv_c") else {}
    assert with_bytes(result) == {"Start": (4, 320, 320), "Isendrecv": (2, 14, 14), **large}
    assert matrix(result) == {(0, 1): (3, 327), (1, 0): (1, 7)}


def test_a_program_that_uses_only_sessions():
    if not has_function("MPI_Session_init"):
        pytest.skip(f"{MPI} has no sessions")
    result = profile(2, build("sessions.c"))
    assert matrix(result) == {(1, 0): (1, 12)}
    assert view(result, "summary")[0]["complete"]


# The ints that ranks 0, 1 and 2 send and receive.
ALL = (2, 2, 2)
COLLECTIVES = {
    "Barrier plain": ((0, 0, 0), (0, 0, 0)),
    "Bcast plain": ((0, 2, 0), (2, 0, 2)),
    "Reduce in place": (ALL, (0, 2, 0)),
    "Allreduce in place": (ALL, ALL),
    "Scan plain": (ALL, ALL),
    "Exscan plain": (ALL, (0, 2, 2)),
    "Reduce_scatter plain": ((6, 6, 6), (1, 2, 3)),
    "Reduce_scatter_block in place": ((6, 6, 6), ALL),
    "Gather plain": (ALL, (0, 6, 0)),
    "Gather in place": (ALL, (0, 6, 0)),
    "Gatherv in place": ((1, 2, 3), (0, 6, 0)),
    "Scatter in place": ((0, 6, 0), ALL),
    "Scatterv in place": ((0, 6, 0), (1, 2, 3)),
    "Allgather in place": (ALL, (6, 6, 6)),
    "Allgatherv plain": ((1, 2, 3), (6, 6, 6)),
    "Allgatherv in place": ((1, 2, 3), (6, 6, 6)),
    "Alltoall in place": ((6, 6, 6), (6, 6, 6)),
    "Alltoallv plain": ((6, 6, 6), (3, 6, 9)),
    "Alltoallv in place": ((6, 6, 6), (6, 6, 6)),
    "Alltoallw plain": ((6.5, 6.5, 6.5), (1.5, 6, 12)),
    "Alltoallw in place": ((6, 6, 6), (6, 6, 6)),
    "Bcast inter": ((2, 0, 0), (0, 0, 2)),
    "Reduce inter": ((0, 0, 2), (2, 0, 0)),
    "Gather inter": ((0, 0, 2), (2, 0, 0)),
    "Scatter inter": ((2, 0, 0), (0, 0, 2)),
    "Allgather inter": (ALL, (2, 2, 4)),
    "Alltoall inter": ((2, 2, 4), (2, 2, 4)),
    "Neighbor_allgather line": (ALL, (2, 4, 2)),
    "Neighbor_alltoall line": ((2, 4, 2), (2, 4, 2)),
    "Neighbor_allgatherv star": ((2, 0, 0), (0, 2, 2)),
    "Neighbor_alltoallv star": ((3, 0, 0), (0, 1, 2)),
    "Neighbor_alltoallw star": ((4, 0, 0), (0, 2, 2)),
}


@pytest.mark.parametrize("form", range(3), ids=["blocking", "non-blocking", "persistent"])
def test_collectives_count_only_significant_buffers(form):
    if form == 2 and not has_function("MPI_Bcast_init"):
        pytest.skip(f"{MPI} has no persistent collectives")
    # MPI_Scatter_init aborts in MPICH 4.0 even without the profiler.
    scatter_works = not (form == 2 and MPI.startswith("MPICH 4.0"))
    expected = {name: sides for name, sides in COLLECTIVES.items()
                if scatter_works or not name.startswith("Scatter ")}
    result = profile(3, build("collectives.c", INCLUDE, f"-DFORM={form}",
                              f"-DSCATTER_WORKS={scatter_works:d}"))
    found = collections.defaultdict(lambda: ([0, 0, 0], [0, 0, 0]))
    scale = 4 * (2 if form == 2 else 1)
    for line in rankprof("query", result, "--format", "csv", """
            SELECT name, rank, sum(bytes_sent), sum(bytes_received) FROM calls_by_rank
            JOIN regions ON regions.id = region GROUP BY 1, 2""").stdout.splitlines()[1:]:
        name, rank, sent, received = line.split(",")
        found[name][0][int(rank)] = int(sent) / scale
        found[name][1][int(rank)] = int(received) / scale
    assert {name: tuple(map(tuple, sides)) for name, sides in found.items()} == expected
    assert matrix(result) == {}
    assert len(by("region", view(result, "regions"))) == len(expected)
