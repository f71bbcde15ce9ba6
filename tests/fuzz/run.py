"""Usage: run.py TARGET SECONDS [LIBFUZZER-OPTION...]. Makes a target's seeds and runs its fuzzer.

The corpus and any failing input stay in fuzz/TARGET of the build directory. To replay one, run the
fuzzer on it in that directory.
"""
import os
import random
import shutil
import struct
import subprocess
import sys

import other_tools
from support import BUILD, build, profile, rankprof, view


def recorded():
    return profile(2, build("exported.c"), options=("--collect", "locks"))


def newest_snapshot(content):
    _, offset, length = max(struct.unpack_from("<QQQ", content, start) for start in (16, 48))
    return content[offset:offset + length]


def rank_file_seeds(directory):
    first, second = sorted(recorded().glob("*.rprof"))
    (directory / "result").mkdir(exist_ok=True)
    shutil.copy(second, directory / "result" / "rank-1.fuzz.0.rprof")
    # libFuzzer lets no input grow past the longest seed.
    content = first.read_bytes()
    return [content + bytes(len(content)), newest_snapshot(content)]


def merged_file_seeds(directory):
    # The inputs are edits, which mean the same only as long as the file stays.
    if not (directory / "seed.db").exists():
        rankprof("merge", recorded(), "-o", directory / "seed.db")
    assert view(directory / "seed.db", "hotspots"), "an unreadable seed would test nothing"
    generator = random.Random(1)
    return [generator.randbytes(12) for _ in range(200)]


def tau_contents():
    context = f"{other_tools.MAIN} => [CONTEXT] {other_tools.MAIN}"
    sample = f"{context} => [UNWIND] a.c.3 [@] f [{{a.c}} {{2}}] => [SAMPLE] g [{{a.c}} {{9}}]"
    timers = [*other_tools.call_path_timers(1), other_tools.Timer(sample, 4, 4e4, 4e4),
              other_tools.Timer("short 😀 [THROTTLED]", 9, 1.5, 200, "A | TAU_DISABLE")]
    return timers, other_tools.EVENTS


def tau_seeds(_):
    return [other_tools.tau_text(*tau_contents(), metric, {"Hostname": "a", "pid": "7"}).encode()
            for metric in ("TIME", "PAPI_TOT_CYC")]


def ppk_seeds(_):
    threads = dict.fromkeys([(0, 0), (0, 1), (2, 0)], tau_contents())
    return [other_tools.unpacked_ppk(threads, {"PAPI_TOT_CYC": 2, "TIME": 1}, version, {"a": "b"})
            for version in (1, 2)]


TARGETS = {
    "rank-file": ("rank_file", rank_file_seeds),
    "merged-file": ("merged_file", merged_file_seeds),
    "tau": ("import", tau_seeds),
    "ppk": ("import", ppk_seeds),
    "mpip": ("import", lambda _: [other_tools.MPIP_REPORT.encode()]),
}


def main(target, seconds, *options):
    program, make_seeds = TARGETS[target]
    directory = BUILD / "fuzz" / target
    (directory / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(make_seeds(directory)):
        (directory / "corpus" / f"seed-{number}").write_bytes(seed)
    fuzzer = BUILD / "fuzz" / f"{program}-fuzzer"
    # With the default quarantine, most of the time goes into page faults.
    os.environ.setdefault("ASAN_OPTIONS", "quarantine_size_mb=32")
    return subprocess.call([fuzzer, "corpus", f"-max_total_time={seconds}", "-timeout=30",
                            "-close_fd_mask=3", "-print_final_stats=1", *options], cwd=directory)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
