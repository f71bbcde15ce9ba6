"""How near the findings come to the truth: on the planted problems, and on an imbalance in LAMMPS.
The arguments, if any, name the problems to try; `lammps` is one of them."""
import os
import sys

from planted import PROBLEMS, cause_line, gains_and_savings, planted, traced_waits
from support import scratch_directory, view
from test_examples import lammps


def beside(estimate, truth):
    return f"{estimate:8.3f} {truth:8.3f} {100 * (estimate / truth - 1):+5.1f} %"


def print_planted(name):
    problem = PROBLEMS[name]
    findings = view(planted(name).result, "findings")
    right = [(row["kind"], row["ranks"], row["line"]) for row in findings] == [
        (problem.kind, problem.culprits, cause_line(name))]
    waiting = problem.waiting and beside(sum(row["wait_time"] for row in traced_waits(name)),
                                         problem.waiting * planted(name).planted)
    gain = beside(*next(gains_and_savings(name))) if findings else ""
    left = len(view(planted(name, True).result, "findings"))
    print(f"{name:<17}{problem.kind:<17}{'yes' if right else 'NO':<6}{waiting or '':<26}{gain}"
          f"{left:8}", flush=True)


def print_lammps():
    (before, pair_before), (after, pair_after) = lammps(0), lammps(1)
    elapsed = []
    for name, result, pair in ("unbalanced", before, pair_before), ("balanced", after, pair_after):
        (summary,) = view(result, "summary")
        elapsed.append(summary["elapsed"])
        print(f"LAMMPS, {name}: {summary['elapsed']:.2f} s, load balance "
              f"{summary['load_balance']:.3f}, avg/max of its Pair row {pair:.3f}")
        for row in view(result, "findings"):
            print(f"    {row['kind']}, gain {row['gain']:.2f} s: {row['message']}")
    print(f"Balancing saves {elapsed[0] - elapsed[1]:.2f} s")


def main():
    os.chdir(scratch_directory())
    names = sys.argv[1:] or [*PROBLEMS, "lammps"]
    print(f"{'problem':<17}{'finding':<17}{'right':<6}{'waiting':>8} {'planted':>8} {'error':>7} "
          f"{'gain':>8} {'saved':>8} {'error':>7}  mended")
    for name in names:
        if name == "lammps":
            print_lammps()
        else:
            print_planted(name)


if __name__ == "__main__":
    main()
