"""The time that rankprof adds to an MPI call, beside what the baseline wrapper adds.

Each program runs several times without a profiler, with the baseline and with rankprof's default
settings, in turn; each figure is the least of its runs. With the argument "hpcc", the wall time of
HPCC is measured in the same way. With "peers", other profilers run beside these: each further
argument is the variables that turn one on, such as 'LD_PRELOAD=/opt/libother.so DEPTH=0'.
"""
import os
import re
import statistics
import sys
import time
from pathlib import Path

from support import (LIBRARY, RANKPROF, SOURCE, build, hpcc_input, mpirun, require, run,
                     scratch_directory)

BENCH = SOURCE / "tests" / "bench"
ROUNDS = int(os.environ.get("ROUNDS", 7))
MAIN_KERNELS = ["send", "exchange", "allreduce", "iprobe"]
BINDINGS = {"mpif.h": "-DMPIF_H", "use mpi": "-DUSE_MPI", "use mpi_f08": "-DUSE_MPI_F08"}

# The highest ratio that each kernel should show, and the nanoseconds that it may add to that.
TARGETS = {"paths_2000": (1, 0), "alternating": (1, 0), "depth_50": (1, 0),
           "shared_site_256": (1.5, 0), "waitall_1000": (0.6, 10250), "testany_1000": (0.6, 250)}


def launchers():
    baseline = build(BENCH / "baseline.c", "-shared", "-fPIC")
    return {"none": [], "baseline": ["env", f"LD_PRELOAD={baseline}"],
            "rankprof": [RANKPROF, "run", "-o", scratch_directory(), "--"]}


def least_times(command, ways):
    times = {way: {} for way in ways}
    for _ in range(ROUNDS):
        for way, launcher in ways.items():
            output = mpirun(1, *launcher, *command).stdout
            for kernel, value in re.findall(r"(?m)^([a-z]\w+) +([\d.]+)$", output):
                times[way][kernel] = min(float(value), times[way].get(kernel, float("inf")))
    return times


def added(times, way):
    return {kernel: value - times["none"][kernel] for kernel, value in times[way].items()}


def print_heading(title):
    print(f"\n{title:24}{'plain':>10}{'+baseline':>10}{'+rankprof':>10}   ratio   target")


def print_row(name, plain, baseline, own, ratio=0.6, allowance=0):
    limit = f"{ratio} x + {allowance} ns" if allowance else f"{ratio} x"
    verdict = "" if own <= ratio * baseline + allowance else "  MISSED"
    print(f"{name:24}{plain:10.1f}{baseline:10.1f}{own:10.1f}{own / baseline:8.2f}"
          f"   {limit}{verdict}", flush=True)


def measure_calls():
    ways = launchers()
    program = build(BENCH / "kernels.c", "-pthread")
    times = least_times([program], ways)
    for way, more in least_times([program, "threads"], ways).items():
        times[way].update(more)
    baseline, own = added(times, "baseline"), added(times, "rankprof")
    print_heading("ns per MPI call")
    print_row("mean of the next four", *(statistics.mean(column[kernel] for kernel in MAIN_KERNELS)
                                         for column in (times["none"], baseline, own)), 0.45)
    for kernel in own:
        # The cost of the baseline drowns in the noise of a long call, so a short one stands in.
        like = baseline["iprobe" if kernel.endswith("_1000") else kernel]
        print_row(kernel, times["none"][kernel], like, own[kernel], *TARGETS.get(kernel, ()))
    del ways["baseline"]
    for binding, flag in BINDINGS.items() if os.environ["MPIFC"] != "no" else ():
        times = least_times([build(BENCH / "kernels.F90", flag, "-fno-inline")], ways)
        for kernel, value in added(times, "rankprof").items():
            print_row(f"{binding}: {kernel}", times["none"][kernel], baseline[kernel], value)
    measure_ways_in()


def measure_ways_in():
    source, output = BENCH / "kernels.c", ["env", f"RANKPROF_OUTPUT={scratch_directory()}"]
    ways = {**launchers(), "preloaded": [*output, f"LD_PRELOAD={LIBRARY}"]}
    times = least_times([build(source, "-pthread"), "main"], ways)
    for package in ["rankprof"] + ["rankprof-static"] * LIBRARY.with_suffix(".a").exists():
        flags = run("pkg-config", "--libs", package,
                    env={"PKG_CONFIG_PATH": f"{LIBRARY.parent}/pkgconfig"}).stdout.split()
        times.update(least_times([build(source, "-pthread", *flags), "main"],
                                 {f"linked: {package}": output}))
    means = {way: statistics.mean(added(times, way).values()) for way in times}
    print_heading("ns per call, by way in")
    for way in list(means)[2:]:
        print_row(way, statistics.mean(times["none"].values()), means["baseline"], means[way], 0.45)


def hpcc_seconds(ways):
    program = require("hpcc", "hpcc")
    Path("hpccinf.txt").write_text(hpcc_input(2000))
    seconds = dict.fromkeys(ways, float("inf"))
    for _ in range(ROUNDS):
        for way, launcher in ways.items():
            began = time.monotonic()
            mpirun(2, *launcher, program)
            seconds[way] = min(seconds[way], time.monotonic() - began)
    return seconds


def measure_hpcc():
    plain, baseline, own = (1000 * value for value in hpcc_seconds(launchers()).values())
    print_heading("wall time in ms")
    print_row("HPCC on 2 ranks", plain, baseline - plain, own - plain, 0.5)


def measure_peers(*peers):
    ways = {**launchers(), **{peer: ["env", *peer.split()] for peer in peers}}
    times = least_times([build(BENCH / "kernels.c", "-pthread"), "main"], ways)
    seconds = hpcc_seconds(ways)
    print("  added per call     HPCC")
    for way in ways:
        per_call = statistics.mean(added(times, way).values())
        print(f"{per_call:13.1f} ns {seconds[way]:7.2f} s  {way}")


if __name__ == "__main__":
    os.chdir(scratch_directory())
    choice, *rest = sys.argv[1:] or ["calls"]
    {"calls": measure_calls, "hpcc": measure_hpcc, "peers": measure_peers}[choice](*rest)
