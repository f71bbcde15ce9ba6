"""SIGKILL at any instant leaves a readable result. Run by `make check-kills`."""
import os
import random
import signal
import time
from pathlib import Path

import pytest

from jobs import eventually, started_job
from support import build, by, view

RANKS = 2


def logged_steps(rank):
    path = Path(f"log.{rank}")
    return len(path.read_text().split()) if path.exists() else 0


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in path.read_text().split()]
    return children + [grandchild for child in children for grandchild in descendants(child)]


@pytest.mark.parametrize("seed", range(200))
def test_a_kill_at_a_random_moment_leaves_whole_snapshots(seed):
    chance = random.Random(seed)
    # Snapshots follow each other closely, so that many kills strike in mid-write. In a quarter of
    # the runs, the kill comes around MPI_Finalize.
    steps = 12 if seed % 4 == 0 else 0
    with started_job(RANKS, "--snapshot-interval", "0.001", build("endings.c"), "finalize",
                     steps) as job:
        eventually(lambda: all(logged_steps(rank) for rank in range(RANKS)), pause=0.005)
        victims = descendants(job.pid)
        time.sleep(chance.uniform(0, 0.2))
        for pid in victims:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        job.wait(30)
    states = [row["state"] for row in view("result", "ranks")]
    assert len(states) == RANKS and set(states) <= {"interrupted", "finished" if steps else ""}
    for rank in range(RANKS):
        rows = by("function", view("result", "mpi", "--ranks", rank))
        counted = rows.get("MPI_Allreduce", {"calls": 0})["calls"]
        assert counted <= logged_steps(rank) + 1
        assert states[rank] != "finished" or counted == steps
