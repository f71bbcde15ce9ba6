"""Call paths, threads, regions, errors and callbacks."""
import pytest

from support import (PREFIX, RANKPROF, build, by, line_of, matrix, mpirun, profile, rankprof,
                     traffic, view)


def program(*flags):
    return build("behaviour.c", f"-I{PREFIX / 'include'}", "-pthread", *flags)


def case(name, **options):
    return profile(1, program(), name, **options)


def sites(result, function):
    return [row for row in view(result, "sites") if row["function"] == function]


@pytest.mark.parametrize("setting", [{}, {"RANKPROF_PORTABLE_UNWIND": "1"},
                                     {"RANKPROF_PORTABLE_CLOCK": "1"}], ids=str)
def test_two_paths_of_equal_depth_are_two_rows(setting):
    rows = sites(case("alternating", env=setting), "MPI_Barrier")
    assert {tuple(row["path"][-2:]): row["calls"] for row in rows} == {
        ("from_left", "shared_site"): 501, ("from_right", "shared_site"): 500}
    assert {row["line"] for row in rows} == {line_of("behaviour.c", "/* shared site */")}
    assert all("main" in row["path"] and 0 < row["time"] < 10 for row in rows)


def test_deep_paths_are_whole_and_deeper_ones_are_marked_as_cut():
    paths = sorted((row["path"] for row in sites(case("deep"), "MPI_Barrier")), key=len)
    assert "main" in paths[0] and paths[0].count("recurse") == 71
    assert "cut" in paths[1][0] and paths[1].count("recurse") >= 64


def test_past_the_memory_limit_paths_fold_and_totals_stay_exact():
    result = case("many_paths", options=["--memory-limit", "4"])
    assert traffic(result)["Bcast"] == (50000, 150000, 0)
    rows = sites(result, "MPI_Bcast")
    folded = max(rows, key=lambda row: row["calls"])
    assert 1000 < len(rows) < 50000 and folded["calls"] == 50000 - (len(rows) - 1)
    assert "memory limit" in rankprof("report", result).stdout


def test_code_loaded_where_other_code_was_keeps_its_own_name():
    libraries = {key: str(build("barrier_library.c", "-shared", "-fPIC", f"-DNAME={name}"))
                 for key, name in [("FIRST", "first"), ("SECOND", "other")]}
    rows = sites(case("unloading", env=libraries), "MPI_Barrier")
    assert {row["caller"]: row["calls"] for row in rows} == {"first": 2, "other": 2}


@pytest.mark.parametrize("handler", [{}, {"OWN_HANDLER": "1"}], ids=["return", "own handler"])
def test_bad_arguments_give_the_same_errors_and_handler_calls(handler):
    plain = mpirun(1, program(), "errors", env=handler).stdout
    profiled = mpirun(1, RANKPROF, "run", "-o", "result", program(), "errors", env=handler).stdout
    assert profiled == plain and len(plain.splitlines()) == 11
    # MPICH 5 reports success once a program's own handler has returned.
    if "class 0 " not in plain:
        assert traffic("result")["Send"] == (6, 5 + 2, 0)
        assert traffic("result")["Irecv"][2] == 5


def test_recording_goes_on_after_an_error_handler_jumps_out():
    calls = traffic(case("abandoned"))
    assert (calls["Send"], calls["Barrier"]) == ((1, 0, 0), (1, 0, 0))


def test_calls_in_callbacks_before_init_and_after_finalize_are_safe():
    assert mpirun(1, RANKPROF, "run", "-o", "result", program(), "callbacks").stdout == (
        "callback ran\n")
    assert view("result", "summary")[0]["complete"]
    assert traffic("result")["Finalize"] == (1, 0, 0)


def test_threads_are_exact_also_when_one_completes_anothers_requests():
    result, rounds = case("threads"), 2000
    received = {row["line"]: row["bytes_received"] for row in sites(result, "MPI_Irecv")}
    assert received.pop(line_of("behaviour.c", "/* handed over */")) == 4 * rounds
    assert received.pop(line_of("behaviour.c", "/* in between */")) == 4 * rounds * 7
    assert list(received.values()) == [rounds * (1 + 2 + 3 + 4)]
    assert matrix(result) == {(0, 0): (3 * 4 * rounds, rounds * (4 + 28 + 10))}
    assert traffic(result)["Wait"][0] == 3 * 4 * rounds
    assert 0 < view(result, "summary")[0]["mpi_fraction"] <= 1


def test_regions_nest_and_narrow_the_views():
    mpirun(1, program(), "regions")
    result = case("regions")
    solve, halo = sorted(view(result, "regions"), key=lambda row: row["calls"])
    assert (solve["region"], solve["calls"], halo["calls"]) == ("solve", 1, 3)
    assert solve["time"] >= halo["time"] >= 0.06 > halo["mpi_time"] > 0
    assert traffic(result, "--region", "halo") == {"Barrier": (3, 0, 0)}
    assert traffic(result, "--region", "solve") == {"Barrier": (3, 0, 0), "Bcast": (1, 5, 0)}
    assert traffic(result)["Barrier"] == (4, 0, 0)


def test_paused_calls_and_time_do_not_count():
    result = case("paused")
    assert traffic(result)["Barrier"] == (2, 0, 0)
    assert view(result, "summary")[0]["elapsed"] < 0.4


def test_named_pcontrol_calls_become_regions():
    result = case("named_control", options=["--pcontrol-regions"])
    assert by("region", view(result, "regions"))["phase one"]["calls"] == 1
    assert traffic(result, "--region", "phase one")["Barrier"] == (1, 0, 0)
