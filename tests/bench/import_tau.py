"""Times the import of 4,096 TAU text profiles of 359 rows beside `cat` of the same files."""
import random

from other_tools import Event, Timer, write_tau
from support import RANKPROF, by, scratch_directory, view
from timing import measure

RANKS = 4096
FUNCTIONS = 167
MPI_NAMES = ["Allreduce", "Barrier", "Bcast", "Irecv", "Isend", "Reduce", "Waitall", "Wait"]


def make_tree(generator):
    """Returns (caller, name) pairs; with their flat rows and the root's they make 359 rows."""
    names = [f"void step_{n}(int *) C [{{m{n // 12}.c}} {{{n * 5},1}}-{{{n * 5 + 4},1}}]"
             for n in range(FUNCTIONS)]
    tree = [(generator.choice(["main", *names[:n]]), name) for n, name in enumerate(names)]
    callers = generator.sample(names, 2 * len(MPI_NAMES))
    return tree + [(caller, f"MPI_{name}()  ") for caller, name in zip(callers, MPI_NAMES * 2)]


def make_timers(tree, generator):
    """Call paths of depth 2, which is TAU's default, with different times on every rank."""
    flat = {"main": [1, 1000.0, 1000.0]}
    paths = []
    for number, (caller, name) in reversed(list(enumerate(tree))):
        exclusive = round(generator.uniform(0.8, 1.2) * 97 * (number + 1) ** 2, 2)
        row = flat.setdefault(name, [0, 0, 0])
        inclusive = exclusive if name.startswith("MPI_") else exclusive + row[2]
        row[:] = row[0] + 100, row[1] + exclusive, row[2] + exclusive
        flat.setdefault(caller, [0, 0, 0])[2] += inclusive
        paths.append(Timer(f"{caller} => {name}", 100, exclusive, round(inclusive, 2),
                           "TAU_CALLPATH"))
    return [Timer(name, calls, round(exclusive, 2), round(inclusive, 2), "TAU_USER")
            for name, (calls, exclusive, inclusive) in flat.items()] + paths


def write_profiles(directory):
    generator = random.Random(1)
    tree = make_tree(generator)
    for rank in range(RANKS):
        events = [Event(f"Message size sent to node {(rank + step) % RANKS}", 200, 8, 4096, 1024)
                  for step in (-64, -8, -1, 1, 8, 64)]
        metadata = {f"Setting {n}": "some value" for n in range(20)}
        metadata.update(Hostname=f"node{rank // 64}", pid=str(1000 + rank))
        yield write_tau(directory, rank, make_timers(tree, generator), events=events,
                        metadata=metadata)


def main():
    directory = scratch_directory()
    output = directory / "profile.db"
    files = list(write_profiles(directory / "tau"))
    commands = ["cat", *(path.name for path in files)], [RANKPROF, "import", ".", "-o", output]
    runs = [[measure(*command, cwd=directory / "tau") for command in commands] for _ in range(5)]
    assert by("function", view(output, "mpi"))["MPI_Wait"]["calls"] == 200 * RANKS

    print(f"Import of {RANKS:,} TAU text profiles of {files[0].read_text().split()[0]} rows and "
          f"{files[0].stat().st_size / 1000:.0f} kB, warm cache, best of {len(runs)}")
    (cat, _, _), (seconds, _, memory) = (min(measured) for measured in zip(*runs))
    print(f"  cat              {cat:6.2f} s")
    print(f"  rankprof import  {seconds:6.2f} s  {seconds / cat:.1f} x cat (target: at most 5), "
          f"{memory:.0f} MB")


if __name__ == "__main__":
    main()
