"""Launches that share a directory are told apart, and never mixed."""
import os

from rank_files import query, write_launch
from support import rankprof, rows_of

TOTAL_CALLS = "SELECT sum(calls) FROM calls"


def listed(*columns, status=0):
    rows = rows_of("list", "result", status=status)
    return [tuple(row[column] for column in columns) for row in rows]


def test_list_describes_each_launch_and_writes_nothing():
    write_launch(4, launch="b", label="first try", batch_job="81.head")
    write_launch(2, launch="a", at=2000, ranks=[1])
    before = os.listdir("result")
    assert listed("id", "label", "program", "job", "ranks", "elapsed", "efficiency", "state") == [
        ("b", "first try", "app", "81.head", 4, 10, 0.75, "finished"),
        ("a", None, "app", None, 2, 10, 0.8, "partial"),
    ]
    assert os.listdir("result") == before


def test_the_latest_launch_is_the_default_and_the_others_are_mentioned():
    write_launch(2, launch="old", calls=1)
    rankprof("merge", "result")
    write_launch(2, launch="new", calls=10, at=2000)
    assert "holds 2 launches" in rankprof("merge", "result").stderr
    assert query("result", TOTAL_CALLS) == query("result/profile.db", TOTAL_CALLS) == [(20,)]
    assert query("result", TOTAL_CALLS, "--launch", " OLD\r") == [(2,)]
    assert query("result/profile-old.db", TOTAL_CALLS) == [(2,)]
    for path in "result", "result/profile.db":
        assert "no launch other" in rankprof("report", path, "--launch", "other", status=1).stderr


def test_a_merged_launch_outlives_its_rank_files_and_later_launches():
    files = write_launch(2, launch="old")
    rankprof("merge", "result")
    for file in files:
        file.unlink()
    write_launch(3, launch="new", at=2000)
    rankprof("merge", "result")
    assert listed("id", "ranks") == [("old", 2), ("new", 3)]


def test_launches_with_one_id_are_told_apart_by_time_and_size():
    write_launch(4, ranks=[0, 1, 2], calls=1)
    write_launch(4, at=1020, calls=10)
    write_launch(2, at=1020.5, calls=100)
    write_launch(1, at=1030, calls=1000, world=9)
    assert listed("id", "ranks", "ranks_missing") == [("a", 4, 1), ("a.2", 4, 0), ("a.3", 3, 0)]
    for launch, calls in ("a", 3), ("a.2", 40), ("a.3", 1200):
        assert query("result", TOTAL_CALLS, "--launch", launch) == [(calls,)]


def test_clocks_that_differ_between_nodes_do_not_split_a_launch():
    for start in 1000, 5000:
        write_launch(4, launch="none", ranks=[0, 1], at=start)
        write_launch(4, launch="none", ranks=[2, 3], at=start + 3)
    assert listed("ranks_missing") == [(0,), (0,)]


def test_without_an_id_ranks_an_hour_apart_are_not_one_launch():
    write_launch(2, launch="none", ranks=[0])
    write_launch(2, launch="none", ranks=[1], at=4600)
    assert listed("ranks_missing") == [(1,), (1,)]


def test_launches_that_cannot_be_told_apart_are_refused():
    write_launch(2, launch="none", at=1000)
    write_launch(2, launch="none", at=1000.3)
    write_launch(2, launch="earlier", at=10)
    assert "cannot be told apart" in rankprof("report", "result", status=1).stderr
    assert listed("id", "state", status=1) == [("earlier", "finished"), ("none", "unreadable")]


def test_batch_jobs_tell_apart_launches_of_the_same_moment():
    write_launch(2, launch="none", at=1000, batch_job="7[1]")
    write_launch(2, launch="none", at=1000.3, batch_job="7[2]")
    assert listed("job", "ranks_missing") == [("7[1]", 0), ("7[2]", 0)]


def test_an_older_copy_of_a_rank_file_is_passed_over():
    for file in write_launch(2, calls=1, saved=5):
        file.rename(file.with_stem(file.stem + " (copy)"))
    write_launch(2, calls=10)
    assert query("result", TOTAL_CALLS) == [(20,)]


def test_stray_files_are_passed_over():
    write_launch(2)
    for name in "notes rank-x.a.1.rprof rank-.rprof ranks-3 profile-.db ._rank-0.a.1.rprof".split():
        open(f"result/{name}", "w").close()
    assert listed("id", "ranks", "state") == [("a", 2, "finished")]
