"""The `cache` view gives the miss ratios that follow from a program's source, across ranks."""
from pathlib import Path

import pytest

from memory_examples import KIB, MIB, watch
from support import LIBRARY, MPIEXEC, PREFIX, build, by, line_of, rankprof, run, view

SWEEPS = "memory/sweeps.c"
ROUNDS = 400
WORDS = 4 * MIB // 8


def sweeps(rounds, *options):
    return watch(build(SWEEPS), rounds, budget="always", launcher=(MPIEXEC, "-n", 3),
                 options=options)[0]


@pytest.fixture(scope="module")
def result():
    return sweeps(ROUNDS)


def loop(marker):
    return "--loop", f"sweeps.c:{line_of(SWEEPS, marker)}"


@pytest.mark.parametrize("options, words, ratios", [
    (("--ranks", 0), 2, (1 / 8, 1 / 16 + 1 / 256, 0)),
    (("--ranks", 1), 1, (1, 1, 0)),
    ((), 4, (9 / 16, 17 / 32, 0)),
    (("--function", "read_sparsely"), 2, (1, 1, 0)),
    (loop("the small loop"), 1, (1 / 8, 1 / 128, 0)),
    (loop("the large loop"), 1, (1 / 8, 1 / 8, 0)),
])
def test_the_miss_ratios_of_ranks_functions_and_loops(result, options, words, ratios):
    curve = by("cache_bytes", view(result, "cache", *options))
    assert [curve[size]["miss_ratio"] for size in (32 * KIB, MIB, 8 * MIB)] == pytest.approx(
        ratios, rel=0.2, abs=0.003)
    assert curve[MIB]["accesses"] == pytest.approx(ROUNDS * words * WORDS, rel=0.25)


def test_a_pattern_adds_up_over_its_ranks(result):
    def patterns(*options):
        return view(result, "memory-access", "--cache-size", "1M", *options)
    whole = patterns()[0]
    assert (whole["kind"], whole["line"]) == ("line_utilization", line_of(SWEEPS, "the fault"))
    assert whole["fetches"] == pytest.approx(
        sum(patterns("--ranks", rank)[0]["fetches"] for rank in (1, 2)), rel=0.01)
    assert "line_utilization" not in [row["kind"] for row in patterns("--ranks", 0)]


def test_what_mpi_copies_is_left_out(result):
    assert view(result, "cache", "--function", "*memmove*") == []
    assert by("function", view(result, "mpi"))["MPI_Sendrecv"]["calls"] == 3 * ROUNDS


def test_the_machines_levels_and_the_size_asked_about_are_marked(result):
    levels = {row["level"]: row for row in view(result, "cache", "--cache-size", "1280K")}
    assert levels["asked"]["cache_bytes"] == 1280 * KIB
    assert levels["asked"]["miss_ratio"] == pytest.approx(17 / 32, rel=0.2)
    first = Path("/sys/devices/system/cpu/cpu0/cache/index0/size")
    if first.exists():
        assert f"{levels['L1']['cache_bytes'] // KIB}K\n" == first.read_text()


@pytest.fixture(scope="module")
def with_regions():
    program = build("memory/regions.c", f"-I{PREFIX / 'include'}", "-ldl")
    return watch(program, 100, budget="always")[0]


@pytest.mark.parametrize("region, mebibytes, ratios", [
    ("dense", 4, (1 / 8, 1 / 8)), ("sparse", 4, (1, 1)), ("large", 8, (9 / 16, 9 / 16)),
    ("brief", 2, (0, 0))])
def test_a_region_has_its_own_miss_ratios_in_code_that_others_share(with_regions, region, mebibytes,
                                                                    ratios):
    curve = by("cache_bytes", view(with_regions, "cache", "--region", region))
    assert [curve[size]["miss_ratio"] for size in (32 * KIB, MIB)] == pytest.approx(
        ratios, rel=0.2, abs=0.01)
    assert curve[MIB]["accesses"] == pytest.approx(100 * mebibytes * MIB / 8, rel=0.25)


def test_a_pattern_and_its_finding_belong_to_their_region(with_regions):
    for name in ("memory-access", "findings"):
        sparse, dense = ([row["kind"] for row in view(with_regions, name, "--region", region,
                                                      "--cache-size", "1M")]
                         for region in ("sparse", "dense"))
        assert "line_utilization" in sparse and "line_utilization" not in dense


def test_a_region_that_the_bursts_hardly_saw_has_no_figures(with_regions):
    report = rankprof("report", with_regions, "--view", "cache", "--region", "empty")
    assert "region was too short to judge" in report.stdout + report.stderr


def test_a_rank_that_did_not_collect_says_so():
    result = sweeps(100, "--collect-ranks", 1)
    assert view(result, "cache")[0]["miss_ratio"] == pytest.approx(1, rel=0.1)
    report = rankprof("report", result, "--view", "cache", "--ranks", 0)
    assert "not recorded on these ranks" in report.stdout + report.stderr


@pytest.mark.skipif(not LIBRARY.with_suffix(".a").exists(),
                    reason="configured with --disable-static")
def test_a_program_that_holds_the_recorder_is_not_watched_and_the_report_says_why():
    flags = run("pkg-config", "--libs", "rankprof-static",
                env={"PKG_CONFIG_PATH": f"{LIBRARY.parent}/pkgconfig"}).stdout.split()
    result, _ = watch(build(SWEEPS, *flags), 1, launcher=(MPIEXEC, "-n", 1))
    assert "linked with librankprof.a" in " ".join(rankprof("report", result).stdout.split())


@pytest.mark.parametrize("options, cause", [
    (("--cache-size", "1K"), "must lie between"), (("--loop", "sweeps.c"), "FILE:LINE"),
    (("--loop", "sweeps.c:1"), "no loop at sweeps.c:1")])
def test_a_wrong_question_is_refused(result, options, cause):
    refusal = rankprof("report", result, "--view", "cache", *options, status=None)
    assert refusal.returncode != 0 and cause in refusal.stderr
