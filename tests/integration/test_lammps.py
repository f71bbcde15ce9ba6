"""The main job: unmodified LAMMPS, with the counts that TAU and IPM agree on."""
import re

from support import MELT, PROFILED, mpirun, rankprof, require_lammps, traffic, view


def thermodynamics(output):
    return re.search(r"\n *Step .*?\nLoop time", output, re.S)[0]


def test_melt_on_four_ranks():
    command = [require_lammps(), "-in", MELT]
    profiled = mpirun(4, *PROFILED, "--", *command)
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
