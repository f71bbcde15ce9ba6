"""The clusters view finds planted groups and outliers, and makes none out of noise."""
import random

from other_tools import Timer, write_tau
from support import rankprof, view


def clusters_of(tmp_path, extra_work, ranks=200, noise=0.1, options=()):
    """Each rank relaxes for about 4 s of 10, does its extra work, and waits for the rest."""
    generator = random.Random(7)
    for rank in range(ranks):
        seconds = {"relax": generator.gauss(4, noise), **extra_work(rank)}
        seconds["MPI_Allreduce()"] = 10 - sum(seconds.values())
        timers = [Timer(name, 1, value * 1e6, value * 1e6) for name, value in seconds.items()]
        write_tau(tmp_path / "tau", rank, [Timer("main", 1, 0, 1e7), *timers])
    rankprof("import", tmp_path / "tau", "-o", tmp_path / "profile.db")
    return view(tmp_path / "profile.db", "clusters", *options)


def test_noise_is_one_cluster(tmp_path):
    (cluster,) = clusters_of(tmp_path, lambda rank: {}, noise=0.25)
    assert cluster["members"] == list(range(200)) and not cluster["outlier"]


def test_groups_and_an_outlier_are_told_apart_by_their_functions(tmp_path):
    def extra_work(rank):
        return {"write_output": 2} if rank == 77 else {"boundary": 2} if rank < 24 else {}

    usual, boundary, writer = clusters_of(tmp_path, extra_work)
    assert usual["members"] == [rank for rank in range(24, 200) if rank != 77]
    assert (boundary["members"], boundary["outlier"]) == (list(range(24)), False)
    assert (writer["members"], writer["outlier"]) == ([77], True)
    assert (boundary["function"], writer["function"]) == ("boundary", "write_output")
    assert "2.00 s instead of 0 s in write_output" in writer["difference"]
    text = rankprof("report", tmp_path / "profile.db", "--view", "clusters").stdout
    assert "(outlier): rank 77" in text and "ranks 0-23" in text


def test_a_slope_is_cut_into_stretches_of_neighbours(tmp_path):
    clusters = clusters_of(tmp_path, lambda rank: {"slope": rank / 40}, noise=0)
    assert 3 <= len(clusters) <= 8
    for members in (cluster["members"] for cluster in clusters):
        assert members == list(range(members[0], members[-1] + 1))


def test_chance_in_few_samples_makes_no_clusters(tmp_path):
    for rank, counts in enumerate([(44, 56), (50, 50), (52, 48), (58, 42)]):
        samples = [Timer(f"main => [CONTEXT] main => [SAMPLE] {name}", n, n * 5000, n * 5000)
                   for name, n in zip(["relax", "boundary"], counts)]
        write_tau(tmp_path / "tau", rank, [Timer("main", 1, 5e5, 5e5), *samples])
    rankprof("import", tmp_path / "tau", "-o", tmp_path / "profile.db")
    assert len(view(tmp_path / "profile.db", "clusters")) == 1


def test_only_the_chosen_ranks_are_compared(tmp_path):
    clusters = clusters_of(tmp_path, lambda rank: {"boundary": 2} if rank < 4 else {}, ranks=16,
                           options=("--ranks", "4-15"))
    assert [cluster["members"] for cluster in clusters] == [list(range(4, 16))]
