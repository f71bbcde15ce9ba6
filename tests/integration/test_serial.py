"""A serial program keeps the C library's ways for a single thread, and that harms nothing."""
import os
import platform
import re
import signal
from pathlib import Path

import pytest

from jobs import eventually, messages, started
from support import LINK_LIBRARY, PREFIX, PROFILED, SANITIZED, build, has_part, rankprof, run, view

pytestmark = [
    pytest.mark.skipif(tuple(map(int, platform.libc_ver()[1].split("."))) < (2, 34),
                       reason="a thread cannot be hidden before glibc 2.34"),
    pytest.mark.skipif(SANITIZED, reason="the sanitizer stands in for the C library's functions"),
]
OFTEN = [*PROFILED, "--snapshot-interval", "0.1"]


def program(*flags):
    return build("serial.c", f"-I{PREFIX}/include", *flags, *LINK_LIBRARY,
                 compiler=os.environ["CC"])


def test_the_c_library_takes_the_program_for_a_single_thread():
    assert run(*OFTEN, program()).stdout == "1\n"
    assert [row["region"] for row in view("result", "regions")] == ["work"]


def test_snapshots_go_on_while_it_is_blocked():
    def elapsed():
        saved = rankprof("status", "result", status=None).returncode == 0
        return saved and view("result", "ranks")[0]["elapsed"]

    with started(*OFTEN, program(), "pause") as process:
        eventually(lambda: elapsed() > 1)
        process.kill()
    assert "allocate" in [row["function"] for row in view("result", "hotspots")]


def test_a_stand_in_for_a_system_call_may_allocate():
    assert run(*OFTEN, program("-DTRACER", "-rdynamic")).stdout == "0\n"


@pytest.mark.parametrize("options, what, status", [
    ([], "nothing", 0),
    (["--sample-rate", "0"], "raise", -signal.SIGSEGV),
    (["--counters", "perf::PAGE-FAULTS"], "nothing", 0),
    (["--collect", "memory-access", "--access-budget", "300"], "nothing", 0),
    (["-o", "/dev/null/result"], "nothing", 0),
], ids=["default", "crash", "counters", "memory-access", "unwritable"])
def test_the_hidden_thread_neither_allocates_nor_locks(options, what, status):
    if "memory-access" in options and not has_part("ACCESS"):
        pytest.skip("this build has no memory-access analysis")
    job = run(*OFTEN, *options, program("-DWATCHFUL", "-rdynamic"), what, status=status,
              env={"LC_ALL": "C.UTF-8", "LANGUAGE": "de"})
    assert job.stdout == ("" if status else "1\n") and len(messages(job)) == 1


@pytest.mark.skipif(os.getuid() != 0, reason="only root can change its credentials")
@pytest.mark.parametrize("call", ["setuid", "seteuid", "setreuid", "setresuid", "setgid", "setegid",
                                  "setregid", "setresgid", "setgroups", "initgroups"])
def test_no_thread_keeps_credentials_that_the_program_gave_up(call):
    def credentials(pid):
        return {tuple(re.findall(r"^(?:Uid|Gid|Groups):.*", status.read_text(), re.MULTILINE))
                for status in Path(f"/proc/{pid}/task").glob("*/status")}

    with started("sh", "-c", 'exec "$@" >changed', "sh", *PROFILED, program(), call, "wait") as job:
        eventually(lambda: Path("changed").exists() and Path("changed").read_text())
        assert len(list(Path(f"/proc/{job.pid}/task").iterdir())) == 2
        (of_all_threads,) = credentials(job.pid)
        assert {of_all_threads} != credentials(os.getpid())
