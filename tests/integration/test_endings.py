"""However a job ends, each rank leaves a profile that agrees with what the program logged."""
import os
import re
import resource
import signal
from pathlib import Path

import pytest

from jobs import eventually, started_job
from support import OPEN_MPI, RANKPROF, build, by, line_of, mpirun, rankprof, run, view

RANKS = 3
GREATEST_AGE = 1.0


def logged(rank):
    path = Path(f"log.{rank}")
    return [float(line) for line in path.read_text().split()] if path.exists() else []


def check_ranks(current):
    """The ranks in `current` could catch their end; the others have a recent snapshot."""
    states = by("rank", view("result", "ranks"))
    assert [states[rank]["state"] for rank in range(RANKS)] == ["interrupted"] * RANKS
    assert view("result", "summary")[0]["complete"] is False
    for rank in range(RANKS):
        rows = by("function", view("result", "mpi", "--ranks", rank))
        counted = rows.get("MPI_Allreduce", {"calls": 0})["calls"]
        steps = logged(rank)
        due = steps if rank in current else [t for t in steps if t < steps[-1] - GREATEST_AGE]
        # One more call may have begun, or returned and not been logged.
        assert len(due) <= counted <= len(steps) + 1, f"rank {rank}"


def status_of(rank):
    (row,) = [row for row in view("result", "status") if rank in row["rank_list"]]
    return row


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["walltime", "ctrl_c"])
def test_a_signal_to_mpirun_leaves_current_profiles(number):
    with started_job(RANKS, build("endings.c"), "never", 0) as job:
        eventually(lambda: len(logged(RANKS - 1)) > 10)
        job.send_signal(number)
        job.wait(30)
    check_ranks(current=range(RANKS))
    assert {status_of(rank)["ending"] for rank in range(RANKS)} <= {"SIGTERM", "SIGINT"}


@pytest.mark.parametrize("how, ending, marker", [
    ("MPI_Abort", "MPI_Abort(3)", "the abort"),
    ("segv", "SIGSEGV", "the crash"),
    ("exit", "exit(5) without MPI_Finalize", None),
    ("kill", None, None),
])
def test_the_end_of_one_rank_leaves_profiles_of_all(how, ending, marker):
    # MPICH kills the other ranks outright, so only a run that outlasts a snapshot tests them.
    steps = 10 if OPEN_MPI and ending else 130
    mpirun(RANKS, RANKPROF, "run", "-o", "result", build("endings.c"), how, steps, status=None)
    check_ranks(current=([0, 2] if OPEN_MPI else []) + ([1] if ending else []))
    assert status_of(1)["ending"] == ending
    if marker:
        assert status_of(1)["line"] == line_of("endings.c", marker)
        assert f"endings.c:{status_of(1)['line']}" in rankprof("status", "result").stdout
        assert ending in rankprof("report", "result").stdout


@pytest.mark.parametrize("how, ending, caller", [
    ("MPI_Abort", "MPI_Abort(3)", "end"),
    ("segv", "SIGSEGV", "crash"),
    ("thread", "SIGSEGV", "crash"),
    ("handled", "SIGSEGV", "crash"),
    ("overflow", "SIGSEGV", "overflow"),
    ("abort", "SIGABRT", "end"),
    ("_exit", "exit(6) without MPI_Finalize", None),
])
def test_a_rank_ends_with_the_status_that_it_has_unprofiled(how, ending, caller):
    # The shell reports its child's status, which launchers do not pass on reliably. Were it then to
    # end well, MPICH 5's launcher could leave the other rank waiting.
    report = ["sh", "-c", '"$@"; echo $? >status.$PMI_RANK$PMIX_RANK; kill -KILL $$', "sh"]
    statuses = []
    for profiler in [], [RANKPROF, "run", "-o", "result"]:
        mpirun(2, *report, *profiler, build("endings.c"), how, 2, status=None,
               env={"OMPI_MCA_odls_base_sigkill_timeout": "0"})
        status = Path("status.1")
        statuses.append(status.read_text() if status.exists() else None)
        status.unlink(missing_ok=True)
    assert status_of(1)["ending"] == ending
    assert caller is None or status_of(1)["caller"] == caller
    # At MPI_Abort, the launcher ends the shell too.
    if how != "MPI_Abort":
        if not all(statuses):
            pytest.skip("the launcher ended the shell before that had reported the status")
        assert statuses[0] == statuses[1] != "0\n"


def test_the_fortran_runtime_prints_its_backtrace_and_the_crash_is_saved():
    program = build("crash.f90")
    plain = run(program, status=-signal.SIGSEGV)
    profiled = rankprof("run", "-o", "result", program, status=-signal.SIGSEGV)
    frames = [re.findall(r"^#\d+ +0x\w+( in .*)", process.stderr, re.MULTILINE)
              for process in (plain, profiled)]
    assert frames[0] and frames[0] == frames[1]
    assert (status_of(0)["ending"], status_of(0)["line"]) == (
        "SIGSEGV", line_of("crash.f90", "the crash"))


def test_a_crash_still_dumps_core():
    if resource.getrlimit(resource.RLIMIT_CORE)[1] == 0:
        pytest.skip("core dumps are forbidden here")
    dumped = []
    for profiler in [], [RANKPROF, "run", "-o", "result"]:
        command = ["sh", "-c", 'ulimit -c 1024; exec "$@" 2>/dev/null', "sh", *profiler,
                   build("crash.f90")]
        _, status = os.waitpid(os.spawnvp(os.P_NOWAIT, "sh", [str(word) for word in command]), 0)
        dumped.append((os.WTERMSIG(status), os.WCOREDUMP(status)))
    assert dumped[0] == dumped[1] and dumped[0][0] == signal.SIGSEGV


def status_once(condition):
    def look():
        answer = rankprof("status", "result", status=None).stdout
        return answer if condition(answer) else None
    return eventually(look, pause=0.3)


def test_status_names_a_deadlock_while_it_lasts_and_after_the_kill():
    with started_job(4, build("hang.c")):
        lines = status_once(lambda text: "deadlock" in text and "2-3" in text).splitlines()
        assert {row["state"] for row in view("result", "ranks")} == {"running"}
    for line, (start, marker) in zip(lines, [
        ("rank 0: MPI_Recv from 1, tag 7,", "the receive"),
        ("rank 1: MPI_Ssend to 0, tag 8,", "the send"),
        ("ranks 2-3: MPI_Barrier", "the barrier"),
    ]):
        assert line.startswith(f"{start} at hang.c:{line_of('hang.c', marker)} for ")
    assert "rank 0 waits for rank 1, which waits for rank 0" in " ".join(lines)

    assert [row["deadlocked"] for row in view("result", "status")] == [True, True, False]
    ranks = view("result", "ranks")
    assert [row["in_call"] for row in ranks] == ["MPI_Recv", "MPI_Ssend"] + ["MPI_Barrier"] * 2
    assert all(row["state"] == "interrupted" for row in ranks)
    assert all(row["mpi_time"] > 0.8 * row["elapsed"] for row in ranks)


def test_status_shows_the_rank_that_computes_and_claims_no_deadlock():
    with started_job(2, build("hang.c"), "compute"):
        text = status_once(lambda text: re.search(r"MPI_Recv.* for [\d.]+ s", text))
    assert "rank 1: outside MPI, in iterate at hang.c" in text
    assert "deadlock" not in text


def test_the_timeline_follows_the_phases_of_a_run():
    mpirun(2, RANKPROF, "run", "-o", "result", build("phases.c"))
    rows = view("result", "timeline", "--ranks", 0)
    early = [row for row in rows if row["start"] < 0.8]
    late = rows[-6:-1]
    assert all(row["mpi_fraction"] < 0.01 for row in early)
    assert all(row["mpi_fraction"] > 0.99 for row in late)
    assert late[-1]["memory"] - early[-1]["memory"] == pytest.approx(64 << 20, abs=4 << 20)
    assert sum(row["bytes_received"] for row in rows) == pytest.approx(1000, abs=2)
    (rank,) = view("result", "ranks", "--ranks", 0)
    assert max(row["memory"] for row in rows) <= rank["peak_memory"]
    assert sum(row["duration"] for row in rows) == pytest.approx(rank["elapsed"], rel=0.01)
