"""The merge gives the values that the ranks wrote, however it is run, and loses nothing."""
import collections
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from rank_files import RUNNING, SECOND, Rank, container, query, section, varint, write_launch
from support import GENERATOR, PREFIX, RANKPROF, mpirun, rankprof, run, scratch_directory, view

WITH_LITTLE_ROOM = "sh", "-c", 'trap "" XFSZ; ulimit -f 16; exec "$@"', "sh"
TOTAL_CALLS = "SELECT sum(calls) FROM calls"


@pytest.fixture(scope="module")
def generated():
    """Enough ranks for subdirectories and five parts."""
    directory = scratch_directory() / "result"
    run(GENERATOR, directory, 1100, 40)
    return directory


def dump(path):
    return list(sqlite3.connect(path).iterdump())


def flatten(totals):
    return sorted((*key, total) for key, total in totals.items())


def test_random_ranks_keep_their_values_and_unite_by_path():
    generator = random.Random(7)
    paths = [("main", *generator.choices("abc", k=depth)) for depth in range(1, 9)]
    expected = collections.Counter()
    peers = collections.Counter()
    for number in range(300):
        ticks_per_second = generator.choice([10**6, SECOND, 3 * SECOND, 2_445_000_000])
        rank = Rank(number, 300, ticks_per_second=ticks_per_second)
        for path in generator.choices(paths, k=6):
            nanoseconds = generator.randrange(1 << generator.randrange(1, 40)) * 1000
            call = rank.call(path=path, time=nanoseconds * ticks_per_second // SECOND)
            expected[" > ".join(path), number] += nanoseconds
            for peer in generator.sample(range(300), 3):
                rank.add("peers", call=call, direction=0, world=0, rank=peer, bytes=2**40 + peer)
                peers[number, peer] += 2**40 + peer
        rank.write()
    by_rank = "SELECT path, rank, time FROM calls_by_rank JOIN paths ON paths.id = frame"
    assert sorted(query("result", by_rank)) == flatten(expected)
    assert query("result", "SELECT count(*), sum(time), sum(calls) FROM calls") == [
        (len(paths), sum(expected.values()), None)]
    matrix = "SELECT rank, peer_rank, sum(bytes) FROM peers_by_rank GROUP BY 1, 2"
    assert query("result", matrix) == flatten(peers)
    some = "SELECT count(*) FROM calls_by_rank WHERE rank = 7 OR rank = '299' OR id = 99"
    assert query("result", some) == [(sum(rank in (7, 299) for _, rank in expected),)]


def test_the_packed_copies_of_long_tables_equal_the_tables():
    run(GENERATOR, "result", 2, 5000)
    names = "sites", "tree", "sizes", "matrix"
    from_copies = [view("result", name) for name in names]
    with sqlite3.connect("result/profile.db") as database:
        copied = database.execute("DELETE FROM arrays WHERE id % 64 = 63 RETURNING id / 64")
        assert {(11,), (16,)} <= set(copied)  # the nodes and the calls
    assert len(from_copies[0]) >= 5000
    assert [view("result/profile.db", name) for name in names] == from_copies


def test_threads_and_mpi_processes_give_the_same_file(generated):
    rankprof("merge", generated, "-o", "one.db", "-j", 1)
    rankprof("merge", generated, "-o", "three.db", "-j", 3)
    # In a sanitizer build, MPI's own leaks would fail the command.
    mpirun(3, PREFIX / "bin" / "rankprof-merge-mpi", generated, "-o", "spread.db",
           env={"LSAN_OPTIONS": "detect_leaks=0"})
    assert dump("one.db") == dump("three.db") == dump("spread.db")
    assert query("one.db", TOTAL_CALLS) == [(1100 * sum(1000 * (1 + p % 4) for p in range(40)),)]


def test_the_mpi_merge_tells_of_bad_input():
    result = mpirun(2, PREFIX / "bin" / "rankprof-merge-mpi", "nowhere", status=1)
    assert result.stderr.count("rankprof: cannot read nowhere: No such file") == 1


def start_merge(directory):
    command = RANKPROF, "merge", directory, "-o", "out.db", "-j", "1"
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def test_merges_at_once_leave_one_whole_file(generated):
    merges = [start_merge(generated) for _ in range(3)]
    assert [merge.wait() for merge in merges] == [0, 0, 0]
    assert os.listdir() == ["out.db"]
    assert query("out.db", "SELECT count(*) FROM threads_by_rank") == [(1100,)]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_merge_leaves_the_earlier_file(generated, ending):
    small = scratch_directory()
    write_launch(1, directory=small)
    for _ in range(20):
        rankprof("merge", small, "-o", "out.db")
        earlier = Path("out.db").read_bytes()
        merge = start_merge(generated)
        while merge.poll() is None and os.listdir() == ["out.db"]:
            time.sleep(0.001)
        merge.send_signal(ending)
        merge.wait()
        assert ending == signal.SIGKILL or os.listdir() == ["out.db"]
        if Path("out.db").read_bytes() == earlier:
            break
        # The signal came too late, so the file is the whole new one.
        assert query("out.db", "SELECT count(*) FROM threads_by_rank") == [(1100,)]
        os.remove("out.db")
    assert merge.returncode == -ending and Path("out.db").read_bytes() == earlier


def test_a_merge_that_cannot_write_says_so_and_leaves_the_earlier_file(generated):
    rankprof("merge", generated, "-o", "out.db")
    earlier = dump("out.db")
    result = run(*WITH_LITTLE_ROOM, RANKPROF, "merge", generated, "-o", "out.db", status=1)
    assert "cannot write out.db" in result.stderr
    assert os.listdir() == ["out.db"] and dump("out.db") == earlier


def test_a_full_directory_can_still_be_read():
    write_launch(2)
    result = run(*WITH_LITTLE_ROOM, RANKPROF, "query", "result", TOTAL_CALLS, "--format", "csv")
    assert "cannot write result/profile.db" in result.stderr and result.stdout.split()[1] == "2"


def test_progress_shows_only_on_a_terminal(generated):
    assert "of 1100" not in rankprof("merge", generated, "-o", "out.db").stderr
    reader, terminal = os.openpty()
    subprocess.run([RANKPROF, "merge", generated, "-o", "out.db"], stderr=terminal, check=True)
    assert b"merged 256 of 1100 ranks\r" in os.read(reader, 4096)


def test_spawned_jobs_are_numbered_by_time_and_peers_name_them():
    parent = Rank(0, 1)
    call = parent.call(calls=1)
    for world, size in (500, 10), (20, 20), (404, 30):
        parent.add("peers", call=call, direction=0, world=world, rank=1, bytes=size)
    parent.write()
    write_launch(2, world=500, at=1002, calls=5)
    write_launch(3, world=20, at=1004, calls=7, ranks=[0, 2])
    assert query("result", "SELECT * FROM jobs") == [(0, 1, 0), (1, 2, 0), (2, 3, 1)]
    assert query("result", "SELECT job, calls FROM calls ORDER BY 1") == [(0, 1), (1, 10), (2, 14)]
    assert query("result", "SELECT peer_job, bytes FROM peers ORDER BY bytes") == [
        (1, 10), (2, 20), (None, 30)]


def test_ranks_that_were_not_profiled_are_counted():
    write_launch(8, ranks=[2, 5])
    (summary,) = view("result", "summary")
    assert summary["ranks_missing"] == 6 and not summary["complete"]


def test_a_directory_is_merged_again_only_when_stale():
    def inode():
        return os.stat("result/profile.db").st_ino

    write_launch(3, ranks=[0])
    assert query("result", TOTAL_CALLS) == [(1,)]
    first = inode()
    assert query("result", TOTAL_CALLS) == [(1,)] and inode() == first
    write_launch(3, ranks=[1], state=RUNNING, calls=10)
    assert query("result", TOTAL_CALLS) == [(11,)]
    write_launch(3, ranks=[1], calls=2000)
    assert query("result", TOTAL_CALLS) == [(2001,)]


def test_a_rank_whose_snapshot_is_overdue_was_interrupted():
    write_launch(2, ranks=[0], state=RUNNING, next_save=12 * SECOND, at=time.time() - 100)
    write_launch(2, ranks=[1], state=RUNNING, next_save=500 * SECOND, at=time.time() - 100)
    assert [row["state"] for row in view("result", "ranks")] == ["interrupted", "running"]


def test_removing_rank_files_never_shrinks_the_merged_file():
    files = write_launch(3)
    rankprof("merge", "result")
    files[0].unlink()
    assert "holds rank 0, whose file is now gone" in rankprof("merge", "result", status=1).stderr
    assert query("result", TOTAL_CALLS) == [(3,)]
    for file in files[1:]:
        file.unlink()
    assert query("result", TOTAL_CALLS) == [(3,)]


def test_a_read_only_directory_is_merged_without_a_trace():
    directory = scratch_directory()
    write_launch(2, directory=directory)
    directory.chmod(0o555)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    result = run(*unprivileged, RANKPROF, "query", directory, TOTAL_CALLS, "--format", "csv")
    assert not result.stderr
    assert result.stdout.split()[1] == "2" and len(os.listdir(directory)) == 2
    directory.chmod(0o755)


def test_the_merged_file_follows_the_umask():
    write_launch(1)
    run("sh", "-c", 'umask 027; exec "$0" merge result', RANKPROF)
    assert os.stat("result/profile.db").st_mode & 0o777 == 0o640


def test_only_a_merged_file_is_ever_replaced():
    (file,) = write_launch(1)
    content = file.read_bytes()
    assert "not a merged profile" in rankprof("merge", "result", "-o", file, status=1).stderr
    Path("result/profile.db").write_text("my notes")
    assert query("result", TOTAL_CALLS) == [(1,)]
    assert file.read_bytes() == content and Path("result/profile.db").read_text() == "my notes"


@pytest.mark.parametrize("name", ["file:x?mode=memory", ":memory:", "a b'\"é.db"])
def test_any_file_name_is_only_a_name(name):
    write_launch(1)
    rankprof("merge", "result", "-o", name)
    assert Path(name).is_file() and query(name, TOTAL_CALLS) == [(1,)]


def with_rows(table, rows, size=4):
    rank = Rank(1, size)
    for row in rows:
        rank.add(table, **row)
    return container(rank.snapshot())


DAMAGE = {
    "truncated": lambda whole: whole[:-5],
    "wrong checksum": lambda whole: whole[:-1] + bytes([whole[-1] ^ 1]),
    "not a rankprof rank file": lambda whole: b"#!/bin/sh\n" * 20,
    "newer version": lambda whole: container(whole[80:], version=2),
    "past the size limit": lambda whole: container(whole[80:], length=2**40),
    "malformed": lambda whole: with_rows("calls", [{"frame": 9}]),
    "is malformed": lambda whole: container(whole[80:] + section(40, 1, 2**50, b"\1")),
    "nested past the limit": lambda whole: with_rows(
        "frames", [{"parent": parent, "kind": 0} for parent in range(5000)]),
    "number of ranks is past the limit": lambda whole: with_rows("calls", [], size=2**40),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_one_damaged_file_is_named_and_does_not_block_the_others(cause):
    file = write_launch(4)[1]
    file.write_bytes(DAMAGE[cause](file.read_bytes()))
    errors = rankprof("merge", "result").stderr
    assert cause in errors and file.name in errors
    assert query("result", "SELECT rank FROM calls_by_rank") == [(0,), (2,), (3,)]
    assert query("result", f"SELECT rank, instr(problem, '{cause}') > 0 FROM problems") == [(1, 1)]


def test_a_rank_killed_before_its_first_write_is_quietly_missing():
    write_launch(2)[1].write_bytes(b"")
    assert rankprof("merge", "result").stderr == "rankprof: merged into result/profile.db\n"
    assert query("result", "SELECT missing FROM jobs") == [(1,)]


def test_tables_and_columns_of_a_later_version_are_skipped():
    rank = Rank(0, 1)
    rank.call(calls=3)
    counters = section(32, 40, 1, varint(1) + varint(2) + varint(43) + bytes(37))
    rank.write().write_bytes(container(rank.snapshot() + counters + section(44, 1, 1, b"\1")))
    assert query("result", "SELECT calls, total FROM calls, counters") == [(3, 42)]


def test_paths_that_hold_no_profile_are_refused_by_name():
    (rank_file,) = write_launch(1)
    rankprof("merge", "result", "-o", "whole.db")
    os.mkdir("empty")
    Path("text.db").write_text("no profile\n" * 20)
    sqlite3.connect("other.db").execute("CREATE TABLE t(x)")
    Path("cut.db").write_bytes(Path("whole.db").read_bytes()[:5000])
    shutil.copy("whole.db", "newer.db")
    sqlite3.connect("newer.db").execute("PRAGMA user_version = 2")
    for path, cause in {
        "nowhere": "No such file", "empty": "no profile in empty", "cut.db": "truncated",
        "text.db": "not a rankprof profile", "other.db": "not a rankprof profile",
        "newer.db": "newer version", rank_file: "give the directory",
    }.items():
        for command in "report", "list":
            errors = rankprof(command, path, status=1).stderr
            assert errors.startswith("rankprof: ") and cause in errors and str(path) in errors
    rankprof("merge", "result", "-j", "0", status=2)


@pytest.mark.parametrize("damage", [
    "UPDATE stored_calls SET frame = 99",
    "UPDATE stored_nodes SET parent = id",
    "UPDATE chunks SET data = x'00'",
    "UPDATE blocks SET slot_count = 200",
    "UPDATE jobs SET size = 1e12",
    "DELETE FROM texts WHERE id = 1",
    "DROP TABLE jobs; CREATE VIEW jobs AS WITH RECURSIVE n(size) AS "
    "(SELECT 1 UNION ALL SELECT size + 1 FROM n) SELECT size FROM n WHERE size < 0",
])
def test_a_damaged_merged_file_gives_an_error_and_no_numbers(damage):
    write_launch(2)
    rankprof("merge", "result", "-o", "out.db")
    sqlite3.connect("out.db").executescript(damage)
    result = rankprof("query", "out.db", "SELECT time FROM calls_by_rank", status=1)
    assert "out.db: it is damaged" in result.stderr and not result.stdout


def test_merging_a_merged_file_says_what_to_give():
    write_launch(1)
    rankprof("merge", "result", "-o", "out.db")
    assert "out.db is merged already" in rankprof("merge", "out.db", status=1).stderr
