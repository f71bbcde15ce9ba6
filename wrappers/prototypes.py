"""Asks the installed MPI which functions it has, in C and in Fortran."""
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Set, Tuple

# Not wrapped: the tool interface, handle conversions and the clock.
EXCLUDED = re.compile(r"MPI_(T_.*|Wtime|Wtick|.*_((c|f|f08)2(c|f|f08)|toint|fromint))$")

TYPE_WORDS = {"void", "char", "int", "double", "const"}


class Parameter(NamedTuple):
    base: str  # such as "const int"
    pointers: str  # the stars
    arrays: str  # such as "[][3]"

    @property
    def kind(self) -> str:
        """The type without const, and with a star for each array."""
        return self.base.replace("const ", "") + self.pointers + "*" * self.arrays.count("[")

    def declare(self, name: str) -> str:
        return "..." if self.base == "..." else f"{self.base} {self.pointers}{name}{self.arrays}"


class Function(NamedTuple):
    name: str
    result: str
    parameters: Tuple[Parameter, ...]


def run(command: str, *arguments: str, source: str = "") -> str:
    return subprocess.run([*shlex.split(command), *arguments], input=source, check=True,
                          stdout=subprocess.PIPE, universal_newlines=True).stdout


def parse_parameter(text: str) -> Parameter:
    words = re.findall(r"[\w.]+", re.sub(r"\[.*", "", text))
    if len([word for word in words if word != "const"]) > 1 and words[-1] not in TYPE_WORDS:
        words.pop()
    return Parameter(" ".join(words), "*" * text.count("*"), "".join(re.findall(r"\[\w*\]", text)))


def declared_functions(mpicc: str) -> Dict[str, Function]:
    header = run(mpicc, "-E", "-P", "-x", "c", "-", source='#include "wrappers/mpi_header.h"\n')
    functions = {}
    for result, name, parameters in re.findall(r"(\w+)\s+P(MPI_\w+)\s*\(([^()]*)\)", header):
        if not EXCLUDED.match(name):
            texts = [text for text in parameters.split(",") if text.strip() != "void"]
            functions[name] = Function(name, result, tuple(map(parse_parameter, texts)))
    return functions


def symbols(path: str, *options: str) -> Set[str]:
    return {line.split()[-1].split("@")[0] for line in run("nm", *options, path).splitlines()}


class Linkage(NamedTuple):
    libraries: List[str]  # the shared libraries that export MPI functions
    exported: Set[str]
    own_symbols: Set[str]  # of the probe program


def probe_linkage(compiler: str, file_name: str, source: str) -> Linkage:
    """Links a program, which is never run, to see which libraries the compiler brings in."""
    with tempfile.TemporaryDirectory() as directory:
        program, path = Path(directory, "probe"), Path(directory, file_name)
        path.write_text(source)
        trace = run(compiler, str(path), "-o", str(program), "-Wl,--trace")
        linkage = Linkage([], set(), symbols(str(program), "--defined-only"))
    for library in dict.fromkeys(re.findall(r"/[^\s()]*mpi[^\s()/]*\.so[.\d]*", trace)):
        library = str(Path(library).resolve())
        names = symbols(library, "--dynamic", "--defined-only")
        if any(name.lower().startswith("pmpi") for name in names):
            linkage.libraries.append(library)
            linkage.exported.update(names)
    return linkage


def c_functions(mpicc: str) -> Dict[str, Function]:
    """Those that mpi.h declares and the library exports."""
    exported = probe_linkage(mpicc, "probe.c", "int main(void) { return 0; }\n").exported
    return {name: function for name, function in declared_functions(mpicc).items()
            if "P" + name in exported}


class FortranEntry(NamedTuple):
    symbol: str
    twin: str
    function: Function
    descriptors: bool  # buffers arrive as array descriptors


def fortran_entries(mpifc: str,
                    functions: Dict[str, Function]) -> Tuple[List[FortranEntry], List[str]]:
    """The Fortran entry points, spelt as this compiler spells them, and their libraries."""
    linkage = probe_linkage(mpifc, "probe.f90", "subroutine name_probe\nend\nprogram p\nend\n")
    (spelling,) = [name for name in linkage.own_symbols if name.lower().startswith("name_probe")]
    case = str.upper if spelling.isupper() else str.lower
    ending = spelling[len("name_probe"):]
    by_lower_name = {name.lower(): function for name, function in functions.items()}
    entries = []
    for symbol in sorted(linkage.exported):
        match = re.fullmatch(r"(mpi_\w+?)(_cptr)?(_f08|_f08ts|_fts)?(_large)?" + ending,
                             symbol.lower())
        if not match or symbol != case(symbol):
            continue
        function = by_lower_name.get(match[1] + ("_c" if match[4] else ""))
        # Open MPI 5 lacks a few twins. The function itself then serves, as the next of its name.
        twins = [twin for twin in (case("p") + symbol, case("pmpir") + symbol[3:], symbol)
                 if twin in linkage.exported]
        if function:
            descriptors = (match[3] or "").endswith("ts")
            entries.append(FortranEntry(symbol, twins[0], function, descriptors))
    return entries, linkage.libraries
