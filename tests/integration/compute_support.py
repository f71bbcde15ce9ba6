"""Builds and profiles the programs of programs/compute."""
import os

from support import PROGRAMS, build, rankprof, scratch_directory

COMPUTE = PROGRAMS / "compute"
HIGHEST_RATE = ("--sample-rate", 10000)


def build_serial(source, *flags):
    """Builds a C program without MPI."""
    return build(COMPUTE / source, "-pthread", *flags, compiler=os.environ["CC"])


def build_plugin(function):
    return build_serial("plugin.c", "-shared", "-fPIC", f"-DNAME={function}")


def profile_alone(*command, options=(), **run_options):
    """Profiles a command without mpirun; returns the result directory and the finished process."""
    result = scratch_directory() / "result"
    return result, rankprof("run", "-o", result, *options, "--", *command, **run_options)


def total(rows, column, **where):
    return sum(row[column] or 0 for row in rows
               if all(row[name] == value for name, value in where.items()))
