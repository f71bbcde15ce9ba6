"""Launches programs whose timing is checked ahead of all other work, where the user may do so."""
import os

from support import MPIEXEC, RANKPROF, run, scratch_directory

CORES = sorted(os.sched_getaffinity(0))
URGENT = ["sh", "-c", '{ echo -19 >/proc/self/autogroup; } 2>/dev/null; exec nice -n -19 "$@"', "-"]


def launch(*arguments, **options):
    """Returns what mpiexec prints."""
    return run(*URGENT, MPIEXEC, *arguments, **options).stdout


def profile(ranks, *command, options=(), **run_options):
    """Returns the result directory and what the program printed."""
    result = scratch_directory() / "result"
    return result, launch("-n", ranks, RANKPROF, "run", "-o", result, *options, "--", *command,
                          **run_options)
