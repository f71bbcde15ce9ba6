"""rankprof export keeps calls, times and traffic in TAU's, callgrind's and the folded format."""
import re

import pytest
from pytest import approx

from other_tools import Timer, call_path_timers, write_tau
from support import build, by, profile, rankprof, require, run, view


@pytest.fixture(scope="module")
def result():
    return profile(3, build("exported.c"))


def through_tau(path, directory, *options):
    rankprof("export", path, "--to", "tau", "-o", directory / "exported", *options)
    rankprof("import", directory / "exported", "-o", directory / "again.db")
    return directory / "again.db"


def import_timers(directory, timers):
    write_tau(directory / "tau", 0, timers)
    rankprof("import", directory / "tau", "-o", directory / "profile.db")
    return directory / "profile.db"


def column(path, name, key, value):
    return {row[key]: row[value] for row in view(path, name) if row[value]}


def test_tau_and_back_keeps_calls_times_and_the_matrix(result, tmp_path):
    again = through_tau(result, tmp_path)
    assert column(again, "mpi", "function", "calls") == column(result, "mpi", "function", "calls")
    for name, key, value in ("mpi", "function", "time"), ("counters", "event", "total"):
        assert column(again, name, key, value) == approx(column(result, name, key, value))
    assert column(again, "ranks", "rank", "mpi_time") == approx(
        column(result, "ranks", "rank", "mpi_time"))
    site = by("function", view(again, "sites", "--function", "MPI_Sendrecv"))["MPI_Sendrecv"]
    assert (site["calls"], site["path"][-2:]) == (30, ["main", "pass_on"])
    assert column(again, "hotspots", "function", "self_time")["compute"] == approx(
        column(result, "hotspots", "function", "self_time")["compute"])
    assert by("function", view(again, "timers"))["compute"]["calls"] is None
    assert {(row["source"], row["destination"]): (row["messages"], row["bytes"])
            for row in view(again, "matrix")} == {
        (0, 1): (10, 1280), (1, 2): (10, 1280), (2, 0): (10, 1280), (0, 2): (1, 8)}


def test_tau_files_are_as_hatchet_and_pprof_need_them(result, tmp_path):
    rankprof("export", result, "--to", "tau", "-o", tmp_path)
    for path in tmp_path.rglob("profile.*"):
        header, heading, root = path.read_text().splitlines()[:3]
        metric = header.split("_MULTI_")[1]
        assert f"<metadata><attribute><name>Metric Name</name><value>{metric}<" in heading
        assert re.fullmatch(r'"\.TAU application" 1( \d+){4} GROUP="TAU_DEFAULT"', root)
        assert "\n0 userevents" not in path.read_text() and '" 0 ' not in path.read_text()


def test_ranks_that_are_left_out_get_placeholders_and_come_back_as_missing(result, tmp_path):
    again = through_tau(result, tmp_path, "--ranks", "0,2")
    assert list((tmp_path / "exported").rglob("profile.1.0.0"))
    assert [row["state"] for row in view(again, "ranks")] == ["finished", "missing", "finished"]


def test_an_imported_flat_profile_keeps_its_timers(tmp_path):
    flat = import_timers(tmp_path, [t for t in call_path_timers(wait=1) if "=>" not in t.name])
    again = through_tau(flat, tmp_path)
    solve = by("function", view(again, "timers"))["solve"]
    assert (solve["calls"], solve["self_time"], solve["total_time"]) == (20, 7.5, 9.5)


def test_an_export_never_mixes_with_other_files(result, tmp_path):
    (tmp_path / "profile.9.0.0").write_text("old")
    assert "not empty" in rankprof("export", result, "--to", "tau", "-o", tmp_path, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["profile.9.0.0"]


def test_an_export_never_replaces_a_file_of_the_result(result):
    view(result, "mpi")
    for path in result.iterdir():
        rankprof("export", result, "--to", "folded", "-o", path, status=1)


def test_callgrind_annotate_agrees(result, tmp_path):
    annotate = require("callgrind_annotate", "valgrind")
    rankprof("export", result, "--to", "callgrind", "-o", tmp_path / "out")

    def costs(*options):
        done = run(annotate, "--threshold=100", "--show-percs=no", "--auto=no",
                   "--show=ns,MPI_calls", *options, tmp_path / "out")
        assert done.stderr == ""
        rows = re.findall(r"^ *([\d,]+) +([\d,]+) +\S*:(\w+)$", done.stdout.replace(" . ", " 0 "),
                          re.MULTILINE)
        return {name: (int(time.replace(",", "")) / 1e9, int(calls)) for time, calls, name in rows}

    (summary,) = view(result, "summary")
    assert f"Profiled target:  {summary['command']}" in run(annotate, tmp_path / "out").stdout
    own, inclusive = costs(), costs("--inclusive=yes")
    for row in view(result, "mpi"):
        assert own[row["function"]] == (approx(row["time"]), row["calls"])
    self_times = column(result, "hotspots", "function", "self_time")
    assert own["compute"][0] == approx(self_times["compute"])
    assert inclusive["pass_on"][0] >= own["MPI_Sendrecv"][0] and inclusive["pass_on"][1] == 30


def test_folded_stacks_hold_exclusive_microseconds(tmp_path):
    path = import_timers(tmp_path, call_path_timers(wait=2))
    assert sorted(rankprof("export", path, "--to", "folded", "-o", "-").stdout.splitlines()) == [
        "main 500000", "main;MPI_Finalize 4000000", "main;MPI_Init 2000000", "main;solve 6500000",
        "main;solve;MPI_Allreduce 2000000", "main;solve;MPI_Send 1000000"]


def test_names_cannot_break_a_format(tmp_path):
    path = import_timers(tmp_path, [Timer('operator<=>("a;b")', 1, 7, 7)])
    folded = rankprof("export", path, "--to", "folded", "-o", "-").stdout
    assert folded == 'operator<=>("a:b") 7\n'
    assert "operator<->('a;b')" in by("function", view(through_tau(path, tmp_path), "timers"))


def test_a_failed_write_is_an_error_and_the_input_is_never_overwritten(tmp_path):
    path = import_timers(tmp_path, call_path_timers(wait=2))
    errors = rankprof("export", path, "--to", "folded", "-o", "/dev/full", status=1).stderr
    assert "No space left" in errors
    rankprof("export", path, "--to", "callgrind", "-o", path, status=1)
    assert view(path, "mpi")
