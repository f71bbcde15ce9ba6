"""Builds programs, launches them under the staged rankprof, and reads its views."""
import atexit
import functools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
PROGRAMS = SOURCE / "tests" / "integration" / "programs"
BUILD = Path(os.environ["RANKPROF_TEST_BUILD"])
PREFIX = Path(os.environ["RANKPROF_TEST_PREFIX"])
RANKPROF = PREFIX / "bin" / "rankprof"
LIBRARY = PREFIX / "lib" / "librankprof.so"
SANITIZED = b"libasan.so" in LIBRARY.read_bytes()
PROFILED = [RANKPROF, "run", "-o", "result"]
GENERATOR = BUILD / "tests" / "bench" / "generate_ranks"
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
MPI = os.environ["RANKPROF_TEST_MPI"]
OPEN_MPI = MPI.startswith("Open MPI")
MPIEXEC = os.environ["MPIEXEC"]
LINK_LIBRARY = (LIBRARY, "-Wl,--allow-shlib-undefined",
                f"-Wl,-rpath,{LIBRARY.parent}:{os.environ.get('LD_RUN_PATH', LIBRARY.parent)}")
COMPILERS = {".c": "MPICC", ".cpp": "MPICXX", ".f90": "MPIFC", ".F90": "MPIFC"}

# Lets Open MPI 4 and 5 run more ranks than there are cores, also as root.
os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_hwloc_base_binding_policy="none",
    OMPI_MCA_pml="ob1",
    PRTE_MCA_rmaps_default_mapping_policy="slot:oversubscribe",
    PRTE_MCA_hwloc_default_binding_policy="none",
)


def run(*command, status=0, env=None, timeout=180, cwd=None):
    """Runs a command and checks its exit status, unless that is None. `env` adds variables."""
    with subprocess.Popen(
        [str(word) for word in command], env={**os.environ, **(env or {})}, cwd=cwd,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        text=True, errors="replace", start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)
            raise
    assert status is None or process.returncode == status, f"{command}\n{output}\n{errors}"
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def rankprof(*arguments, **options):
    return run(RANKPROF, *arguments, **options)


def mpirun(ranks, *command, **options):
    return run(MPIEXEC, "-n", ranks, *command, **options)


def scratch_directory():
    """A directory that lasts until the tests end."""
    directory = Path(tempfile.mkdtemp(prefix="rankprof-test-"))
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return directory


@functools.lru_cache(maxsize=None)
def build(source, *flags, compiler=None):
    """Compiles a file of programs/, or any other, once for each set of flags."""
    source = PROGRAMS / source
    compiler = compiler or os.environ[COMPILERS[source.suffix]]
    if compiler == "no":
        pytest.skip(f"this build has no {COMPILERS[source.suffix]}")
    program = scratch_directory() / source.stem
    run(*compiler.split(), "-g", "-O2", source, "-o", program, *flags, cwd=program.parent)
    return program


def profile(ranks, *command, options=(), **run_options):
    """Profiles a command and returns the result directory."""
    result = scratch_directory() / "result"
    mpirun(ranks, RANKPROF, "run", "-o", result, *options, "--", *command, **run_options)
    return result


def rows_of(command, *arguments, **options):
    """The rows of any subcommand that prints a table."""
    return json.loads(rankprof(command, "--format", "json", *arguments, **options).stdout)["rows"]


def view(path, name, *options):
    return rows_of("report", path, "--view", name, *options)


def view_names():
    listing = rankprof("report", "--help").stdout.split("Views:")[1].split("Examples:")[0]
    return re.findall(r"^  (\S+)", listing, re.MULTILINE)


def by(column, rows):
    """Indexes rows by a column whose values are distinct."""
    indexed = {row[column]: row for row in rows}
    assert len(indexed) == len(rows), f"{column} repeats in {rows}"
    return indexed


def line_of(source, marker):
    """The number of the one line of a program that holds the marker."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if marker in line]
    return number


def require(program, package):
    """Returns the path of a program, or skips the test."""
    return shutil.which(program) or pytest.skip(f"{program} is not installed (Debian: {package})")


def require_lammps():
    """Returns the path of LAMMPS if this build can profile it on MELT, or skips the test."""
    if not OPEN_MPI:
        pytest.skip("Debian's LAMMPS is built for Open MPI")
    if not MELT.exists():
        pytest.skip(f"{MELT} is missing (Debian: lammps-examples)")
    return require("lmp", "lammps")


def hpcc_input(size):
    """Debian's example input for HPCC, with this problem size and a 1 x 2 grid."""
    lines = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text().splitlines()
    lines[5], lines[10], lines[11] = f"{size} Ns", "1 Ps", "2 Qs"
    return "\n".join(lines) + "\n"


def traffic(path, *options):
    """The calls, bytes sent and bytes received of each MPI function, without its prefix."""
    return {row["function"][4:]: (row["calls"], row["bytes_sent"], row["bytes_received"])
            for row in view(path, "mpi", *options)}


def barriers(path="result"):
    return traffic(path)["Barrier"][0]


def matrix(path, with_jobs=False):
    """The messages and bytes from each rank to each other."""
    def end(row, name):
        return (row[name + "_job"], row[name]) if with_jobs else row[name]
    return {(end(row, "source"), end(row, "destination")): (row["messages"], row["bytes"])
            for row in view(path, "matrix")}


def has_part(name):
    """Whether the build has an optional part, such as VIEWER."""
    return f"#define WITH_{name} 1" in (BUILD / "config.h").read_text()


def has_function(name):
    """Whether this MPI has a function that not all of them have."""
    return f" {name}\n" in run("nm", "--dynamic", "--defined-only", LIBRARY).stdout
