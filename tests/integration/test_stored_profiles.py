"""Profiles that were stored in an earlier version of the formats still give their values."""
import shutil

import pytest
from rank_files import SECOND, Rank, query
from support import SOURCE, by, rankprof, view

DATA = SOURCE / "tests" / "data"


@pytest.fixture(params=["format-1", "format-1.db"])
def stored(request):
    """A directory is copied, since reading it writes the merged file."""
    path = DATA / request.param
    if path.is_file():
        return path
    return shutil.copytree(path, "result", copy_function=shutil.copyfile)


def test_counts_bytes_and_peers_are_those_of_the_ring(stored):
    row = by("function", view(stored, "mpi"))["MPI_Sendrecv_replace"]
    assert (row["calls"], row["bytes_sent"], row["bytes_received"]) == (200, 160000, 160000)
    matrix = [(row["source"], row["destination"], row["bytes"]) for row in view(stored, "matrix")]
    assert sorted(matrix) == [(0, 1, 80000), (1, 0, 80000)]
    ranks = [(row["host"], row["state"]) for row in view(stored, "ranks")]
    assert ranks == [("node01", "finished")] * 2


def test_the_merged_file_needs_neither_program_nor_source():
    site = by("function", view(DATA / "format-1.db", "sites"))["MPI_Sendrecv_replace"]
    assert site["path"] == ["main", "pass_on"] and site["line"] == 6
    assert query(DATA / "format-1.db", "SELECT text FROM source_lines WHERE line = 6") == [
        ((DATA / "ring.c").read_text().splitlines()[5],)]


def test_accesses_that_were_recorded_without_regions_count_for_the_run_and_for_no_region():
    rank = Rank(0, 1)
    rank.add("regions", parent=0, name="solve")
    rank.add("access_threads", thread=0, bursts=100, observed=10**8, burst_time=SECOND,
             native_time=9 * SECOND, counted_time=9 * SECOND)
    rank.add("access_sites", frame=rank.frame(["main"]), kind=0, accesses=10**9, fetches=10**8,
             narrow_fetches=10**8)
    rank.write()
    assert by("cache_bytes", view("result", "cache"))[32 << 10]["miss_ratio"] == pytest.approx(0.1)
    answer = rankprof("report", "result", "--view", "cache", "--region", "solve")
    assert "without their regions" in " ".join((answer.stdout + answer.stderr).split())
