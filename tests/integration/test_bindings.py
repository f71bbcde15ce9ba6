"""Every language binding gives the same exact profile."""
import os
import re
import sys

import pytest

from support import (LIBRARY, LINK_LIBRARY, OPEN_MPI, PREFIX, PROGRAMS, RANKPROF, build, by,
                     line_of, matrix, mpirun, profile, run, traffic, view)

BINDINGS = {
    "C": ("bindings.c",),
    "mpif.h": ("bindings.F90", "-DMPIF_H", "-fallow-argument-mismatch"),
    "use mpi": ("bindings.F90", "-DUSE_MPI"),
    "use mpi_f08": ("bindings.F90", "-DUSE_MPI_F08"),
}
INT = 4
RING = (1 + 2 + 3) * INT + 3 * (4 + 5) * INT
PERSISTENT = 3 * 2 * 2 * 3 * INT
EXPECTED = {
    **{name: (3, 0, 0) for name in """Init Finalize Comm_rank Waitany Waitsome Comm_split Barrier
        Comm_set_name Comm_get_name Type_contiguous Type_commit Type_free Recv_init Send_init
        Mprobe Comm_free""".split()},
    **{name: (6, 0, 0) for name in ["Wait", "Waitall", "Request_free"]},
    "Send": (9, RING, 0),
    "Irecv": (9, 0, RING),
    "Startall": (6, PERSISTENT, PERSISTENT),
    "Isend": (3, 3 * 7 * INT, 0),
    "Mrecv": (3, 0, 3 * 7 * INT),
    "Allgather": (3, 3 * INT, 3 * 3 * INT),
    "Allreduce": (3, 3 * 3 * INT, 3 * 3 * INT),
    "Alltoallw": (3, 3 * 3 * INT, 3 * 3 * INT),
}
EXPECTED_MATRIX = {
    **{(rank, (rank + 1) % 3): (4, (rank + 1 + 4 + 5 + 7) * INT) for rank in range(3)},
    **{(rank, (rank - 1) % 3): (2, 2 * 2 * 3 * INT) for rank in range(3)},
}


@pytest.mark.parametrize("binding", BINDINGS)
def test_each_binding_gives_the_exact_counts_at_the_users_line(binding):
    source = BINDINGS[binding][0]
    program = build(*BINDINGS[binding])
    output = mpirun(3, RANKPROF, "run", "-o", "result", program).stdout
    assert output == mpirun(3, program).stdout
    assert traffic("result") == EXPECTED
    assert matrix("result") == EXPECTED_MATRIX
    sends = [row for row in view("result", "sites") if row["function"] == "MPI_Send"]
    assert {os.path.basename(row["file"]) for row in sends} == {source}
    assert by("line", sends)[line_of(source, "the ring")]["bytes_sent"] == (1 + 2 + 3) * INT
    assert by("name", view("result", "communicators"))["reversed"]["size"] == 3


def test_a_linked_fortran_program_is_exact_although_the_linker_drops_unused_libraries():
    program = build("bindings.F90", "-DUSE_MPI", "-Wl,--as-needed", *LINK_LIBRARY)
    mpirun(3, "env", "RANKPROF_OUTPUT=result", program)
    assert traffic("result") == EXPECTED


def test_languages_mix_in_one_program():
    if os.environ["MPIFC"] == "no":
        pytest.skip("this build has no MPIFC")
    run(os.environ["MPICC"], "-c", PROGRAMS / "mixed.c")
    run(os.environ["MPIFC"], "-g", PREFIX / "include" / "rankprof.f90", PROGRAMS / "mixed.f90",
        "mixed.o", "-o", "mixed")
    mpirun(1, "./mixed")
    result = profile(1, "./mixed")
    assert view(result, "summary")[0]["complete"]
    assert traffic(result)["Irecv"] == (1, 0, 3 * INT)
    assert traffic(result, "--region", "from Fortran") == {"Send": (1, 12, 0), "Wait": (1, 0, 0)}


def test_mpi4py_with_pickled_messages_and_finalize_at_exit():
    vendor = run(sys.executable, "-c", "import mpi4py; mpi4py.rc.initialize = False\n"
                 "from mpi4py import MPI; print(MPI.Get_library_version())", status=None).stdout
    built_for = re.search(r"\d+\.\d+\.\d+", os.environ["RANKPROF_TEST_MPI"])
    if ("Open MPI" in vendor) != OPEN_MPI or not built_for or built_for[0] not in vendor:
        pytest.skip("mpi4py is missing or built for another MPI (Debian: python3-mpi4py)")
    output = mpirun(2, RANKPROF, "run", "-o", "result", sys.executable, "-c", """
from mpi4py import MPI
world, message = MPI.COMM_WORLD, {"values": list(range(100))}
for _ in range(5):
    world.send(message, 1) if world.rank == 0 else world.recv(source=0)
if world.rank == 0:
    print(len(MPI.pickle.dumps(message)))
""").stdout
    calls, sent = traffic("result"), 5 * int(output)
    assert (calls["Send"], calls["Mrecv"]) == ((5, sent, 0), (5, 0, sent))
    assert matrix("result") == {(0, 1): (5, sent)}
    assert view("result", "summary")[0]["complete"]


def exported(library):
    return set(run("nm", "-D", "--defined-only", "-j", library).stdout.split())


def mpi_libraries(program):
    return re.findall(r"=> (\S*/libmpi[^/ ]*)", run("ldd", program).stdout)


UNWRAPPED = re.compile(r"mpi_(t_.*|wtime|wtick|.*_([cf]|f08)2([cf]|f08)|.*_(to|from)int)$", re.I)


def test_every_c_function_is_wrapped_but_for_the_stated_ones():
    (library,) = mpi_libraries(LIBRARY)
    functions = {name[1:] for name in exported(library) if name.startswith("PMPI_")}
    assert len(functions) > 400
    assert {name for name in functions if not UNWRAPPED.match(name)} - exported(LIBRARY) == set()


def test_every_fortran_function_that_has_a_c_name_is_wrapped():
    ours = exported(LIBRARY)
    names = "|".join(name.lower() for name in ours if name.startswith("MPI_"))
    program = build("bindings.F90", "-DUSE_MPI_F08", "-Wl,--no-as-needed")
    theirs = {name for library in mpi_libraries(program) for name in exported(library)
              if re.fullmatch(f"({names})(_f08|_f08ts)?(_large)?_", name)}
    assert len(theirs) > 600
    assert theirs - ours == set()


def test_each_wrapper_reaches_its_own_twin():
    listing = run("objdump", "-d", "--no-show-raw-insn", LIBRARY).stdout
    bodies = re.findall(r"<(MPI_\w+)>:\n(.*?)\n\n", listing, re.S)
    assert len(bodies) > 300
    for name, body in bodies:
        others = set(re.findall(r"<P(MPI_\w+)", body))
        assert {other for other in others if not UNWRAPPED.match(other)} == {name}
