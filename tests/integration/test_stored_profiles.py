"""Profiles that were stored in an earlier version of the formats still give their values."""
import shutil

import pytest
from rank_files import query
from support import SOURCE, by, view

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
