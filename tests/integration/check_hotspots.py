"""On LAMMPS, the hottest functions are those that perf finds, and stacks are whole."""
import re
from pathlib import Path

import pytest

from compute_support import HIGHEST_RATE, total
from support import MELT, RANKPROF, mpirun, require, require_lammps, run, view


def test_lammps_agrees_with_perf(tmp_path):
    lammps, perf = require_lammps(), require("perf", "linux-perf")
    Path("in.melt").write_text(re.sub(r"(?m)^run\s.*", "run 2500", MELT.read_text()))
    # Both watch the same run.
    mpirun(1, perf, "record", "-q", "-e", "task-clock:u", "-F", 2999, "-o", "perf.data", "--",
           RANKPROF, "run", "-o", "result", *HIGHEST_RATE, "--", lammps, "-in", "in.melt")
    report = run(perf, "report", "-i", "perf.data", "--stdio", "-q", "--sort", "symbol",
                 "--dsos", "liblammps.so.0", "--percentage", "absolute").stdout
    theirs = {name: float(share) / 100
              for share, name in re.findall(r"([\d.]+)%\s+\[\.\] (\S+)", report)[:8]}

    rows = view(tmp_path / "result", "hotspots")
    ours = {row["function"].split("(")[0]: row["share"] for row in rows[:5]}
    roots = [row for row in view(tmp_path / "result", "tree") if row["depth"] == 0]
    incomplete = total([row for row in roots if "unknown" in row["function"]], "total_time")
    print(f"\nperf     {theirs}\nrankprof {ours}\nincomplete stacks: {incomplete} s")
    # The last places are nearly tied, and may swap.
    assert list(ours)[:2] == list(theirs)[:2] and set(ours) <= set(theirs)
    assert ours == pytest.approx({name: theirs[name] for name in ours}, abs=0.03)
    assert incomplete < 0.01 * total(roots, "total_time")
