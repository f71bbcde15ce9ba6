"""What a profile costs apart from the calls: start and end, memory, and snapshots."""
import os
import sys
import time
from pathlib import Path

from jobs import eventually, started
from support import MELT, MPIEXEC, PROFILED, build, scratch_directory
from timing import measure_ranks

ROUNDS = 15
SNAPSHOT_SECONDS = int(sys.argv[1]) if len(sys.argv) > 1 else 60


def report(what, plain, profiled, unit, target):
    print(f"{what:<34}{plain:>10.1f}{profiled:>10.1f}{profiled - plain:>10.1f} {unit}"
          f"   (target: at most {target})")


def start_and_end():
    program = build("bystander.c")
    best = [min(times) for times in zip(*(
        [measure_ranks(1, *way, program, "nothing")[0] for way in ([], PROFILED)]
        for _ in range(ROUNDS)))]
    report("start and end", best[0] * 1e3, best[1] * 1e3, "ms", 30)


def memory():
    if not MELT.exists():
        print("memory: skipped, because LAMMPS is not installed (Debian: lammps, lammps-examples)")
        return
    peaks = [measure_ranks(4, *way, "lmp", "-in", MELT, "-log", "none")[1]
             for way in ([], PROFILED)]
    report("peak memory of a LAMMPS rank", *peaks, "MB", 8)


def snapshots():
    with started(MPIEXEC, "-n", 1, *PROFILED, "sh", "-c", 'echo $$ >pid; exec "$0" never 0',
                 build("endings.c")):
        pid = eventually(lambda: Path("log.0").exists() and Path("pid").read_text().strip())
        time.sleep(SNAPSHOT_SECONDS)
        (writer,) = [task for task in Path(f"/proc/{pid}/task").iterdir()
                     if (task / "comm").read_text() == "rankprof\n"]
        seconds = int((writer / "schedstat").read_text().split()[0]) / 1e9
    print(f"snapshots and timeline over {SNAPSHOT_SECONDS} s: {seconds * 1e3:.1f} ms of CPU time, "
          f"{100 * seconds / SNAPSHOT_SECONDS:.3f} %   (target: under 0.1 % over a minute)")


if __name__ == "__main__":
    os.chdir(scratch_directory())
    print(f"{'':<34}{'plain':>10}{'rankprof':>10}{'added':>10}")
    start_and_end()
    memory()
    snapshots()
