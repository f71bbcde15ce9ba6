"""How the benchmarks time a command."""
import os
import re
import subprocess
import time
from typing import NamedTuple

from support import SOURCE, build, mpirun


class Figures(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at least those of this Python process, from which the command is forked


def measure(*command, cwd=None):
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command[:10]
    return Figures(time.perf_counter() - start, usage.ru_utime + usage.ru_stime,
                   usage.ru_maxrss / 1000)


def least(*command, rounds=3):
    return min(measure(*command) for _ in range(rounds))


def measure_ranks(ranks, *command):
    """The greatest seconds and peak megabytes of any rank, from its exec to its end."""
    meter = build(SOURCE / "tests" / "bench" / "meter.c", compiler=os.environ["CC"])
    figures = re.findall(r"meter: (\S+) (\d+)", mpirun(ranks, meter, *command).stdout)
    return max(float(row[0]) for row in figures), max(int(row[1]) for row in figures) / 1e6


def show(name, figures, remark=""):
    print("  {:34} {:6.2f} s {:6.2f} s {:6.0f} MB  {}".format(name, *figures, remark), flush=True)
