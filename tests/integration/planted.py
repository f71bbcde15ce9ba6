"""Runs the programs with planted problems, and says what each one should be found to have."""
import functools
import itertools
import json
from collections import namedtuple

import pytest

from support import PREFIX, RANKPROF, build, line_of, run, scratch_directory, view
from urgent import CORES, launch

Run = namedtuple("Run", "result seconds planted")

# `waiting` is the sum of all ranks' waiting, as a multiple of the planted delays. `step` is the
# milliseconds that the sleeps of one step add up to, with the problem and without.
Problem = namedtuple("Problem", "ranks kind culprits waiting wait_kind step", defaults=[None] * 5)
STEPS = 8
WAITS = {
    "barrier": Problem(4, "load_imbalance", [2], 3, "wait_at_barrier", (56, 20)),
    "rotating": Problem(4, "load_imbalance", [0, 1, 2, 3], 3, "wait_at_collective", (72, 36)),
    "broadcast": Problem(4, "serial_section", [1], 3, "late_broadcast", (56, 20)),
    "reduce": Problem(2, "load_imbalance", [1], 1, "early_reduce", (56, 32)),
    "no_messages": Problem(4, "load_imbalance", [3], 3, "wait_at_finalize", (56, 20)),
    "sender": Problem(2, "late_sender", [0], 2, "late_sender", (96, 48)),
    "waitall": Problem(4, "late_sender", [1], 4, "late_sender", (96, 48)),
    "receiver": Problem(2, "late_receiver", [1], 2, "late_receiver", (96, 48)),
    "chain": Problem(4, "late_sender", [3], 4, "late_sender", (96, 48)),
    "pipeline": Problem(4, "late_sender", [0, 1, 2], 3, "late_sender", (96, 24)),
    "halo": Problem(6, "load_imbalance", [4], 5, "late_sender", (56, 16)),
    "odd_even": Problem(2, "load_imbalance", [0], 1, "late_sender", (72, 48)),
    "long_task": Problem(4, "load_imbalance", [1], step=(49, 24)),
    "bottleneck": Problem(4, "rank_bottleneck", [0], 3, "late_sender", (48, 16)),
    "node": Problem(4, "slow_node", [2, 3], 1, "wait_at_collective", (72, 24)),
    "start": Problem(2, "slow_startup", [1]),
}
COSTS = {
    "busy": Problem(2, "load_imbalance", [1], 1, "wait_at_barrier"),
    "small_messages": Problem(2, "small_messages", [0, 1]),
    "many_barriers": Problem(2, "many_barriers", [0, 1]),
    "repeated_setup": Problem(2, "repeated_setup", [0, 1]),
    "polling": Problem(2, "polling", [0, 1]),
    "small_io": Problem(2, "small_io", [0, 1]),
    "serial_io": Problem(2, "serial_io", [0, 1], 1, "wait_at_barrier"),
    "file_io": Problem(2, "file_io", [0, 1]),
    "serial_section": Problem(1, "serial_section", None),
    "thread_imbalance": Problem(1, "thread_imbalance", None),
    "openmp_overhead": Problem(1, "openmp_overhead", None),
    "lock_contention": Problem(1, "lock_contention", [0]),
    "oversubscription": Problem(2, "oversubscription", [0, 1]),
}
PROBLEMS = {**WAITS, **COSTS}
# Scenarios that have tests of their own.
SCENARIOS = {
    **PROBLEMS,
    "two_phases": Problem(3, step=[72]),
    "ramp": Problem(5, step=[40]),
    "jitter": Problem(2, step=[56]),
    "opposite": Problem(2, step=[48]),
    "critical": Problem(1),
    **dict.fromkeys(["bandwidth", "dozing", "helper", "intruder", "intruders", "printing",
                     "spinning", "sweep"], Problem(2)),
}


def source_of(name):
    if name in WAITS:
        return "planted_waits.c"
    return "planted_costs.c" if name in [*COSTS, "critical"] else "planted_pitfalls.c"


def prefix_of(name, mended, rank):
    """What a rank is started with: a host, a core or a variable."""
    if name == "node":
        if run("unshare", "--uts", "true", status=None).returncode != 0:
            pytest.skip("giving ranks a host name of their own needs root")
        return ["unshare", "--uts", "sh", "-c", f'hostname node{rank // 2} && exec "$@"', "sh"]
    if name == "start":
        return ["env", "PLANTED_SLOW_START=1"] if rank == 1 else []
    if SCENARIOS[name].step:
        return ["env", "OMPI_MCA_mpi_yield_when_idle=1"]
    if len(CORES) < 2:
        pytest.skip("two busy ranks need two cores")
    if SCENARIOS[name].ranks == 1:
        return ["env", "OMP_PROC_BIND=spread", "OMP_PLACES=threads"] * (name != "lock_contention")
    return ["taskset", "-c", CORES[0 if name == "oversubscription" and not mended else rank]]


def run_once(name, mended, locks=True, profiled=True):
    """Returns None if the program itself saw that other work delayed it."""
    result = scratch_directory() / "result"
    sleeps = locks and (name not in COSTS or name == "lock_contention")
    profiler = [RANKPROF, "run", "-o", result, *["--collect", "locks"] * sleeps, "--"] * profiled
    # At -O2, the compiler would unite the calls of different lines.
    flags = "-O1", "-fopenmp", f"-I{PREFIX}/include"
    program = [build(source_of(name), *flags), name, *["--mend"] * mended]
    words = []
    for rank in range(SCENARIOS[name].ranks):
        words += [":", "-n", 1, *prefix_of(name, mended, rank), *profiler, *program]
    lines = [json.loads(line) for line in launch(*words[1:]).splitlines()]
    start = "entered" if name == "start" else "began"
    seconds = max(line["ended"] for line in lines) - min(line[start] for line in lines)

    queued = [line["queued"] for line in lines]
    if SCENARIOS[name].step:
        disturbed = seconds > STEPS * SCENARIOS[name].step[mended] / 1000 + 0.025
    elif name == "oversubscription" and not mended:
        disturbed = max(queued) > 0.6 * seconds
    elif name == "intruders":
        disturbed = False
    else:
        disturbed = (min if name == "intruder" else max)(queued) > 0.02 + 0.08 * seconds
    return None if disturbed else Run(result, seconds, sum(line["planted"] for line in lines))


def fastest(runs):
    return min(filter(None, runs), key=lambda run: run.seconds, default=None)


@functools.lru_cache(maxsize=None)
def undisturbed_run(name, mended, **options):
    runs = filter(None, (run_once(name, mended, **options) for _ in range(5)))
    # A program cannot see that the file system stalled it, so it gets two tries.
    return fastest(itertools.islice(runs, 2 if name.endswith("_io") else 1))


def planted(name, mended=False, **options):
    return (undisturbed_run(name, mended, **options)
            or pytest.skip("the machine is so busy that it added delays to five runs in a row"))


def cause_line(name):
    if name == "start":
        return line_of("planted.h", "start of MPI")
    return None if name == "oversubscription" else line_of(source_of(name), f"cause: {name}.")


def traced_waits(name):
    """The rows of the waits view that go back to the planted ranks and line."""
    cause = PROBLEMS[name].culprits, cause_line(name)
    return [row for row in view(planted(name).result, "waits")
            if (row["late_ranks"], row["cause_line"]) == cause]


def gains_and_savings(name):
    """Yields the predicted gain and the measured saving, each time from the fastest of one more run
    of each kind: what a virtual machine's neighbours add, no run can see."""
    # A poll is so short that the profiler's own cost would count as part of the saving.
    options = {"profiled": False} if name == "polling" else {}
    kinds = [(False, {}), (False, options), (True, options)]
    best = [planted(name, mended, **settings) for mended, settings in kinds]
    while True:
        profiled, before, after = best
        yield view(profiled.result, "findings")[0]["gain"], before.seconds - after.seconds
        best = [fastest([run, run_once(name, mended, **settings)])
                for run, (mended, settings) in zip(best, kinds)]
