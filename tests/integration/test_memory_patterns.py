"""Each example's planted fault is the first finding, at its line, and is gone once mended."""
import functools
import os
import re

import pytest

import urgent
from memory_examples import SHARING, STEPS, THOROUGH, example, source_of, watch
from support import build, line_of, rankprof, view

# None stands for the block that is allocated at the line marked "the data".
DATA = {
    "line_utilization": "particles", "writeback_utilization": "cells", "loop_order": None,
    "random_access": None, "blocking": "table", "loop_fusion": "positions", "non_temporal": None,
    "useless_prefetch": "table", "false_sharing": "counts", "true_sharing": "total",
    "transfer_utilization": "tasks",
}
# Enough for a gain well above the least that is reported.
FEW_STEPS = {
    "line_utilization": 600, "writeback_utilization": 500, "loop_order": 50, "random_access": 12,
    "blocking": 16, "loop_fusion": 150, "non_temporal": 16, "useless_prefetch": 150000,
    "false_sharing": 20000000, "true_sharing": 20000000, "transfer_utilization": 3000,
}
OTHER_LINE = {"loop_fusion": "the first use", "false_sharing": "the other thread",
              "true_sharing": "the fault", "transfer_utilization": "the other thread",
              "blocking": "the fault"}


@functools.lru_cache(maxsize=None)
def watched(kind, mended=False):
    """A short run with the engine always on, or else a long one with default settings."""
    if kind in SHARING and len(urgent.CORES) < 2:
        pytest.skip("two busy threads need two cores")
    return watch(example(kind, mended), (STEPS if THOROUGH else FEW_STEPS)[kind],
                 budget=None if THOROUGH else "always", launcher=urgent.URGENT)


def first_finding(result):
    """Where other processes took the cores, only the memory patterns can be judged."""
    findings = view(result, "findings")
    disturbed = not THOROUGH or "shared_cores" in [row["kind"] for row in findings]
    return [row for row in findings if row["kind"] in STEPS or not disturbed][0]


@pytest.mark.parametrize("kind", STEPS)
def test_a_planted_fault_is_found_and_is_gone_once_mended(kind):
    (result, output), (mended, mended_output) = watched(kind), watched(kind, mended=True)
    source = source_of(kind)
    pattern, finding = view(result, "memory-access")[0], first_finding(result)
    assert pattern["kind"] == finding["kind"] == kind
    assert pattern["file"].endswith(source.name) and pattern["line"] == finding["line"]
    lines = {line_of(source, "the fault"), kind in OTHER_LINE and line_of(source, OTHER_LINE[kind])}
    assert {pattern["line"], pattern["other_line"] or False} == lines
    assert pattern["line"] == line_of(source, "the fault") or kind == "false_sharing"
    assert re.match(r" *(for|do) ", source.read_text().splitlines()[pattern["loop_line"] - 1])
    assert 0 < pattern["line"] - pattern["loop_line"] < 5
    data = f"global {DATA[kind]}" if DATA[kind] else f"{source.name}:{line_of(source, 'the data')}"
    assert data in pattern["data"]
    assert kind not in [row["kind"] for row in view(mended, "memory-access")]
    assert output == mended_output


@pytest.mark.parametrize("kind, column, share", [
    ("line_utilization", "utilization", 8 / 64),
    ("writeback_utilization", "write_utilization", 4 / 64),
    ("transfer_utilization", "utilization", 8 / 64)])
def test_the_use_of_lines_is_that_of_the_source(kind, column, share):
    assert view(watched(kind)[0], "memory-access")[0][column] == pytest.approx(share, rel=0.1)


def test_data_is_named_by_its_allocation_its_globals_or_the_stack():
    source = "memory/names.c"
    result, _ = watch(build(source, compiler=os.environ["CC"]), budget="always")
    data = {row["function"]: row["data"]
            for row in view(result, "memory-access", "--cache-size", "32K")}
    assert data["on_heap"] == f"the block allocated in main (names.c:{line_of(source, 'the data')})"
    assert set(data["on_globals"].split(" and ")) == {"the global east", "the global west"}
    assert data["on_the_stack"] == "the stack"


def test_a_cache_that_holds_the_data_has_no_pattern():
    result = watched("blocking")[0]
    (pattern,) = view(result, "memory-access", "--cache-size", "2M")
    assert (pattern["kind"], pattern["cache_bytes"]) == ("blocking", 2 << 20)
    assert view(result, "memory-access", "--cache-size", "8M") == []


def test_the_first_screen_gives_the_advice_and_says_that_times_are_perturbed():
    report = " ".join(rankprof("report", watched("loop_order")[0]).stdout.split())
    assert "Swap the loops" in report and "times are perturbed" in report
    assert "(in bursts)" in report and "too short" not in report


@pytest.mark.parametrize("name", ["summary", "cache", "memory-access"])
def test_a_short_run_says_that_it_was_too_short(name):
    report = rankprof("report", watch(example("blocking"), 1)[0], "--view", name)
    assert "too short to judge" in report.stdout + report.stderr
