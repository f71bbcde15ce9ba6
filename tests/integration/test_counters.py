"""Counts are exact, land where they arose, and give the right figures: through real PAPI."""
import functools
import platform
import re
from pathlib import Path

import pytest

from compute_support import COMPUTE, HIGHEST_RATE, build_serial, profile_alone, total
from support import BUILD, build, by, profile, rankprof, view

STEPS, PAGES = 4000, 20000
CPU_TIME, FAULTS = "perf::TASK-CLOCK", "perf::PAGE-FAULTS"
# Software counter eN stands in for the Nth of these.
STAND_INS = [
    "PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_RES_STL", "PAPI_STL_ICY", "PAPI_L1_DCA", "PAPI_L1_DCM",
    "PAPI_L2_DCM", "PAPI_L3_TCA", "PAPI_L3_TCM", "PAPI_TLB_DM", "PAPI_L1_ICM", "PAPI_TLB_IM",
    "PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_FP_OPS", "PAPI_DP_OPS", "PAPI_SP_OPS", "PAPI_VEC_INS",
]


def counted():
    papi = re.search(r'PAPI_LIBRARY "(.*)"', (BUILD / "config.h").read_text())[1]
    if b"sde_ti_read_counter" not in Path(papi).read_bytes():
        pytest.skip("this PAPI has no sde component")
    prefix = Path(papi).parent
    return build(COMPUTE / "counted.c", f"-I{prefix.parent}/include", f"-L{prefix}",
                 f"-Wl,-rpath,{prefix}", "-lsde")


def expected(event, ranks=2):
    return STEPS * (ranks * (STAND_INS.index(event) + 2) + 1)


@functools.lru_cache(maxsize=None)
def can_count(event):
    result, _ = profile_alone("true", options=("--counters", event))
    return any(row["event"] == event for row in view(result, "counters"))


@pytest.fixture(scope="module")
def result():
    names = [f"{name}=sde:::test::e{number}" for number, name in enumerate(STAND_INS)]
    names += [FAULTS, "sde:::test::misspelt"]
    return profile(2, counted(), options=("--counters", ",".join(names), *HIGHEST_RATE))


def test_totals_of_each_rank_are_exact(result):
    assert by("event", view(result, "counters", "--ranks", 0))["PAPI_TOT_CYC"]["total"] == 3 * STEPS
    assert by("event", view(result, "counters", "--ranks", 1))["PAPI_TOT_CYC"]["total"] == 2 * STEPS
    counters = by("event", view(result, "counters"))
    for event in STAND_INS:
        assert (counters[event]["total"], counters[event]["estimated"]) == (expected(event), False)
    assert counters[FAULTS]["total"] == pytest.approx(2 * PAGES, abs=300)


def test_an_event_that_was_never_read_is_absent_and_not_zero(result):
    assert by("event", view(result, "counters"))["sde:::test::misspelt"]["total"] is None


def test_counts_land_on_the_function_that_caused_them(result):
    hotspots = by("function", view(result, "hotspots"))
    assert hotspots["first"]["PAPI_TOT_INS"] == pytest.approx(2 * 3 * STEPS, rel=0.05)
    assert hotspots["second"]["PAPI_TOT_INS"] == pytest.approx(STEPS, rel=0.15)
    assert hotspots["touch_pages"][FAULTS] == pytest.approx(2 * PAGES, rel=0.05)
    assert hotspots["first"]["ipc"] == pytest.approx(3 / 2, rel=0.03)


def test_spinning_in_mpi_is_kept_apart_from_work(result):
    counters = by("event", view(result, "counters", "--ranks", 1))
    assert counters["PAPI_TOT_INS"]["in_work"] == pytest.approx(3 * STEPS, rel=0.05)
    assert counters[CPU_TIME]["in_mpi"] > 0
    parts = counters[CPU_TIME]["in_mpi"] + counters[CPU_TIME]["in_work"]
    assert parts == pytest.approx(counters[CPU_TIME]["total"], rel=0.05)


@pytest.mark.parametrize("metric, scale, numerator, denominator", [
    ("ipc", 1, "PAPI_TOT_INS", "PAPI_TOT_CYC"),
    ("gigahertz", 1e-9, "PAPI_TOT_CYC", "seconds"),
    ("backend_stall_share", 1, "PAPI_RES_STL", "PAPI_TOT_CYC"),
    ("frontend_stall_share", 1, "PAPI_STL_ICY", "PAPI_TOT_CYC"),
    ("l1_miss_ratio", 1, "PAPI_L1_DCM", "PAPI_L1_DCA"),
    ("l2_miss_ratio", 1, "PAPI_L2_DCM", "PAPI_L1_DCM"),
    ("l3_miss_ratio", 1, "PAPI_L3_TCM", "PAPI_L3_TCA"),
    ("dtlb_mpki", 1000, "PAPI_TLB_DM", "PAPI_TOT_INS"),
    ("memory_bandwidth", 64, "PAPI_L3_TCM", "seconds"),
    ("icache_mpki", 1000, "PAPI_L1_ICM", "PAPI_TOT_INS"),
    ("itlb_mpki", 1000, "PAPI_TLB_IM", "PAPI_TOT_INS"),
    ("branch_miss_ratio", 1, "PAPI_BR_MSP", "PAPI_BR_INS"),
    ("gigaflops", 1e-9, "PAPI_FP_OPS", "seconds"),
    ("double_gigaflops", 1e-9, "PAPI_DP_OPS", "seconds"),
    ("single_gigaflops", 1e-9, "PAPI_SP_OPS", "seconds"),
    ("vector_share", 1, "PAPI_VEC_INS", "PAPI_TOT_INS"),
])
def test_each_derived_figure(result, metric, scale, numerator, denominator):
    rates = by("activity", view(result, "rates"))["all"]
    divisor = rates[CPU_TIME] / 1e9 if denominator == "seconds" else expected(denominator)
    assert rates[metric] == pytest.approx(scale * expected(numerator) / divisor, rel=1e-4)


def test_the_default_counts_cpu_time_and_page_faults_anywhere():
    result, process = profile_alone(build_serial("shares.c"), 0.3)
    counters = by("event", view(result, "counters"))
    assert counters[CPU_TIME]["total"] == pytest.approx(0.3e9, rel=0.2)
    assert counters[FAULTS]["total"] is not None
    assert "counters" not in process.stderr


def test_names_may_have_any_letter_case_and_blanks():
    result, _ = profile_alone("true", options=("--counters", " Perf::Context-Switches , GENERAL\r"))
    events = by("event", view(result, "counters"))
    assert {CPU_TIME, FAULTS, "perf::CONTEXT-SWITCHES"} <= set(events)


def test_none_counts_nothing():
    result, _ = profile_alone("true", options=("--counters", "none"))
    assert view(result, "counters") == []


@pytest.mark.parametrize("counters, cause", [
    ("general,PAPI_TOT_CYCLES", "unknown counter 'PAPI_TOT_CYCLES'"),
    ("x" * 500, "at most 127 characters"),
    (",".join(["PAPI_TOT_CYC"] * 40), "at most 31 counters"),
])
def test_a_wrong_list_is_refused_before_the_program_runs(counters, cause):
    _, process = profile_alone("echo", "ran", options=("--counters", counters), status=2)
    assert cause in process.stderr and process.stdout == ""


@pytest.mark.parametrize("name", ["general", "cache", "frontend", "branch", "flops"])
def test_each_set_is_explained(name):
    assert f"--counters {name}" in " ".join(rankprof("explain", name).stdout.split())


def test_without_hardware_counters_the_report_says_why_once():
    if can_count("PAPI_TOT_CYC"):
        pytest.skip("this machine has hardware counters")
    result, _ = profile_alone(build_serial("shares.c"), 0.1, options=("--counters", "cache,flops"))
    report = " ".join(rankprof("report", result, "--view", "counters").stdout.split())
    assert report.count("hardware counters") + report.count("PAPI cannot count on") == 1
    assert view(result, "hotspots")[0]["function"] == "sixty"


def test_papi_counts_for_each_thread_and_reads_those_that_sleep():
    event = "perf::CPU-CLOCK"
    if not can_count(event):
        pytest.skip("PAPI's perf_event component does not work here")
    result, _ = profile_alone(build_serial("phases.c", "-fopenmp"), "openmp", 2, 0.2,
                              options=("--counters", event), env={"OMP_WAIT_POLICY": "passive"})
    threads = view(result, "threads")
    assert [row[event] / 1e9 for row in threads] == pytest.approx([0.36, 0.2], rel=0.1)


@pytest.fixture(scope="module")
def mock_pmu():
    """Settings under which the real PAPI finds a known CPU, whose events all count nanoseconds."""
    mock = build_serial("mock_pmu.c", "-D_GNU_SOURCE", "-shared", "-fPIC", "-ldl")
    settings = {"LD_PRELOAD": str(mock), "LIBPFM_FORCE_PMU": "amd64_fam17h_zen2",
                "OMP_WAIT_POLICY": "passive"}
    probe = profile_alone("true", options=HIGHEST_RATE)[1]
    if platform.machine() != "x86_64" or "perf_event" in probe.stderr:
        pytest.skip("needs x86-64, and a kernel that allows perf_event")
    return settings


def test_with_a_pmu_the_default_counts_cycles_and_instructions_of_each_thread(mock_pmu):
    result, _ = profile_alone(build_serial("phases.c", "-fopenmp"), "openmp", 2, 0.2, env=mock_pmu)
    threads = view(result, "threads")
    for event in ["PAPI_TOT_CYC", "PAPI_TOT_INS"]:
        assert [row[event] / 1e9 for row in threads] == pytest.approx([0.36, 0.2], rel=0.25)
    assert not any(row["estimated"] for row in view(result, "counters"))
    assert by("function", view(result, "hotspots"))["alone"]["ipc"] == pytest.approx(1, abs=0.01)


def test_too_many_events_take_turns_and_are_labelled_as_estimates(mock_pmu):
    result, _ = profile_alone(build_serial("shares.c"), 0.2, env=mock_pmu,
                              options=("--counters", "general,cache,frontend,branch,flops"))
    counters = by("event", view(result, "counters"))
    assert counters["PAPI_BR_MSP"]["estimated"] and not counters[CPU_TIME]["estimated"]
    assert counters["PAPI_BR_MSP"]["total"] == pytest.approx(counters[CPU_TIME]["total"], rel=0.25)
    assert all(row["total"] >= 0 for row in counters.values())
    assert "estimates" in rankprof("report", result, "--view", "counters").stdout


def test_many_threads_that_come_and_go_are_all_counted(mock_pmu):
    result = profile(1, build(COMPUTE / "crowd.c", "-pthread"), 5, 48, 0, 2000000, env=mock_pmu)
    members = [row for row in view(result, "threads") if row["function"] == "member"]
    assert len(members) == 48
    assert total(members, "PAPI_TOT_CYC") == pytest.approx(total(members, CPU_TIME), rel=0.25)


def test_hardware_counts_the_planted_instructions_and_labels_multiplexing():
    if not can_count("PAPI_TOT_INS"):
        pytest.skip("this machine has no hardware counters that PAPI can read")
    result, _ = profile_alone(build_serial("shares.c"), 1,
                              options=("--counters", "general,cache,frontend,branch,flops"))
    rows = view(result, "hotspots")
    share = by("function", rows)["sixty"]["PAPI_TOT_INS"] / total(rows, "PAPI_TOT_INS")
    assert share == pytest.approx(0.6, abs=0.15)
    counters = [row for row in view(result, "counters") if row["event"].startswith("PAPI_")]
    assert all(row["total"] >= 0 for row in counters)
    assert len(counters) <= 8 or all(row["estimated"] for row in counters)
