"""Prints what sampling, counters and --collect locks add, beside their limits."""
import resource

from support import PROGRAMS, RANKPROF, SOURCE, build, mpirun, scratch_directory


def profiled(*options):
    return RANKPROF, "run", "-o", scratch_directory(), *options, "--"


def cpu_seconds(*command):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    before = spent()
    mpirun(1, *command)
    return spent() - before


def main():
    program = build(SOURCE / "tests" / "bench" / "sampling.c", "-fopenmp", "-pthread")
    print("Added to a compute-bound loop (limit by default: 0.5 %)")
    for title, options, depth in [("default, depth 10", (), 10),
                                  ("default, depth 10,000", (), 10000),
                                  ("1,000 Hz, depth 10", ("--sample-rate", 1000), 10)]:
        added = float(mpirun(1, *profiled(*options), program, depth).stdout)
        print(f"  {title:24}{added:8.2%}")

    print("Lock and unlock, uncontended   plain   --collect locks   added (limit: 10 ns)")
    plain, collected = (
        dict(map(str.split, mpirun(1, *prefix, program, "locks").stdout.splitlines()))
        for prefix in [(), profiled("--collect", "locks")])
    for name in plain:
        before, after = float(plain[name]), float(collected[name])
        print(f"  {name:24}{before:7.1f} ns{after:12.1f} ns{after - before:8.1f} ns")

    crowd = build(PROGRAMS / "compute" / "crowd.c", "-pthread")
    print("CPU time, best of 3            plain   profiled")
    for title, arguments in [("256 threads", (1, 256, 10, 10000000)),
                             ("256 threads, depth 1,000", (1, 256, 1000, 10000000)),
                             ("10,000 empty threads", (2500, 4, 0, 0))]:
        before, after = (min(cpu_seconds(*prefix, crowd, *arguments) for _ in range(3))
                         for prefix in [(), profiled()])
        print(f"  {title:26}{before:6.2f} s{after:8.2f} s")


if __name__ == "__main__":
    main()
