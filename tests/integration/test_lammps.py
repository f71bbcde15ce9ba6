"""The main job: unmodified LAMMPS, with the counts that TAU and IPM agree on."""
import re

import pytest

from support import OPEN_MPI, RANKPROF, mpirun, rankprof, require, traffic, view

MELT = "/usr/share/lammps/examples/melt/in.melt"


def thermodynamics(output):
    return re.search(r"\n *Step .*?\nLoop time", output, re.S)[0]


def test_melt_on_four_ranks():
    if not OPEN_MPI:
        pytest.skip("Debian's LAMMPS is built for Open MPI")
    command = [require("lmp", "lammps lammps-examples"), "-in", MELT]
    profiled = mpirun(4, RANKPROF, "run", "-o", "result", "--", *command)
    assert thermodynamics(profiled.stdout) == thermodynamics(mpirun(4, *command).stdout)
    assert "rankprof report" in profiled.stderr
    calls = {name: row[0] for name, row in traffic("result").items()}
    expected = {"Send": 8136, "Irecv": 8136, "Wait": 8136, "Allreduce": 360, "Sendrecv": 312,
                "Bcast": 256, "Barrier": 20, "Reduce": 12, "Scan": 4}
    assert {name: calls[name] for name in expected} == expected
    assert traffic("result")["Send"][1] == traffic("result")["Irecv"][2]
    callers = {row["caller"].split("(")[0] for row in view("result", "sites")}
    assert "LAMMPS_NS::CommBrick::forward_comm" in callers
    assert "Parallel efficiency" in rankprof("report", "result").stdout
