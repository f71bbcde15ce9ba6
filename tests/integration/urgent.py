"""Launches programs whose timing is checked, so that tests beside them do not disturb them.

With the right to raise its priority, a launch goes ahead of all other work, which uses what it
leaves. Without that right, it waits until no other test runs."""
import contextlib
import fcntl
import functools
import os

from support import BUILD, MPIEXEC, RANKPROF, run, scratch_directory

CORES = sorted(os.sched_getaffinity(0))
URGENT = ["sh", "-c", '{ echo -19 >/proc/self/autogroup; } 2>/dev/null; exec nice -n -19 "$@"', "-"]


@functools.lru_cache(maxsize=None)
def may_go_ahead():
    return int(run(*URGENT, "nice").stdout) < os.nice(0)


@functools.lru_cache(maxsize=None)
def lock_file(name):
    """An open file for each name, which all tests of this build can lock."""
    return os.open(BUILD / f"{name}.lock", os.O_RDONLY | os.O_CREAT, 0o644)


@contextlib.contextmanager
def holding(name, how):
    fcntl.flock(lock_file(name), how)
    try:
        yield
    finally:
        fcntl.flock(lock_file(name), fcntl.LOCK_UN)


def launch(*arguments, **options):
    """Returns what mpiexec prints."""
    if not may_go_ahead():
        # conftest.py shares this lock for the length of each test.
        fcntl.flock(lock_file("tests"), fcntl.LOCK_EX)
    with holding("urgent", fcntl.LOCK_EX):
        return run(*URGENT, MPIEXEC, *arguments, **options).stdout


def profile(ranks, *command, options=(), **run_options):
    """Returns the result directory and what the program printed."""
    result = scratch_directory() / "result"
    return result, launch("-n", ranks, RANKPROF, "run", "-o", result, *options, "--", *command,
                          **run_options)
