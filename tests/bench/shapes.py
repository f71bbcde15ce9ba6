"""What recording and each command cost on LAMMPS, and on programs of awkward shapes at two sizes.

All run on 4 ranks. Arguments narrow the programs: lammps, paths, depth or threads."""
import os
import sys
from pathlib import Path

from support import MELT, RANKPROF, SOURCE, build, require, scratch_directory, view_names
from timing import measure, measure_ranks, show

SIZES = {"paths": (5000, 50000), "depth": (1000, 10000), "threads": (26, 256)}
COMMANDS = {
    "report": "report result",
    "html": "html result -o page.html",
    "diff": "diff result result",
    "status": "status result",
    "list": "list result",
    "query": "query result",
    "export to callgrind": "export result --to callgrind -o callgrind.out",
    "export to folded": "export result --to folded -o stacks",
    "export to tau": "export result --to tau -o tau",
    "import of that": "import tau -o imported.db",
}


def time_recording(command):
    plain, profiled = (measure_ranks(4, *way, *command)
                       for way in ([], [RANKPROF, "run", "-o", "result"]))
    size = max(path.stat().st_size for path in Path("result").iterdir())
    print("  a rank takes {:.2f} s and {:.0f} MB; profiled {:.2f} s and {:.0f} MB".format(
        *plain, *profiled), f"and writes {size / 1000:,.0f} kB")


def time_commands():
    show("first merge", measure(RANKPROF, "merge", "result"))
    for form in "text", "json":
        figures, name = max(
            (measure(RANKPROF, "report", "result", "--view", name, "--format", form), name)
            for name in view_names())
        show(f"slowest view as {form}", figures, name)
    for name, words in COMMANDS.items():
        show(name, measure(RANKPROF, *words.split()))


def main():
    for shape in sys.argv[1:] or ["lammps", *SIZES]:
        for size in SIZES.get(shape, [None]):
            os.chdir(scratch_directory())
            print(f"{f'{shape}: {size:,}' if size else shape:36}  elapsed      CPU    memory")
            time_recording([build(SOURCE / "tests" / "bench" / "shapes.c", "-pthread"), shape, size]
                           if size else [require("lmp", "lammps"), "-in", MELT])
            time_commands()


if __name__ == "__main__":
    main()
