"""Writes the C or the Fortran wrappers for the installed MPI to standard output."""
import argparse
import json
import sys
from pathlib import Path
from typing import Iterator

from emit import Wrapper
from prototypes import c_functions, fortran_entries
from semantics import Semantics


def generate(language: str, mpicc: str, mpifc: str) -> Iterator[str]:
    semantics = Semantics(Path(__file__).parent / "semantics.txt")
    functions = c_functions(mpicc)
    yield '/* Written by generate.py. */\n#include "wrappers/wrappers.h"\n\n'
    if language == "c":
        for name, function in functions.items():
            wrapper = Wrapper(function, semantics.of(name))
            yield f"#undef {name}\n" + wrapper.description() + wrapper.source()
        return
    entries, libraries = fortran_entries(mpifc, functions) if mpifc != "no" else ([], [])
    quoted = "".join(json.dumps(library) + ", " for library in libraries)
    yield f"const char *const fortran_libraries[] = {{{quoted}NULL}};\n"
    twins = [entry.twin for entry in entries if entry.symbol.startswith("mpi_waitany_f08")]
    yield f'const char fortran_2008_waitany[] = "{"".join(twins)}";\n\n'
    for entry in entries:
        name = entry.function.name
        yield f"extern HIDDEN const struct wrapped_function wrapped_{name};\n"
        yield Wrapper(entry.function, semantics.of(name), entry).source()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["c", "fortran"])
    parser.add_argument("--mpicc", required=True, help="with the options that find mpi_header.h")
    parser.add_argument("--mpifc", default="no")
    options = parser.parse_args()
    sys.stdout.writelines(generate(options.language, options.mpicc, options.mpifc))


if __name__ == "__main__":
    main()
