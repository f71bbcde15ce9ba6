"""Memory stays flat however long a program runs. `make check-soak` makes 10^9 calls."""
import os

from support import RANKPROF, build, mpirun, traffic, view

CALLS = int(os.environ.get("SOAK_CALLS", 2 * 10 ** 7))


def test_memory_stays_flat_and_counts_exact():
    output = mpirun(1, RANKPROF, "run", "-o", "result", build("soak.c", "-pthread"), CALLS,
                    timeout=3600).stdout
    early, late = map(int, output.split())
    print(f"resident: {early} kB after a tenth of {CALLS} calls, {late} kB at the end")
    assert late - early < 512
    rounds = CALLS // 10010 + 1
    calls = traffic("result")
    assert sum(row[0] for row in calls.values()) == rounds * 10010 + 2
    assert calls["Irecv"][2] == 1000 * sum(1 + number % 500 for number in range(1, rounds + 1))
    assert len(view("result", "communicators")) <= 4
