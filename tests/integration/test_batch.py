"""The example job scripts, run with the variables that PBS sets, on one host and on two."""
import os
import shutil
from pathlib import Path

import pytest

from jobs import messages
from support import MPIEXEC, PREFIX, PROGRAMS, RANKPROF, build, by, rankprof, require, run, view

SCRIPTS = PREFIX / "share" / "doc" / "rankprof" / "examples" / "batch"
JOB = "8812.head"


def script(path, text):
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)
    return Path(path).resolve()


def pbs_variables(nodes, program):
    Path("nodes").write_text("".join(f"{node}\n" for node in nodes))
    Path("bin").mkdir()
    script("bin/mpiexec", f'exec {shutil.which(MPIEXEC)} "$@"')
    here = Path.cwd()
    return {"PBS_JOBID": JOB, "PBS_O_WORKDIR": str(here), "PBS_NODEFILE": str(here / "nodes"),
            "PROGRAM": str(program), "PATH": f"{here}/bin:{RANKPROF.parent}:{os.environ['PATH']}"}


@pytest.mark.parametrize("name", ["pbs-pro.sh", "torque.sh"])
def test_a_pbs_job_prints_its_report_and_outlives_a_rebuild(name):
    program = Path(shutil.copy(build("uneven_hosts.c"), "app")).resolve()
    job = run("bash", SCRIPTS / name, cwd="/", env=pbs_variables(["localhost"] * 2, program))
    assert "Parallel efficiency" in job.stdout and JOB in job.stdout
    shutil.copy(build("hang.c"), program)
    barrier = by("function", view(f"result-{JOB}", "sites"))["MPI_Barrier"]
    assert (barrier["calls"], barrier["caller"]) == (2, "main")


@pytest.mark.parametrize("name", ["pbs-pro.sh", "pbs-array.sh"])
def test_a_pbs_job_that_runs_out_of_time_says_where_it_was(name):
    variables = {**pbs_variables(["localhost"] * 2, build("hang.c")), "TIME_LIMIT": "4s",
                 "PBS_ARRAY_INDEX": "1"}
    job = run("bash", SCRIPTS / name, env=variables, status=124)
    assert "rank 0: MPI_Recv from 1" in job.stdout and "interrupted" in job.stdout


def test_each_member_of_an_array_has_its_own_result():
    variables = pbs_variables(["localhost"], build("bystander.c"))
    for index, name in [(1, "PBS_ARRAY_INDEX"), (2, "PBS_ARRAYID")]:
        run("bash", SCRIPTS / "pbs-array.sh",
            env={**variables, "PBS_JOBID": f"8812[{index}].head", name: str(index)})
    listing = rankprof("list", "results/1", "results/2").stdout
    assert "input 1" in listing and "input 2" in listing


def on_two_hosts(*command):
    private = [require("unshare", "util-linux"), "--map-root-user", "--mount", "--net", "--uts"]
    trial = "PATH=$PATH:/usr/sbin; mount -t sysfs none /sys && ip link add type veth"
    if run(*private, "sh", "-c", trial, status=None).returncode != 0:
        pytest.skip("this system allows no network namespaces, or has no ip (Debian: iproute2)")
    variables = pbs_variables(["north", "north", "south", "south"], build("uneven_hosts.c"))
    return run(*private, "sh", PROGRAMS / "two_hosts.sh", *command, env=variables)


def test_a_job_on_two_hosts_has_the_right_figures_for_each():
    on_two_hosts("bash", SCRIPTS / "pbs-pro.sh")
    ranks = view(f"result-{JOB}", "ranks")
    assert [row["host"] for row in ranks] == ["north", "north", "south", "south"]
    outside_mpi = [row["elapsed"] - row["mpi_time"] for row in ranks]
    assert outside_mpi == pytest.approx([0.2, 0.2, 0.6, 0.6], abs=0.08)
    efficiency = {row["factor"]: row["value"] for row in view(f"result-{JOB}", "efficiency")}
    assert efficiency["balance_between_nodes"] == pytest.approx(0.4 / 0.6, abs=0.08)
    assert efficiency["balance_within_nodes"] > 0.9


def test_remote_ranks_get_the_settings_and_find_the_default_directory():
    job = on_two_hosts("mpiexec", "-n", 4, "-machinefile", "nodes", RANKPROF, "run", "--label",
                       "far away", "--sample-rate", 50, build("uneven_hosts.c"))
    (result,) = Path().glob("rankprof-*")
    assert result.name == f"rankprof-uneven_hosts-{JOB}" and len(messages(job)) == 1
    assert view(result, "summary")[0]["ranks_missing"] == 0
    assert [b"far away" in path.read_bytes() for path in result.glob("*.rprof")] == [True] * 4


def test_a_directory_that_no_rank_can_make_is_reported_once_on_each_host():
    job = on_two_hosts("mpiexec", "-n", 4, "-machinefile", "nodes", RANKPROF, "run", "-o",
                       "/dev/null/result", build("uneven_hosts.c"))
    assert ["Not a directory" in line for line in messages(job)] == [True, True]
