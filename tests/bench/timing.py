"""How the benchmarks time a command."""
import os
import re
import subprocess
import time
from typing import NamedTuple

from support import MPIEXEC, SOURCE, build, run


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


def metered(*command, launcher=()):
    """The greatest seconds and peak megabytes of any process that is launched, from its exec to its
    end."""
    meter = build(SOURCE / "tests" / "bench" / "meter.c", compiler=os.environ["CC"])
    output = run(*launcher, meter, *command, timeout=3600).stdout
    figures = re.findall(r"meter: (\S+) (\d+)", output)
    return max(float(row[0]) for row in figures), max(int(row[1]) for row in figures) / 1e6


def measure_ranks(ranks, *command):
    return metered(*command, launcher=(MPIEXEC, "-n", ranks))


def show(name, figures, remark=""):
    print("  {:34} {:6.2f} s {:6.2f} s {:6.0f} MB  {}".format(name, *figures, remark), flush=True)
