"""Samples find the planted shares, have whole stacks, and leave the program alone."""
import os
import platform
import shutil

import pytest

from compute_support import (
    COMPUTE, HIGHEST_RATE, build_plugin, build_serial, profile_alone, total)
from support import (
    LIBRARY, OPEN_MPI, PREFIX, build, by, line_of, mpirun, profile, rankprof, run, view)

HAZARDS = ["dlopen", "dlsym", "dl_iterate_phdr", "malloc", "throw", "cancel", "fork", "coroutine"]
HAZARD_RUNS = int(os.environ.get("RANKPROF_TEST_HAZARD_RUNS", "1"))


@pytest.fixture(scope="module")
def planted():
    """Two ranks of a program without MPI, each started by a shell script."""
    program = build_serial("shares.c", "-fomit-frame-pointer")
    script = program.with_suffix(".sh")
    script.write_text(f"#!/bin/sh\nexec '{program}' 5\n")
    script.chmod(0o755)
    return profile(2, script)


def test_planted_shares_are_found_within_three_points(planted):
    rows = view(planted, "hotspots")
    hotspots = by("function", rows)
    assert total(rows, "self_time") == pytest.approx(10, rel=0.03)
    for function, share in [("sixty", 0.6), ("thirty", 0.3), ("ten", 0.1)]:
        assert hotspots[function]["self_time"] / 10 == pytest.approx(share, abs=0.03)


def test_the_hottest_line_is_the_planted_loop(planted):
    assert view(planted, "lines")[0]["line"] == line_of("compute/shares.c", "sixty's loop")


def test_stacks_without_frame_pointers_reach_main(planted):
    rows = view(planted, "hotspots")
    assert by("function", rows)["main"]["total_time"] > 0.99 * total(rows, "self_time")


def test_the_highest_rate_goes_beyond_the_kernels_tick():
    result, process = profile_alone(build_serial("shares.c"), 0.5, options=HIGHEST_RATE)
    if "limited to the kernel's tick" in process.stderr:
        pytest.skip(process.stderr)
    rows = view(result, "hotspots")
    assert total(rows, "samples") > 2500
    assert by("function", rows)["sixty"]["share"] == pytest.approx(0.6, abs=0.03)


@pytest.mark.parametrize("rate", [200, 2000])
def test_time_in_the_kernel_belongs_to_the_code_that_called_it(rate):
    result, _ = profile_alone(build_serial("in_kernel.c"), 1, options=("--sample-rate", rate))
    hotspots = by("function", view(result, "hotspots"))
    assert hotspots["calls_kernel"]["total_time"] == pytest.approx(0.5, abs=0.1)
    assert hotspots["computes"]["total_time"] == pytest.approx(0.5, abs=0.1)


def test_rate_zero_takes_no_samples_and_says_so():
    result, _ = profile_alone(build_serial("shares.c"), 0.1, options=("--sample-rate", 0))
    assert view(result, "concurrency") == []
    report = rankprof("report", result, "--view", "concurrency")
    assert "--sample-rate 0" in report.stdout + report.stderr


def stages():
    return build(COMPUTE / "stages.c", f"-I{PREFIX}/include", "-ldl")


def test_samples_and_counts_follow_regions_and_leave_out_pauses_and_the_time_before_init():
    result = profile(1, stages(), options=("--sample-rate", 1000))
    hotspots = by("function", view(result, "hotspots"))
    assert hotspots["outside"]["total_time"] == pytest.approx(0.1, abs=0.03)
    assert not {"before_init", "while_paused"} & set(hotspots)
    assert "outside" not in by("function", view(result, "hotspots", "--region", "solve"))
    for options, seconds in [((), 0.3), (("--region", "solve"), 0.2)]:
        counters = by("event", view(result, "counters", *options))
        assert counters["perf::TASK-CLOCK"]["total"] / 1e9 == pytest.approx(seconds, abs=0.03)
        (thread,) = view(result, "threads", *options)
        busy = by("busy_threads", view(result, "concurrency", *options))
        assert [thread["cpu_time"], thread["work_time"], thread["perf::TASK-CLOCK"] / 1e9,
                busy[1]["time"]] == pytest.approx([seconds] * 4, abs=0.03)


@pytest.mark.skipif(not OPEN_MPI, reason="MPICH 4 cannot spawn")
def test_a_spawned_child_is_sampled_too():
    result = profile(1, stages(), "spawn")
    hotspots = by("function", view(result, "hotspots", "--job", 1))
    assert hotspots["in_region"]["total_time"] == pytest.approx(0.2, abs=0.05)


def test_code_that_was_unloaded_keeps_its_own_name():
    result, _ = profile_alone(build_serial("plugins.c", "-ldl"), build_plugin("alpha"),
                              build_plugin("omega"))
    hotspots = by("function", view(result, "hotspots"))
    assert hotspots["alpha"]["self_time"] == pytest.approx(0.2, abs=0.04)
    assert hotspots["omega"]["self_time"] == pytest.approx(0.2, abs=0.04)
    assert hotspots["main"]["total_time"] == pytest.approx(0.4, abs=0.04)


def test_a_program_that_is_deleted_while_it_runs_keeps_its_path(tmp_path):
    program = shutil.copy(build_serial("shares.c"), tmp_path / "odd\nname")
    script = 'exec 3<"$0"; rm "$0"; exec /proc/self/fd/3 0.1'
    result, _ = profile_alone("sh", "-c", script, program)
    shutil.copy(build_serial("shares.c"), program)
    assert view(result, "hotspots")[0]["function"] == "sixty"


@pytest.mark.parametrize("case", ["sleeps", "own_profiler", "blocks_all", "resets_all"])
def test_the_programs_signals_work_as_before_and_it_is_still_sampled(case):
    result, _ = profile_alone(build_serial("own_signals.c"), case, options=HIGHEST_RATE)
    assert by("function", view(result, "hotspots"))[case]["total_time"] > 0.15


def test_a_small_signal_stack_is_not_overrun():
    profile_alone(build_serial("own_signals.c"), "small_stack", options=HIGHEST_RATE)


def test_a_program_that_wants_the_samplers_signal_gets_it_and_the_report_says_so():
    result, _ = profile_alone(build_serial("own_signals.c"), "takes_urgent")
    assert "SIGURG" in rankprof("report", result).stdout


@pytest.mark.parametrize("hazard", HAZARDS)
def test_a_storm_of_samples_neither_hangs_nor_crashes(hazard):
    program = build(COMPUTE / "hazards.cpp", "-pthread", "-ldl")
    for _ in range(HAZARD_RUNS):
        result, _ = profile_alone(program, hazard, 0.2, build_plugin("alpha"), timeout=30,
                                  options=HIGHEST_RATE)
    assert total(view(result, "hotspots"), "samples") > 10


def test_threads_from_before_init_are_sampled_and_mpis_own_are_not(tmp_path):
    program = build(COMPUTE / "crowd.c", "-pthread")
    mpirun(1, "env", f"LD_PRELOAD={LIBRARY}", f"RANKPROF_OUTPUT={tmp_path}/result", program,
           1, 3, 0, 100000000)
    threads = view(tmp_path / "result", "threads")
    assert [row["function"] for row in threads if row["kind"] != "main"] == ["member"] * 3
    assert all(row["work_time"] > 0.01 for row in threads if row["kind"] != "main")


def test_threads_shorter_than_the_period_get_their_due_and_fold():
    result = profile(1, build(COMPUTE / "crowd.c", "-pthread"), 300, 2, 0, 1000000)
    members = [row for row in view(result, "threads") if row["function"] == "member"]
    assert len(members) == 2 and total(members, "instances") == 600
    bottom = by("function", view(result, "hotspots"))["bottom"]
    assert bottom["self_time"] == pytest.approx(total(members, "cpu_time"), rel=0.3)


def test_a_deep_recursion_is_cut_and_keeps_its_time():
    result = profile(1, build(COMPUTE / "crowd.c", "-pthread"), 1, 1, 20000, 300000000)
    hotspots = view(result, "hotspots")
    assert hotspots[0]["function"] == "bottom"
    assert "cut" in view(result, "tree")[0]["function"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernel is x86-64 assembly")
def test_code_with_wrong_unwind_tables_keeps_its_time_and_gets_no_false_caller():
    result, _ = profile_alone(build_serial("bad_tables.c"))
    root, kernel = view(result, "tree")[:2]
    assert (root["function"], kernel["function"]) == ("(outer frames unknown)", "kernel")
    assert kernel["self_time"] == pytest.approx(0.3, abs=0.05)


def test_exceptions_stay_with_libgcc():
    needed = run("objdump", "-p", LIBRARY).stdout
    assert 0 <= needed.find("libgcc_s") < needed.find("libunwind")
