"""Writes rank files from docs/formats.md alone, without any of rankprof's code."""
import struct
import zlib
from pathlib import Path

from support import rows_of

SECOND = 10**9
RUNNING, FINISHED, INTERRUPTED = range(3)
NAMED = 4
TEXTS = set("launch ending host program label batch_job path build_id name function".split())

# Only the leading columns of each table, as an older writer would have known them.
TABLES = {
    "process": (1, "launch world rank size state ending ending_frame ticks_per_second started_at "
                   "init_began init_ended finalize_began finalize_ended saved next_save paused "
                   "concurrent_calls host pid cpus program command label batch_job"),
    "timeline": (3, "bin began duration"),
    "region_timeline": (5, "region time bin began duration mpi_time calls"),
    "modules": (10, "path build_id"),
    "frames": (11, "parent kind module offset name"),
    "regions": (13, "parent name"),
    "region_times": (14, "thread region calls time"),
    "threads": (15, "thread kind start instances lifetime mpi_time"),
    "calls": (16, "thread frame function region communicator calls time min_time max_time"),
    "peers": (18, "call direction world rank messages bytes"),
    "samples": (30, "thread frame function region activity samples cpu_time"),
    "access_threads": (45, "thread bursts observed burst_time native_time counted_time"),
    "access_sites": (47, "frame kind accesses fetches narrow_fetches"),
}


def varint(value):
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(encoded) + bytes([value])


def section(number, columns, rows, body):
    return varint(number) + varint(columns) + varint(rows) + varint(len(body)) + body


def container(snapshot, version=1, length=None):
    slot = struct.pack("<QQQI", 1, 80, length or len(snapshot), zlib.crc32(snapshot))
    slot += struct.pack("<I", zlib.crc32(slot))
    return b"RANKPROF" + struct.pack("<II", version, 0) + bytes(32) + slot + snapshot


class Rank:
    """One process. It starts at `at` seconds, spends one in MPI_Init and then runs for ten."""

    def __init__(self, rank, size, launch="a", at=1000, ticks_per_second=SECOND, **process):
        self.texts = []
        self.rows = {name: [] for name in TABLES}
        self.name = f"rank-{rank}.{launch}.{process.get('world', 0)}-{at * 1000:.0f}.rprof"
        self.add("process", **{
            "launch": launch, "world": 0, "rank": rank, "size": size, "state": FINISHED,
            "ticks_per_second": ticks_per_second, "started_at": int(at * SECOND), "init_began": 0,
            "init_ended": ticks_per_second, "finalize_began": 11 * ticks_per_second,
            "saved": 11 * ticks_per_second, "paused": 0, "program": "app", **process})

    def add(self, table, **cells):
        """Returns the row's number. Cells that are not given are unknown."""
        row = []
        for column in TABLES[table][1].split():
            value = cells.pop(column, None)
            if column in TEXTS and value is not None:
                self.texts.append(value)
                value = len(self.texts)
            row.append(0 if value is None else value + 1)
        assert not cells
        self.rows[table].append(row)
        return len(self.rows[table])

    def frame(self, path):
        frame = 0
        for name in path:
            frame = self.add("frames", parent=frame, kind=NAMED, name=name)
        return frame

    def call(self, function="MPI_Send", path=("main",), **cells):
        return self.add("calls", thread=0, frame=self.frame(path), function=function, **cells)

    def snapshot(self):
        texts = b"".join(text.encode() + b"\0" for text in self.texts)
        snapshot = section(0, 0, len(self.texts), texts)
        for table, (number, columns) in TABLES.items():
            body = b"".join(varint(cell) for row in self.rows[table] for cell in row)
            if body:
                snapshot += section(number, len(columns.split()), len(self.rows[table]), body)
        return snapshot

    def write(self, directory="result"):
        Path(directory).mkdir(parents=True, exist_ok=True)
        path = Path(directory) / self.name
        path.write_bytes(container(self.snapshot()))
        return path


def write_launch(size, ranks=None, calls=1, directory="result", **process):
    """Each rank makes the same number of calls. Returns the files."""
    files = []
    for number in range(size) if ranks is None else ranks:
        rank = Rank(number, size, **process)
        rank.call(calls=calls, time=SECOND)
        rank.add("threads", thread=0, kind=0, mpi_time=(number + 1) * SECOND)
        files.append(rank.write(directory))
    return files


def query(path, sql, *options):
    return [tuple(row.values()) for row in rows_of("query", path, sql, *options)]
