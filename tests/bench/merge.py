"""Times the merge of 10,000 and 100,000 ranks beside `cat`, and of a few ranks with many paths.

It needs 3.5 GB in the temporary directory. MERGE_BINARY names a large program or debug file whose
addresses are to be resolved too."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from rank_files import query
from support import GENERATOR, RANKPROF, run, scratch_directory
from timing import measure, show

CALLS_PER_RANK = sum(1000 * (1 + path % 4) for path in range(300))


def first_merge(directory):
    (directory / "profile.db").unlink(missing_ok=True)
    return measure(RANKPROF, "merge", directory)


def merge_many(directory, ranks):
    run(GENERATOR, directory, ranks)
    os.sync()
    largest = max(file.stat().st_size for file in (directory / "ranks-5").iterdir())
    cat = "find", directory, "-name", "*.rprof", "-exec", "cat", "{}", "+"
    runs = [(measure(*cat), first_merge(directory)) for _ in range(2)]
    reading, merging = (min(figures) for figures in zip(*runs))
    assert query(directory, "SELECT sum(calls) FROM calls") == [(ranks * CALLS_PER_RANK,)]
    show(f"cat, {ranks:,} files of {largest / 1000:.0f} kB", reading)
    show(f"merge, {ranks:,} ranks", merging,
         f"{merging[0] / reading[0]:.1f} x cat (target 5 x, 512 MB); "
         f"writes {(directory / 'profile.db').stat().st_size / 1e6:.0f} MB")
    return merging[0]


def merge_few(directory, paths, *binary):
    run(GENERATOR, directory, 4, paths, *binary)
    remark = f"in a binary of {os.path.getsize(*binary) / 1e6:.0f} MB" if binary else ""
    show(f"merge, 4 ranks, {paths:,} paths", min(first_merge(directory) for _ in range(2)), remark)
    shutil.rmtree(directory)


def main():
    directory = scratch_directory()
    print(f"{'Merge from a warm cache, best of 2':36}  elapsed      CPU    memory")
    for binary in [()] + [(name,) for name in [os.environ.get("MERGE_BINARY")] if name]:
        for paths in 300, 50000:
            merge_few(directory / "few", paths, *binary)
    small = merge_many(directory / "small", 10000)
    large = merge_many(directory / "large", 100000)
    print(f"  Ten times the ranks take {large / small:.1f} x as long (target 11 x)", flush=True)
    views = Path(__file__).with_name("views.py")
    subprocess.run([sys.executable, views, directory / "large" / "profile.db"], check=True)


if __name__ == "__main__":
    main()
