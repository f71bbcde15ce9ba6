"""The ways in, the options of a run, and what a profile says about its process."""
import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jobs import messages
from support import (BUILD, LIBRARY, MPIEXEC, PREFIX, PROFILED, PROGRAMS, barriers, build, by,
                     mpirun, rankprof, require, rows_of, run, view)


def linked(package, order, prefix=PREFIX):
    if package.endswith("static") and not LIBRARY.with_suffix(".a").exists():
        pytest.skip("configured with --disable-static")
    flags = shlex.split(run(require("pkg-config", "pkgconf"), "--libs", package,
                            env={"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}).stdout)
    source = [PROGRAMS / "bystander.c"]
    words = flags + source if order == "first" else source + flags
    run(*os.environ["MPICC"].split(), "-g", "-Wl,--as-needed", *words, "-o", "linked")
    return "./linked"


@pytest.mark.parametrize("order", ["first", "last"])
@pytest.mark.parametrize("package", ["rankprof", "rankprof-static"])
def test_a_linked_program_is_profiled_in_any_link_order(package, order):
    program = linked(package, order)
    job = mpirun(2, program, "nothing")
    assert barriers("rankprof-linked") == 4
    assert messages(job) == ["rankprof: the profile is in rankprof-linked; "
                             "read it with: rankprof report rankprof-linked"]
    if order == "last":
        assert len(messages(mpirun(2, *PROFILED, program, "nothing"))) == 1
        assert barriers() == 4 and len(list(Path("result").glob("*.rprof"))) == 2


def test_an_installation_works_after_a_move_to_a_path_with_a_blank():
    moved = Path(shutil.copytree(PREFIX, "my tools", symlinks=True)).resolve()
    mpirun(2, moved / "bin" / "rankprof", "run", "-o", "result", build("bystander.c"), "nothing")
    assert barriers() == 4
    modules = rows_of("query", "result", "SELECT path FROM modules")
    assert any(str(moved) in row["path"] for row in modules)


@pytest.mark.parametrize("package", ["rankprof", "rankprof-static"])
def test_pkg_config_escapes_a_blank_in_the_path(package):
    if run(require("pkg-config", "pkgconf"), "--version").stdout.startswith("0."):
        pytest.skip("pkg-config 0.x does not escape the directory of a .pc file")
    moved = Path(shutil.copytree(PREFIX, "my tools", symlinks=True)).resolve()
    mpirun(2, linked(package, "last", moved), "nothing")
    assert barriers("rankprof-linked") == 4


def test_an_installation_under_a_colon_says_that_it_cannot_work():
    command = Path(shutil.copytree(PREFIX, "my:tools", symlinks=True)).resolve() / "bin/rankprof"
    assert "holds a colon" in run(command, "run", "true", status=1).stderr
    assert "holds a colon" in " ".join(run(command, "doctor", status=1).stdout.split())


@pytest.mark.parametrize("setting", ["prefix=/my tools", "DESTDIR=/my tools", "prefix=/my:tools"])
def test_make_refuses_a_directory_that_it_cannot_install_into(setting):
    refusal = run("make", "-n", "-C", BUILD, "install", setting, status=2, env={"MAKEFLAGS": ""})
    assert "must hold no blank" in refusal.stderr


@pytest.mark.parametrize("wrapper", [
    ["sh", "-c", 'ls / >/dev/null; "$0" nothing; sleep 0.1'],
    ["bash", "-c", 'date | cat; exec "$0" nothing'],
    [sys.executable, "-c", "import subprocess, sys, time; time.sleep(1.2); "
                           "subprocess.run([sys.argv[1], 'nothing'], close_fds=False)"],
], ids=["shell", "exec", "python"])
def test_a_script_around_the_program_leaves_no_file_of_its_own(wrapper):
    job = mpirun(2, *PROFILED, *wrapper, build("bystander.c"))
    assert len(messages(job)) == 1 and len(list(Path("result").iterdir())) == 2
    assert barriers() == 4


@pytest.mark.parametrize("arguments, status", [([], 9), (["pthread_exit"], 0)])
def test_a_program_without_mpi_is_one_finished_rank(arguments, status):
    job = run(*PROFILED, build("without_mpi.c"), *arguments, status=status)
    assert job.stdout == "computed\n" and len(messages(job)) == 1
    assert [(row["rank"], row["state"]) for row in view("result", "ranks")] == [(0, "finished")]
    assert view("result", "hotspots")[0]["function"] == "compute"


def test_a_script_that_starts_no_mpi_program_is_told_so():
    (message,) = messages(run(*PROFILED, "sh", "-c", "ls; ls"))
    assert "started no MPI program" in message and not Path("result").exists()


def test_two_launches_at_once_into_one_directory_stay_apart():
    command = [MPIEXEC, "-n", "2", *PROFILED, "--label"]
    jobs = [subprocess.Popen([*command, label, build("endings.c"), "finalize", steps],
                             stdin=subprocess.DEVNULL, env={**os.environ, "TMPDIR": os.getcwd()})
            for label, steps in [("short", "20"), ("long", "30")]]
    assert [job.wait(120) for job in jobs] == [0, 0]
    counts = {row["label"]: by("function", view("result", "mpi", "--launch", row["id"]))
              ["MPI_Allreduce"]["calls"] for row in rows_of("list", "result")}
    assert counts == {"short": 40, "long": 60}


@pytest.mark.parametrize("options, directory", [
    ([], "rankprof-my_app_1-88_3_.head"),
    (["-o", "a b/%u/%p.%a.%j.100%%"], "a b/ada/my_app_1.3.88_3_.head.100%"),
])
def test_the_directory_is_named_after_program_and_job(options, directory):
    shutil.copy(build("without_mpi.c"), "my app;1")
    job = rankprof("run", *options, "./my app;1", status=9,
                   env={"PBS_JOBID": "88[3].head", "PBS_ARRAY_INDEX": "3", "USER": "ada"})
    assert shlex.split(messages(job)[0])[-1] == directory
    (row,) = rows_of("query", directory, "SELECT command, batch_job FROM processes")
    assert row == {"command": "'./my app;1'", "batch_job": "88[3].head"}


def test_a_profile_holds_settings_and_no_other_variable():
    kept = {"UCX_TLS": "self,sm", "OMP_NUM_THREADS": "1", "LOADEDMODULES": "gcc/12:mpi"}
    secret = {name: "hunter2" for name in ("AWS_SECRET", "HOME_ADDRESS", "FI_PSM2_UUID_KEY")}
    cpu = str(min(os.sched_getaffinity(0)))
    mpirun(1, "taskset", "-c", cpu, *PROFILED, "--label", "first <try>", build("bystander.c"), "x",
           env={**kept, **secret})
    values = {row["name"]: row["value"] for row in view("result", "metadata")}
    assert kept.items() <= values.items() and values["kernel"] == platform.release()
    (rank_file,) = Path("result").glob("*.rprof")
    content = rank_file.read_bytes()
    assert b"hunter2" not in content and b"precondition" not in content
    (row,) = rows_of("query", "result", "SELECT * FROM processes")
    assert (row["host"], row["cpus"], row["label"]) == (platform.node(), cpu, "first <try>")
    assert 1 << 20 < row["peak_memory"] < 1 << 30


@pytest.mark.parametrize("words, status, cause", [
    (["--sample-rate", "fast", "true"], 2, "'fast' is not a number"),
    (["--collect", "lock", "true"], 2, "locks, memory-access"),
    (["--collect-ranks", "3-1", "true"], 2, "list of ranks"),
    (["--counters", "PAPI_NO_SUCH", "true"], 2, "PAPI_NO_SUCH"),
    (["./absent"], 127, "./absent: No such file"),
    (["/dev/null"], 126, "Permission denied"),
])
def test_a_wrong_command_line_names_its_cause(words, status, cause):
    assert cause in rankprof("run", *words, status=status).stderr


def test_a_wrong_variable_is_told_once_and_the_job_is_profiled():
    job = mpirun(2, "env", f"LD_PRELOAD={LIBRARY}", "RANKPROF_OUTPUT=result",
                 "RANKPROF_MEMORY_LIMIT=much", "RANKPROF_SAMPLE_RATE= 50\r",
                 build("bystander.c"), "nothing")
    assert len(messages(job)) == 2 and "RANKPROF_MEMORY_LIMIT: 'much'" in messages(job)[0]
    assert barriers() == 4


def test_an_unknown_counter_in_a_variable_is_called_unknown():
    job = mpirun(1, "env", f"LD_PRELOAD={LIBRARY}", "RANKPROF_COUNTERS=PAPI_NO_SUCH",
                 build("bystander.c"), "nothing")
    assert "PAPI_NO_SUCH is not counted: PAPI knows no such event" in messages(job)[0]


def test_a_disabled_library_leaves_nothing():
    job = mpirun(2, "env", f"LD_PRELOAD={LIBRARY}", "RANKPROF_DISABLE=Yes",
                 build("bystander.c"), "x")
    assert job.stdout == "done\n" * 2 and not messages(job) and not list(Path().iterdir())
