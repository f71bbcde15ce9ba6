"""Real programs pass their own checks under rankprof, and give profiles that add up."""
import re
import shutil
import sysconfig
from pathlib import Path

import pytest

from support import OPEN_MPI, RANKPROF, hpcc_input, matrix, mpirun, require, traffic, view

SCALAPACK = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "scalapack",
                 "openmpi-tests" if OPEN_MPI else "mpich-tests")
SILICON = """&control
  pseudo_dir = '/usr/share/espresso/pseudo'
/
&system
  ibrav = 2, celldm(1) = 10.2, nat = 2, ntyp = 1, ecutwfc = 25
/
&electrons
/
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
4 4 4 1 1 1
"""
open_mpi_only = pytest.mark.skipif(not OPEN_MPI, reason="Debian builds it for Open MPI")


def profiled(ranks, *command):
    output = mpirun(ranks, RANKPROF, "run", "-o", "result", *command, timeout=900,
                    env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}).stdout
    (summary,) = view("result", "summary")
    assert summary["complete"] and 0 < summary["mpi_fraction"] < 1
    # Every byte that is sent from point to point arrives, and is in the matrix.
    messages = [row for name, row in traffic("result").items() if re.search("(?i)send|recv", name)]
    assert (sum(row[1] for row in messages) == sum(row[2] for row in messages)
            == sum(size for _, size in matrix("result").values()))
    return output


@open_mpi_only
def test_hpcc():
    program = require("hpcc", "hpcc")
    Path("hpccinf.txt").write_text(hpcc_input(1000))
    profiled(2, program)
    report = Path("hpccoutf.txt").read_text()
    assert "Success=1" in report and "FAILED" not in report


@pytest.mark.parametrize("program, data", [("xdlu", "LU.dat"), ("xdqr", "QR.dat")])
def test_scalapack(program, data):
    if not SCALAPACK.is_dir():
        pytest.skip("ScaLAPACK's tests are not installed (Debian: scalapack-mpi-test)")
    shutil.copy(SCALAPACK / data, data)
    output = profiled(4, SCALAPACK / program)
    assert re.search(r"[1-9]\d* tests completed and passed", output)
    assert set(re.findall(r"(\d+) tests completed and failed", output)) == {"0"}


@open_mpi_only
def test_quantum_espresso():
    command = [require("pw.x", "quantum-espresso quantum-espresso-data"), "-in", "silicon.in"]
    Path("silicon.in").write_text(SILICON)
    energy = re.search(r"! +total energy.*", profiled(2, *command))[0]
    assert energy in mpirun(2, *command).stdout
    assert traffic("result")["Alltoall"][0] > 1000
