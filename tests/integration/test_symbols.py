"""Call sites get the right function, file and line, or else an honest offset."""
import os
import re
import shutil
from pathlib import Path

import pytest
from rank_files import query
from support import (PROGRAMS, RANKPROF, build, line_of, mpirun, profile, rankprof, require, run,
                     scratch_directory, view)

BARRIER_LINE = line_of("symbols.c", "in the inlined function")
RESOLVED = [("main > hidden_step > inlined_step", "symbols.c", BARRIER_LINE, 2)]
SOURCE_AT_BARRIER = f"SELECT text FROM source_lines WHERE line = {BARRIER_LINE}"


def sites(result, function="MPI_Barrier"):
    rows = query(result, "SELECT path, file, line, calls FROM calls JOIN paths ON paths.id = frame "
                         f"WHERE function = '{function}'")
    return [(path, file and Path(file).name, line, calls) for path, file, line, calls in rows]


def compile_here(*flags, name="app"):
    """From a copy of the source, under a relative name."""
    if not Path("symbols.c").exists():
        shutil.copy(PROGRAMS / "symbols.c", ".")
    run(*os.environ["MPICC"].split(), "-g", "-O2", "symbols.c", "-o", name, "-ldl", *flags)
    return Path(name).resolve()


def assert_only_offsets(result):
    ((path, file, line, calls),) = sites(result)
    assert re.fullmatch(r"(.* > )?app\+0x\w+ > app\+0x\w+", path)
    assert (file, line, calls) == (None, None, 2)


@pytest.mark.parametrize("flags", [
    "-pie -fPIE", "-no-pie -gdwarf-4 -gz", "-gsplit-dwarf", "-flto -Wl,--build-id=none"])
def test_one_site_on_all_ranks_with_its_inlined_frames(flags):
    result = profile(2, compile_here(*flags.split()))
    assert sites(result) == RESOLVED
    assert query(result, "SELECT outer.line, inner.inlined, inner.file FROM nodes AS inner "
                         "JOIN nodes AS outer ON outer.id = inner.parent "
                         "WHERE inner.function = 'inlined_step'") == [
        (line_of("symbols.c", "where it is inlined"), 1, str(Path("symbols.c").resolve()))]
    assert query(result, "SELECT count(*) FROM nodes JOIN modules ON modules.id = module "
                         "WHERE path LIKE '%librankprof%'") == [(0,)]


def test_clang_without_address_tables(monkeypatch):
    for variable in "OMPI_CC", "MPICH_CC":
        monkeypatch.setenv(variable, require("clang", "clang"))
    assert sites(profile(2, compile_here())) == RESOLVED


def test_unloaded_cpp_code_has_its_full_names():
    library = build("symbols_library.cpp", "-shared", "-fPIC")
    result = profile(2, build("symbols.c", "-ldl"), library)
    ((path, file, line, calls),) = sites(result, "MPI_Bcast")
    assert (file, line, calls) == ("symbols_library.cpp", line_of(file, "in the template"), 2)
    main, step, closure, local, share = path.split(" > ")
    assert (main, step, share) == ("main", "library_step", "mesh::Grid<double>::share")
    assert local == "mesh::(anonymous namespace)::local_step"
    assert closure.startswith("library_step::") and closure.endswith("::operator()")


@pytest.mark.parametrize("how, flags", [
    ("anonymous", "-Wl,-z,separate-code"), ("file", "-Wl,-z,separate-code"),
    ("anonymous", "-Wl,-z,noseparate-code"), ("file", "-Wl,-z,noseparate-code"),
    ("copy", "-Wl,-z,separate-code")])
def test_code_that_the_program_remaps_keeps_its_names(how, flags):
    program = build("remaps.c", flags)
    result = profile(1, program, how)
    assert str(program) not in rankprof("merge", result).stderr
    assert sites(result) == [
        ("main > moved_step", "remaps.c", line_of("remaps.c", "in the moved code"), 1)]
    assert view(result, "hotspots")[0]["function"] == "moved_step"


def test_fortran_names_are_those_of_the_source():
    assert sites(profile(2, build("symbols.f90", "-O0"))) == [
        ("main > climate > external_step > solver::iterate > synchronise", "symbols.f90",
         line_of("symbols.f90", "in the contained procedure"), 2)]


def test_stripped_code_never_takes_a_neighbours_name():
    program = compile_here("-rdynamic")
    symbols = run("nm", program).stdout
    start = int(re.search(r"(\w+) t hidden_step", symbols)[1], 16)
    run("strip", program)
    assert sites(profile(2, program)) == [(f"main > app+{start:#x}", None, None, 2)]


def test_the_linkers_stubs_have_a_name():
    Path("stubs.c").write_text("#include <stdlib.h>\nint main(void) { "
                               "for (int i = 0; i < 200000000; i++) i = abs(i); }")
    run(os.environ["CC"], "-fno-builtin", "-fplt", "stubs.c", "-o", "stubs")
    rankprof("run", "-o", "result", "--sample-rate", 10000, "./stubs")
    names = {row["function"] for row in view("result", "hotspots")}
    # The compiler's helpers that follow _start have no sizes, and so no names either.
    (start,) = re.findall(r"0*(\w+) T _start", run("nm", "stubs").stdout)
    assert {name for name in names if name.startswith("stubs+")} <= {f"stubs+0x{start}"}
    if "(jump to a library)" not in names:
        pytest.skip("this processor took no sample in a stub")


@pytest.mark.parametrize("flags", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_separate_debug_file_is_found_by_its_link(flags):
    program = compile_here(flags)
    os.mkdir(".debug")
    run("objcopy", "--only-keep-debug", program, ".debug/app.dbg")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=.debug/app.dbg", program)
    assert sites(profile(2, program)) == RESOLVED


def test_a_debug_file_is_found_by_build_id_and_needs_no_binary():
    program = compile_here("-Wl,--build-id=0xabcdef0123456789")
    result = profile(2, program)
    os.makedirs("debug/.build-id/ab")
    run("objcopy", "--only-keep-debug", program, "debug/.build-id/ab/cdef0123456789.debug")
    program.unlink()
    rankprof("merge", result, "--search-path", "debug")
    assert sites(result) == RESOLVED


@pytest.mark.parametrize("flags", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_rebuilt_binary_is_noticed_and_a_kept_copy_mends_it(flags):
    result = profile(2, compile_here(flags))
    os.mkdir("kept")
    shutil.copy("app", "kept")
    program = compile_here(flags, "-O0")
    later = program.stat().st_mtime + 5
    os.utime(program, (later, later))
    assert f"{program} was rebuilt after the run" in rankprof("merge", result).stderr
    assert_only_offsets(result)
    assert "rebuilt" not in rankprof("merge", result, "--search-path", "nowhere:kept").stderr
    assert sites(result) == RESOLVED


def test_merging_again_keeps_symbols_and_source_that_are_gone():
    result = profile(2, compile_here())
    rankprof("merge", result)
    os.remove("app")
    os.remove("symbols.c")
    assert "cannot be read" not in rankprof("merge", result).stderr
    rankprof("merge", result, "-o", "copy.db")
    for path in result, "copy.db":
        assert sites(path) == RESOLVED
        assert "MPI_Barrier" in query(path, SOURCE_AT_BARRIER)[0][0]


def test_copies_of_a_binary_in_different_directories_share_their_sites():
    os.mkdir("staged")
    shutil.copy(compile_here(), "staged")
    command = RANKPROF, "run", "-o", "result"
    mpirun(1, *command, "./app", ":", "-n", 1, *command, "staged/app")
    assert sites("result") == RESOLVED


def test_a_program_with_an_odd_name_resolves():
    assert sites(profile(2, compile_here(name="my 'app' <é> (deleted)"))) == RESOLVED


def test_source_has_the_same_text_whatever_its_line_ends():
    text = (PROGRAMS / "symbols.c").read_text()
    Path("symbols.c").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    result = profile(1, compile_here())
    stored = query(result, "SELECT text FROM source_lines WHERE file LIKE '%/symbols.c'")
    assert [line for line, in stored] == text.splitlines()


def test_source_that_was_edited_after_the_build_is_left_out():
    result = profile(1, compile_here())
    later = os.stat("app").st_mtime + 60
    os.utime("symbols.c", (later, later))
    assert "symbols.c changed after the program was built" in rankprof("merge", result).stderr
    assert query(result, SOURCE_AT_BARRIER) == []


def test_no_source_holds_through_a_later_merge_on_demand():
    result = profile(2, compile_here())
    second = next(result.glob("rank-1.*"))
    hidden = shutil.move(second, scratch_directory())
    rankprof("merge", result)
    rankprof("merge", result, "--no-source")
    shutil.move(hidden, second)
    assert sites(result) == RESOLVED
    assert b"in the inlined function" not in (result / "profile.db").read_bytes()
