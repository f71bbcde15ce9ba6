"""Spawned jobs, several programs in one launch, and launches that are profiled in part."""
import functools
import os
import shutil
import subprocess

import pytest

from jobs import messages
from support import (LIBRARY, LINK_LIBRARY, MPI, MPIEXEC, RANKPROF, build, matrix, mpirun, rankprof,
                     run, traffic, view)


@functools.lru_cache(maxsize=None)
def spawn_works():
    return mpirun(2, build("spawning.c"), "controller", status=None).returncode == 0


@pytest.fixture
def spawning():
    if not spawn_works():
        pytest.skip(f"MPI_Comm_spawn fails in {MPI} even without the profiler")
    return build("spawning.c")


@pytest.mark.parametrize("way", ["run", "preload", "linked"])
def test_children_and_grandchildren_join_the_profile(spawning, way):
    if way == "linked":
        spawning = build("spawning.c", *LINK_LIBRARY)
    shutil.copy(spawning, "a name=odd")
    launcher = {"run": [RANKPROF, "run", "-o", "result", "--"],
                "preload": ["env", f"LD_PRELOAD={LIBRARY}", "RANKPROF_OUTPUT=result"],
                "linked": ["env", "RANKPROF_OUTPUT=result"]}[way]
    mpirun(2, *launcher, "./a name=odd" if way == "run" else spawning, "controller")
    assert [(row["job"], row["rank"], row["state"]) for row in view("result", "ranks")] == [
        (job, rank, "finished") for job in range(3) for rank in range(2)]
    assert matrix("result", with_jobs=True) == {
        ((0, 0), (1, 0)): (1, 10), ((0, 1), (1, 1)): (1, 11), ((1, 1), (0, 0)): (1, 20),
        ((2, 0), (1, 1)): (1, 30), ((2, 1), (1, 1)): (1, 31)}


@pytest.mark.parametrize("binding", ["USE_MPI", "USE_MPI_F08"])
def test_fortran_spawns_in_each_form(spawning, binding):
    mpirun(1, RANKPROF, "run", "-o", "result", build("spawning.F90", f"-D{binding}"), spawning)
    assert matrix("result", with_jobs=True) == {
        ((1, 0), (0, 0)): (1, 30), ((2, 0), (0, 0)): (1, 30), ((2, 1), (0, 0)): (1, 31)}


def test_a_missing_command_fails_as_it_does_without_the_profiler(spawning):
    try:
        plain = mpirun(1, spawning, "missing", status=None, timeout=30)
    except subprocess.TimeoutExpired:
        pytest.skip(f"{MPI} hangs on a missing command even without the profiler")
    profiled = mpirun(1, RANKPROF, "run", "-o", "result", spawning, "missing", status=None)
    assert plain.returncode != 0
    assert profiled.returncode == plain.returncode
    # Open MPI 5's launcher sometimes adds a zero byte.
    assert profiled.stdout.replace("\0", "") == plain.stdout.replace("\0", "")


def test_programs_in_different_directories_share_one_result():
    os.mkdir("elsewhere")
    launcher = [RANKPROF, "run", "-o", "result", "--"]
    run(MPIEXEC, "-n", 1, *launcher, build("bindings.c"), ":", "-n", 2, "-wdir",
        os.path.abspath("elsewhere"), *launcher, build("bindings.c", "-O0"))
    assert view("result", "summary")[0]["ranks_missing"] == 0
    assert traffic("result")["Send"][0] == 9


def test_one_of_several_ranks_without_rank_zero_says_where_the_profile_is():
    program = build("bystander.c")
    profiled = ["-n", 1, RANKPROF, "run", "-o", "result", program, "nothing"]
    plain = ["-n", 1, program, "nothing"]
    (message,) = messages(run(MPIEXEC, *plain, ":", *profiled, ":", *plain, ":", *profiled))
    assert view(message.split()[-1], "summary")[0]["ranks_missing"] == 2


def test_the_printed_path_holds_where_the_launcher_was_started():
    os.mkdir("elsewhere")
    (message,) = messages(run(MPIEXEC, "-n", 2, "-wdir", os.path.abspath("elsewhere"), RANKPROF,
                              "run", "-o", "result", build("bystander.c"), "nothing"))
    assert os.path.samefile(message.split()[-1], "elsewhere/result")


def test_a_launch_that_is_profiled_in_part_says_how_many_ranks_it_has():
    program = build("bindings.c")
    job = run(MPIEXEC, "-n", 2, program, ":", "-n", 1, RANKPROF, "run", "-o", "result", program)
    assert len(messages(job)) == 1 and messages(job)[0].endswith("result")
    (summary,) = view("result", "summary")
    assert (summary["ranks"], summary["ranks_missing"]) == (3, 2)
    assert matrix("result") == {(2, 0): (4, 76), (2, 1): (2, 48)}
    assert "0-1" in rankprof("report", "result").stdout
