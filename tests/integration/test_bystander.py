"""The profiler changes nothing for the job, and says so when it cannot make a profile."""
import os
import re
import shutil
import stat
from pathlib import Path

import pytest

from jobs import messages
from support import (LIBRARY, LINK_LIBRARY, MPI, OPEN_MPI, PROFILED, SANITIZED, barriers, build,
                     mpirun, rankprof, require, run, view)

PRELOADED = ["env", f"LD_PRELOAD={LIBRARY}", "RANKPROF_OUTPUT=result"]
OTHER_MPI = ("mpich", "MPICH") if OPEN_MPI else ("openmpi", "Open MPI")


def rank_files(directory="."):
    return sorted(Path(directory).rglob("*.rprof"))


@pytest.mark.parametrize("what", ["signals", "children", "descriptors", "atexit", "chdir"])
def test_the_program_sees_what_it_sees_unprofiled(what):
    plain = mpirun(1, build("bystander.c"), what)
    profiled = mpirun(1, *PROFILED, build("bystander.c"), what)
    assert "done" in plain.stdout and profiled.stdout == plain.stdout
    assert len(rank_files()) == 1 and barriers() == 2
    assert view("result", "ranks")[0]["state"] == "finished"
    assert what != "descriptors" or Path("own").stat().st_size == 0


def test_a_preload_for_a_whole_job_script_touches_only_the_mpi_program():
    script = 'ls / | sort | gzip >/dev/null; (cd /; true); "$MPIEXEC" -n 2 "$0" children; exit 4'
    job = run("bash", "-c", script, build("bystander.c"), status=4,
              env={"LD_PRELOAD": str(LIBRARY)})
    assert [path.name for path in Path().iterdir()] == ["rankprof-bystander"]
    assert len(rank_files()) == 2 and barriers("rankprof-bystander") == 4
    assert len(messages(job)) == 1


@pytest.mark.skipif(SANITIZED, reason="the library brings a sanitizer of its own")
@pytest.mark.parametrize("way", [PROFILED, PRELOADED], ids=["run", "preload"])
@pytest.mark.parametrize("checker, flags, prefix", [
    (None, ["-fsanitize=address"], []),
    ("ThreadSanitizer", ["-fsanitize=thread"], []),
    ("Valgrind", [], ["valgrind", "-q", "--tool=none"]),
])
def test_a_program_under_a_checker_runs_as_before(way, checker, flags, prefix):
    command = [*prefix, build("bystander.c", *flags), "nothing"]
    settings = {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "report_bugs=0"}
    if mpirun(1, *command, env=settings, status=None).returncode != 0:
        pytest.skip(f"{checker or flags} does not work here even without the profiler")
    job = mpirun(1, *way, *command, env=settings)
    assert job.stdout == "done\n"
    if checker:
        assert [checker in line for line in messages(job)] == [True] and not rank_files()
    else:
        assert barriers() == 2


@pytest.mark.skipif(SANITIZED, reason="the sanitizer reserves terabytes")
def test_the_memory_limit_is_not_reserved_as_address_space():
    def peak(*command):
        script = '"$@" >/dev/null & sleep 1; grep VmPeak /proc/$!/status; kill $!'
        return int(run("sh", "-c", script, "sh", *command).stdout.split()[1]) << 10
    program = build("compute/shares.c", compiler=os.environ["CC"])
    # Most of this is the stack and the heap that the C library gives any second thread.
    assert peak(*PROFILED, program, 9) - peak(*PRELOADED, program, 9) < 160 << 20


def test_files_follow_the_umask():
    run("sh", "-c", 'umask 027; exec "$@"', "sh", *PROFILED, build("without_mpi.c"), status=9)
    assert stat.S_IMODE(Path("result").stat().st_mode) == 0o750
    assert stat.S_IMODE(rank_files()[0].stat().st_mode) == 0o640


@pytest.mark.parametrize("what, cause", [
    ("remove", "removed during the run"),
    ("quota", "File too large"),
    ("quota-of-one", "File too large"),
])
def test_a_directory_that_fails_in_mid_run_gives_one_warning(what, cause):
    job = mpirun(3, *PROFILED, build("bystander.c"), what)
    assert job.stdout == "done\n" * 3
    assert [cause in line for line in messages(job) if "cannot save" in line] == [True]
    if what != "remove":
        assert len(view("result", "ranks")) == 3
        assert view("result", "summary")[0]["ranks_missing"] == 0


@pytest.mark.parametrize("options, cause", [
    ("ro", "Read-only file system"),
    ("size=4k", "No space left on device"),
])
def test_a_directory_that_fails_at_the_start_is_reported_then(options, cause):
    private = [require("unshare", "util-linux"), "--map-root-user", "--mount"]
    if run(*private, "true", status=None).returncode != 0:
        pytest.skip("this system allows no private mounts")
    Path("result").mkdir()
    script = f'mount -t tmpfs -o {options} none result && (echo >result/filler; "$@") 2>&1'
    job = run(*private, "sh", "-c", script, "sh", os.environ["MPIEXEC"], "-n", 3, *PROFILED,
              build("bystander.c"), "nothing")
    lines = [line for line in job.stdout.splitlines() if line.startswith(("rankprof:", "done"))]
    assert cause in lines[0] and lines[1:] == ["done"] * 3


@pytest.mark.parametrize("source, arguments", [("bystander.c", ["nothing"]), ("finishes.f90", [])])
@pytest.mark.parametrize("way", [PROFILED, PRELOADED], ids=["run", "preload"])
def test_a_program_of_another_mpi_runs_and_one_message_names_both(way, source, arguments):
    suffix, name = OTHER_MPI
    compiler = "mpicc" if source.endswith(".c") else "mpif90"
    program = build(source, compiler=require(f"{compiler}.{suffix}", f"lib{suffix}-dev"))
    job = run(f"mpiexec.{suffix}", "-n", 2, *way, program, *arguments, status=None)
    if way == PRELOADED and "symbol lookup error" in job.stderr:
        pytest.skip("the loader cannot put these two MPIs into one process")
    assert job.returncode == 0 and job.stdout.split() == ["done"] * 2
    (message,) = messages(job)
    assert name in message and MPI in message and "MPICC=" in message
    assert not Path("result").exists()
    diagnosis = rankprof("doctor", "--launcher", f"mpiexec.{suffix}", program, status=1).stdout
    assert re.search(r"launcher +broken", diagnosis) and re.search(r"program +broken", diagnosis)


def own_mpi_library():
    return re.search(r"libmpi(ch)?\.so\S* => (\S+)", run("ldd", LIBRARY).stdout)[2]


@pytest.mark.parametrize("way", [PROFILED, PRELOADED], ids=["run", "preload"])
def test_a_program_with_its_own_handle_on_mpi_is_told_why_it_has_no_calls(way):
    job = mpirun(2, *way, build("own_handle.c", "-ldl"), own_mpi_library())
    assert sum("dlsym" in line for line in messages(job)) == 1


def test_a_static_program_is_told_why_it_has_no_profile():
    program = build("without_mpi.c", "-static", "-pthread", compiler=os.environ["CC"])
    (message,) = messages(run(*PROFILED, program, status=9))
    assert "linked statically" in message
    assert "linked statically" in rankprof("doctor", program, status=1).stdout


def test_a_library_linked_after_mpi_says_so():
    program = build("bystander.c", "-Wl,--no-as-needed", own_mpi_library(), *LINK_LIBRARY)
    job = mpirun(2, program, "nothing")
    (message,) = messages(job)
    assert "before librankprof" in message and job.stdout == "done\n" * 2
    assert "before librankprof" in " ".join(rankprof("doctor", program, status=1).stdout.split())


def test_doctor_names_windows_line_ends():
    Path("job.sh").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    Path("job.sh").chmod(0o755)
    assert "Windows line ends" in " ".join(rankprof("doctor", "./job.sh", status=1).stdout.split())


def test_doctor_passes_a_sound_program_and_misses_stripped_lines():
    def verdicts(program):
        answer = rankprof("doctor", "--launcher", os.environ["MPIEXEC"], "--format", "csv", program)
        return dict(line.split(",")[:2] for line in answer.stdout.splitlines())

    sound = verdicts(build("bystander.c"))
    assert [sound[check] for check in ("library", "launcher", "program", "debug information")] == [
        "ok"] * 4
    assert {"counters", "perf_event_paranoid", "clock"} <= set(sound)
    run("strip", shutil.copy(build("bystander.c"), "stripped"))
    assert verdicts("./stripped")["debug information"] == "limited"
