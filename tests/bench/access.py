"""The memory-access analysis beside Cachegrind. Without arguments it measures everything; else
`cost`, `accuracy`, `predictions` or `sharing`, optionally followed by the names of programs."""
import os
import statistics
import sys

from cachegrind import NO_STRINGS, cachegrind_command, cachegrind_for
from memory_examples import KIB, MIB, SHARING, STEPS, example, lammps, watch
from support import MPIEXEC, RANKPROF, SOURCE, build, by, require, run, scratch_directory, view

SIZES = (32 * KIB, MIB, 8 * MIB)
TEXT = "/usr/share/lammps/potentials/Cu_mishin1.eam.alloy"
COST_RUNS = 3


def xz(steps):
    return [require("xz", "xz-utils"), "-6", "-T1", "-c", *[TEXT] * steps]


def of_example(name, mended=False):
    return lambda steps: [example(name, mended), str(steps)]


# Two numbers of steps that Cachegrind can bear.
FAULTS = {"line_utilization": (2, 12), "writeback_utilization": (2, 12), "loop_order": (2, 4),
          "random_access": (1, 2), "blocking": (1, 2), "loop_fusion": (2, 6),
          "non_temporal": (1, 2), "useless_prefetch": (1000, 2000)}
# The command for a number of steps; the steps for about 5 s; those for Cachegrind.
PROGRAMS = {"LAMMPS": (lammps, 250, (10, 20)), "xz": (xz, 48, (1, 2)),
            **{name: (of_example(name), STEPS[name], short) for name, short in FAULTS.items()}}


def metered(*command, launcher=()):
    """The elapsed seconds and the peak memory of a command, or of its largest rank."""
    meter = build(SOURCE / "tests" / "bench" / "meter.c", compiler=os.environ["CC"])
    lines = run(*launcher, meter, *command, timeout=3600).stdout.splitlines()
    readings = [line.split()[1:] for line in lines if line.startswith("meter:")]
    return [max(map(float, column)) for column in zip(*readings)]


def cost(names):
    commands = {name: ((), command_of(steps), command_of(short[0]))
                for name, (command_of, steps, short) in PROGRAMS.items()}
    commands["LAMMPS-2-ranks"] = (MPIEXEC, "-n", 2), lammps(2 * PROGRAMS["LAMMPS"][1]), None
    commands["false_sharing"] = (), of_example("false_sharing")(STEPS["false_sharing"]), None
    print(f"{f'Median of {COST_RUNS}':22}{'native':>9}{'rankprof':>10}{'more memory':>13}"
          f"{'Cachegrind':>12}   target: 1.3 x, 64 MB")
    all_met = True
    for name in names or ("LAMMPS", "LAMMPS-2-ranks", "xz", "random_access"):
        launcher, command, short = commands[name]
        watching = RANKPROF, "run", "-o", scratch_directory(), "--collect", "memory-access", "--"
        runs = [[*metered(*command, launcher=launcher),
                 *metered(*watching, *command, launcher=launcher)] for _ in range(COST_RUNS)]
        native, native_peak, watched, peak = map(statistics.median, zip(*runs))
        all_met &= watched <= 1.3 * native and peak - native_peak <= 64e6
        print(f"{name:22}{native:7.2f} s{watched / native:8.2f} x"
              f"{(peak - native_peak) / 1e6:10.0f} MB", end="")
        if short:
            simulated = metered(*cachegrind_command(MIB, os.devnull), *short)[0]
            print(f"{simulated / metered(*short)[0]:10.0f} x", end="")
        print(flush=True)
    return all_met


def accuracy(names):
    print(f"Misses per data access, in per cent: rankprof / Cachegrind\n{'':22}"
          + "".join(f"{size // KIB:>15} KiB " for size in SIZES))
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
if sys.argv[1:2] and sys.argv[1] not in PARTS or not set(sys.argv[2:]) <= {
        *PROGRAMS, *SHARING, "LAMMPS-2-ranks"}:
    sys.exit(__doc__)
if not all([PARTS[part](sys.argv[2:]) for part in sys.argv[1:2] or PARTS]):
    print("A target was missed.")
