"""Programs compute the same bits in the burst engine as they do natively."""
import os
import re
from pathlib import Path

import pytest

from compute_support import COMPUTE, build_plugin, build_serial
from memory_examples import THOROUGH, lammps, totals, watch
from support import MPIEXEC, OPEN_MPI, SANITIZED, build, hpcc_input, require, run

LENGTH = 10 if THOROUGH else 1
# A budget of 300 % makes even a short run enter and leave the engine many times.
BUDGETS = ("always", 300, 25) if THOROUGH else ("always", 300)
TWO_RANKS = (MPIEXEC, "-n", 2)
open_mpi_only = pytest.mark.skipif(not OPEN_MPI, reason="Debian builds it for Open MPI")
thorough_only = pytest.mark.skipif(not THOROUGH, reason="only in make check-access")


def assert_same(*command, launcher=(), result_of=str, **options):
    """Returns the native result."""
    native = result_of(run(*launcher, *command, **options).stdout)
    assert native
    for budget in BUDGETS:
        # A burst needs a tick, and 2 ms on a core before its window closes. A short run on a busy
        # machine may get none, and then shows nothing.
        for _ in range(10):
            result, output = watch(*command, budget=budget, launcher=launcher, **options)
            assert result_of(output) == native, budget
            seen = totals(result)
            if seen["observed"] > 100000:
                break
        assert seen["observed"] > 100000
        assert seen["share"] > 0.5 or budget != "always"
    return native


def test_exceptions_longjmp_and_signal_handlers():
    assert_same(build("memory/control_flow.cpp", "-ldl"), 2000 * LENGTH)


def test_reading_a_file_does_not_end_a_burst():
    Path("data").write_bytes(bytes(range(256)) * 100000)
    assert_same("md5sum", *["data"] * 3 * LENGTH)


@pytest.mark.parametrize("how", ["again", "writable", "unseen"])
def test_code_that_the_program_patches(how):
    assert_same(build("memory/patching.c", compiler=os.environ["CC"]), how, 2000000 * LENGTH)


def test_openmp():
    assert_same(build("memory/team.c", "-fopenmp", "-lm", compiler=os.environ["CC"]), 60 * LENGTH)


def test_fortran():
    assert_same(build("memory/arrays.f90", "-O3", "-march=native", "-fstack-arrays",
                      compiler=require("gfortran", "gfortran")), 100 * LENGTH)


@pytest.mark.parametrize("kernels, flag", [
    ("SkylakeX", "avx512vl"), ("Haswell", "avx2"),
    pytest.param("Nehalem", "sse4_2", marks=thorough_only)])
def test_openblas(kernels, flag):
    if flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {flag}")
    if "/" not in run(*os.environ["CC"].split(), "-print-file-name=libopenblas.so.0").stdout:
        pytest.skip("OpenBLAS is not installed (Debian: libopenblas0-pthread)")
    program = build("memory/linear_algebra.c", "-l:libopenblas.so.0", "-lm",
                    compiler=os.environ["CC"])
    settings = {"OPENBLAS_CORETYPE": kernels, "OPENBLAS_NUM_THREADS": "2" if THOROUGH else "1"}
    assert kernels in assert_same(program, 8 * LENGTH, env=settings)


@open_mpi_only
def test_lammps():
    assert_same(*lammps(100 * LENGTH, cells=10), launcher=TWO_RANKS,
                result_of=lambda output: re.search(r"\n *Step .*?\nLoop time", output, re.S)[0])


@open_mpi_only
@thorough_only
def test_hpcc():
    """HPL's residual is all rounding error, so it changes with any bit of the solution. The tests
    that are left out seed their data from the clock."""
    def result_of(_):
        report = Path("hpccoutf.txt").read_text()
        Path("hpccoutf.txt").unlink()
        assert "Success=1" in report and "FAILED" not in report
        return re.findall(r"^(?:HPL_.norm.|PTRANS_residual|MPIRandom\w+_Errors)=.*", report, re.M)
    Path("hpccinf.txt").write_text(hpcc_input(1000))
    assert_same(require("hpcc", "hpcc"), launcher=TWO_RANKS, result_of=result_of,
                env={"OPENBLAS_NUM_THREADS": "1"})


@pytest.mark.parametrize("hazard", ["dlopen", "cancel", "fork", *[
    "dlsym", "dl_iterate_phdr", "malloc", "throw", "coroutine"] * THOROUGH])
def test_a_storm_of_signals_neither_hangs_nor_crashes(hazard):
    if hazard == "cancel" and SANITIZED:
        pytest.skip("a cancellation leaves AddressSanitizer's marks where the engine saves state")
    program = build(COMPUTE / "hazards.cpp", "-pthread", "-ldl")
    for _ in range(LENGTH):
        result, _ = watch(program, hazard, 0.3, build_plugin("alpha"), budget="always", timeout=60)
    assert totals(result)["share"] > 0


@pytest.mark.parametrize("case", ["takes_urgent", *[
    "sleeps", "own_profiler", "blocks_all", "resets_all", "small_stack"] * THOROUGH])
def test_the_programs_signals_work_as_before(case):
    watch(build_serial("own_signals.c"), case, budget="always")
