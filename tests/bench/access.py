"""The memory-access analysis beside Cachegrind: `cost`, `accuracy` or `predictions`, optionally
followed by the names of the programs to try."""
import os
import resource
import sys
import time

from memory_examples import (KIB, MIB, NO_STRINGS, cachegrind_for, example, run_cachegrind, watch)
from support import SOURCE, by, require, run, view

SIZES = (32 * KIB, MIB, 8 * MIB)
TEXT = "/usr/share/lammps/potentials/Cu_mishin1.eam.alloy"


def lammps(steps):
    return [require("lmp", "lammps"), "-in", SOURCE / "tests" / "data" / "memory.lammps", "-log",
            "none", "-var", "cells", "24", "-var", "steps", str(steps)]


def xz(steps):
    return [require("xz", "xz-utils"), "-6", "-T1", "-c", *[TEXT] * steps]


def of_example(name, mended=False):
    return lambda steps: [example(name, mended), str(steps)]


# The command for a number of steps; steps for about 5 s; two numbers that Cachegrind can bear.
PROGRAMS = {
    "LAMMPS": (lammps, 250, (10, 20)),
    "xz": (xz, 36, (1, 2)),
    "line_utilization": (of_example("line_utilization"), 75000, (2, 12)),
    "writeback_utilization": (of_example("writeback_utilization"), 70000, (2, 12)),
    "loop_order": (of_example("loop_order"), 2500, (2, 4)),
    "random_access": (of_example("random_access"), 1800, (1, 2)),
    "blocking": (of_example("blocking"), 1500, (1, 2)),
    "loop_fusion": (of_example("loop_fusion"), 30000, (2, 6)),
    "non_temporal": (of_example("non_temporal"), 550, (1, 2)),
    "useless_prefetch": (of_example("useless_prefetch"), 20000000, (1000, 2000)),
}


def timed(action, *arguments, **options):
    """Returns the elapsed time, the CPU time and the action's result."""
    def cpu_time():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    began, used = time.monotonic(), cpu_time()
    result = action(*arguments, **options)
    return time.monotonic() - began, cpu_time() - used, result


def cost(names):
    print(f"{'':18}{'native':>9}{'rankprof':>10}{'(CPU time)':>12}{'more memory':>13}"
          f"{'Cachegrind':>12}   target: 1.3 x, 64 MB")
    for name in names or ("LAMMPS", "xz", "random_access"):
        command_of, steps, short = PROGRAMS[name]
        timer = [require("time", "time"), "-f", "%M"]
        command = command_of(steps)
        native, native_cpu, plain = timed(run, *timer, *command)
        watched, watched_cpu, (result, _) = timed(watch, *command)
        peak = view(result, "ranks")[0]["peak_memory"] - int(plain.stderr.split()[-1]) * KIB
        simulated, bare = (timed(action, *arguments)[1] for action, arguments in (
            (run_cachegrind, (command_of(short[0]), MIB)), (run, command_of(short[0]))))
        print(f"{name:18}{native:7.2f} s{watched / native:8.2f} x{watched_cpu / native_cpu:10.2f} x"
              f"{peak / 1e6:10.0f} MB{simulated / bare:10.0f} x", flush=True)
    return True


def accuracy(names):
    print(f"Misses per data access, in per cent: rankprof / Cachegrind\n{'':22}"
          + "".join(f"{size // KIB:>16} KiB" for size in SIZES))
    all_close = True
    for name in names or list(PROGRAMS)[:-1]:
        command_of, steps, short = PROGRAMS[name]
        middle, large = (cachegrind_for(command_of, steps, short, size) for size in SIZES[1:])
        curve = by("cache_bytes", view(watch(*command_of(steps), env=NO_STRINGS)[0], "cache"))
        print(f"{name:22}", end="")
        for size, misses in zip(SIZES, (middle["first"], middle["last"], large["last"])):
            truth, ratio = misses / middle["accesses"], curve[size]["miss_ratio"]
            ratio = float("nan") if ratio is None else ratio
            close = abs(ratio - truth) <= max(0.2 * truth, 0.001)
            all_close &= close
            print(f"{100 * ratio:9.2f} /{100 * truth:7.2f} {' ' if close else '!'}", end="")
        print(flush=True)
    return all_close


def predictions(names):
    print(f"{'Drop in fetches, 1 MiB':24}{'predicted':>14}{'Cachegrind':>14}")
    all_close = True
    for name in names or list(PROGRAMS)[2:]:
        command_of, steps, short = PROGRAMS[name]
        steps //= 2
        before, after = (cachegrind_for(of_example(name, mended), steps, short, MIB)
                         for mended in (False, True))
        # To Cachegrind a non-temporal store is like any other: what goes is its write misses.
        drop = before["last_writes"] if name == "non_temporal" else before["last"] - after["last"]
        first = view(watch(*command_of(steps))[0], "memory-access", "--cache-size", "1M")[0]
        predicted = first["fetches"] - first["predicted_fetches"]
        close = first["kind"] == name and abs(predicted - drop) <= max(0.25 * drop, 1e4)
        all_close &= close
        print(f"{name:24}{predicted:14,.0f}{drop:14,.0f} {' ' if close else '!'}", flush=True)
    if not names and len(os.sched_getaffinity(0)) > 1:
        for name, steps in (("false_sharing", 50000000), ("true_sharing", 50000000),
                            ("transfer_utilization", 30000)):
            before, after = (timed(run, example(name, mended), steps)[0] for mended in (False, True))
            all_close &= after < before
            print(f"{name:24}{before:.2f} s, mended {after:.2f} s")
    return all_close


if __name__ == "__main__":
    sys.exit(not {"cost": cost, "accuracy": accuracy, "predictions": predictions}[sys.argv[1]](
        sys.argv[2:]))
