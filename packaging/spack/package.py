"""Recipe for Spack 1.0 or later. UNTESTED: it has not been run through Spack."""
import os

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Rankprof(AutotoolsPackage):  # type: ignore[misc]
    """An MPI profiler that gives call paths, hotspots and advice from one run."""

    # The tarball comes from `make dist`. Run Spack in the directory that holds it, with
    # --no-checksum.
    url = f"file://{os.getcwd()}/rankprof-0.1.0.tar.gz"
    manual_download = True

    version("0.1.0")
    variant("fortran", default=True, description="Wrap the Fortran bindings of MPI")
    conflicts("platform=darwin", msg="rankprof runs on Linux only")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.8:", type="build")
    for library in ("mpi", "papi", "libunwind", "elfutils", "libiberty", "sqlite", "zstd",
                    "zlib-api", "jansson", "expat"):
        depends_on(library)

    def configure_args(self) -> "list[str]":
        mpi = self.spec["mpi"]
        fortran = mpi.mpifc if self.spec.satisfies("+fortran") else "no"
        return [f"MPICC={mpi.mpicc}", f"MPIFC={fortran}"]
