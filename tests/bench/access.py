"""The memory-access analysis beside Cachegrind. Without arguments it measures everything; else
`cost`, `accuracy`, `predictions` or `sharing`, optionally followed by the names of programs and by
a number of runs."""
import os
import statistics
import sys

from cachegrind import NO_STRINGS, cachegrind_command, cachegrind_for
from memory_examples import KIB, MIB, SHARING, STEPS, example, lammps, watch
from support import MPIEXEC, RANKPROF, SOURCE, build, by, require, run, scratch_directory, view
from timing import metered

BENCH = SOURCE / "tests" / "bench"
SIZES = (32 * KIB, MIB, 8 * MIB)
TEXT = "/usr/share/lammps/potentials/Cu_mishin1.eam.alloy"
RUNS = next((int(word) for word in sys.argv[2:] if word.isdigit()), None)


def xz(steps):
    return [require("xz", "xz-utils"), "-6", "-T1", "-c", *[TEXT] * steps]


def bzip2(steps):
    return [require("bzip2", "bzip2"), "-9", "-c", *[TEXT] * steps]


def cc1plus():
    """The compiler proper, since only the process that rankprof starts is watched."""
    compiler, source = require("g++", "g++"), scratch_directory() / "templates.ii"
    run(compiler, "-E", BENCH / "templates.cpp", "-o", source)
    return [run(compiler, "-print-prog-name=cc1plus").stdout.strip(), "-quiet", "-O2", source, "-o",
            os.devnull]


def churn(*arguments):
    return [build(BENCH / "churn.cpp", "-pthread", compiler=require("g++", "g++")), *arguments]


def of_example(name, mended=False):
    return lambda steps: [example(name, mended), str(steps)]


# Two numbers of steps that Cachegrind can bear.
FAULTS = {"line_utilization": (2, 12), "writeback_utilization": (2, 12), "loop_order": (2, 4),
          "random_access": (1, 2), "blocking": (1, 2), "loop_fusion": (2, 6),
          "non_temporal": (1, 2), "useless_prefetch": (1000, 2000)}
# The command for a number of steps; the steps for about 5 s; those for Cachegrind. The steps of
# LAMMPS differ, as its crystal melts, so Cachegrind runs them all.
APPLICATIONS = {"LAMMPS": (lammps, 250, None), "xz": (xz, 48, (1, 2)), "bzip2": (bzip2, 70, (1, 2))}
PROGRAMS = {**APPLICATIONS,
            **{name: (of_example(name), STEPS[name], short) for name, short in FAULTS.items()}}
# The ranks, or 0 without a launcher; the command; a shorter one for Cachegrind.
COSTS = {
    "LAMMPS": lambda: (0, lammps(300), lammps(10)),
    "LAMMPS-2-ranks": lambda: (2, lammps(600), None),
    "xz": lambda: (0, xz(48), xz(1)),
    "random_access": lambda: (0, *map(of_example("random_access"), (STEPS["random_access"], 1))),
    "false_sharing": lambda: (0, of_example("false_sharing")(STEPS["false_sharing"]), None),
    "cc1plus": lambda: (0, cc1plus(), None),
    "churn": lambda: (0, churn(140000), None),
    "churn-with-thread": lambda: (0, churn(110000, "idle"), None),
}


def cost(names):
    rounds = RUNS or 5
    print(f"{f'Median of {rounds}':22}{'native':>9}{'rankprof':>10}{'least':>7}{'most':>6}"
          f"{'more memory':>13}{'Cachegrind':>12}   target: 1.3 x, 64 MB")
    all_met = True
    for name in names or COSTS:
        ranks, command, short = COSTS[name]()
        launcher = (MPIEXEC, "-n", ranks) if ranks else ()
        watching = RANKPROF, "run", "-o", scratch_directory(), "--collect", "memory-access", "--"
        runs = [[*metered(*command, launcher=launcher),
                 *metered(*watching, *command, launcher=launcher)] for _ in range(rounds)]
        native, native_peak, _, peak = map(statistics.median, zip(*runs))
        # A shared machine's speed drifts, so each run is compared with the one just before it.
        ratios = [watched / before for before, _, watched, _ in runs]
        ratio = statistics.median(ratios)
        met = ratio <= 1.3 and peak - native_peak <= 64
        all_met &= met
        print(f"{name:22}{native:7.2f} s{ratio:8.2f} x{min(ratios):7.2f}{max(ratios):6.2f}"
              f"{peak - native_peak:10.0f} MB", end="")
        if short:
            simulated = metered(*cachegrind_command(MIB, os.devnull), *short)[0]
            print(f"{simulated / metered(*short)[0]:10.0f} x", end="")
        print("" if met else " !", flush=True)
    return all_met


def miss_ratios(command):
    curve = by("cache_bytes", view(watch(*command, env=NO_STRINGS)[0], "cache"))
    return [float("nan") if curve[size]["miss_ratio"] is None else curve[size]["miss_ratio"]
            for size in SIZES]


def accuracy(names):
    print(f"Misses per data access, in per cent: rankprof's least and most / Cachegrind's\n{'':22}"
          + "".join(f"{size // KIB:>19} KiB" for size in SIZES) + "   runs within 20 % or 0.1")
    all_close = True
    for name in names or [name for name in PROGRAMS if name != "useless_prefetch"]:
        command_of, steps, short = PROGRAMS[name]
        middle, large = (cachegrind_for(command_of, steps, short, size) for size in SIZES[1:])
        truths = [misses / middle["accesses"]
                  for misses in (middle["first"], middle["last"], large["last"])]
        runs = [miss_ratios(command_of(steps))
                for _ in range(RUNS or (10 if name in APPLICATIONS else 1))]
        close = sum(all(abs(ratio - truth) <= max(0.2 * truth, 0.001)
                        for ratio, truth in zip(ratios, truths)) for ratios in runs)
        all_close &= close == len(runs)
        print(f"{name:22}" + "".join(
            f"{100 * min(ratios):8.2f}{100 * max(ratios):7.2f} /{100 * truth:6.2f}"
            for ratios, truth in zip(zip(*runs), truths)), f"  {close} of {len(runs)}", flush=True)
    return all_close


def predictions(names):
    print(f"{'Drop in fetches, 1 MiB':24}{'predicted':>15}{'Cachegrind':>15}   target: within 25 %")
    all_close = True
    for name in names or FAULTS:
        command_of, steps, short = PROGRAMS[name]
        before, after = (cachegrind_for(of_example(name, mended), steps, short, MIB)
                         for mended in (False, True))
        # To Cachegrind a non-temporal store is like any other: what goes is its write misses.
        drop = before["last_writes"] if name == "non_temporal" else before["last"] - after["last"]
        first = view(watch(*command_of(steps))[0], "memory-access", "--cache-size", "1M")[0]
        predicted = first["fetches"] - first["predicted_fetches"]
        close = first["kind"] == name and abs(predicted - drop) <= max(0.25 * drop, 1e4)
        all_close &= close
        print(f"{name:24}{predicted:15,.0f}{drop:15,.0f} {' ' if close else '!'}", flush=True)
    return all_close


def sharing(names):
    print(f"{'Two threads':24}{'planted':>9}{'mended':>9}")
    all_faster = True
    for name in names or SHARING:
        before, after = (metered(example(name, mended), STEPS[name] // 4)[0]
                         for mended in (False, True))
        all_faster &= after < before
        print(f"{name:24}{before:7.2f} s{after:7.2f} s", flush=True)
    return all_faster


PARTS = {part.__name__: part for part in (cost, accuracy, predictions, sharing)}
NAMES = [word for word in sys.argv[2:] if not word.isdigit()]
KNOWN = {"cost": COSTS, "accuracy": PROGRAMS, "predictions": FAULTS, "sharing": SHARING}
if sys.argv[1:] and (sys.argv[1] not in PARTS or not set(NAMES) <= set(KNOWN[sys.argv[1]])):
    sys.exit(__doc__)
if not all([PARTS[part](NAMES) for part in sys.argv[1:2] or PARTS]):
    print("A target was missed.")
