"""The programs of examples/memory, and how a command is run with the memory-access analysis."""
import json
import os

from support import RANKPROF, SOURCE, build, rankprof, require, run, scratch_directory

EXAMPLES = SOURCE / "examples" / "memory"
THOROUGH = "RANKPROF_TEST_THOROUGH" in os.environ
KIB, MIB = 1 << 10, 1 << 20
SHARING = ("false_sharing", "true_sharing", "transfer_utilization")

# The repetitions for which each example runs about 5 s.
STEPS = {
    "line_utilization": 75000, "writeback_utilization": 70000, "loop_order": 2500,
    "random_access": 1800, "blocking": 1500, "loop_fusion": 30000, "non_temporal": 550,
    "useless_prefetch": 20000000, "false_sharing": 300000000, "true_sharing": 300000000,
    "transfer_utilization": 400000,
}


def lammps(steps, cells=24):
    return [require("lmp", "lammps"), "-in", SOURCE / "tests" / "data" / "memory.lammps", "-log",
            "none", "-var", "cells", str(cells), "-var", "steps", str(steps)]


def source_of(name):
    (source,) = EXAMPLES.glob(f"{name}.*")
    return source


def example(name, mended=False):
    source = source_of(name)
    return build(source, "-fopenmp", *["-DMENDED"] * mended,
                 compiler=os.environ["CC"] if source.suffix == ".c" else
                 require("gfortran", "gfortran"))


def watch(*command, budget=None, launcher=(), options=(), **run_options):
    """Runs a program with the analysis on. Returns the result directory and the output."""
    result = scratch_directory() / "result"
    budget = ["--access-budget", budget] if budget else []
    done = run(*launcher, RANKPROF, "run", "-o", result, "--collect", "memory-access", *budget,
               *options, "--", *command, **run_options)
    return result, done.stdout


def totals(result):
    """The bursts, the accesses seen, and the share of the program's CPU time that lay in bursts."""
    query = ("SELECT sum(bursts) AS bursts, sum(observed) AS observed, "
             "total(burst_time) / total(burst_time + native_time) AS share FROM access_threads")
    return json.loads(rankprof("query", result, query, "--format", "json").stdout)["rows"][0]
