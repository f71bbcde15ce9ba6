"""Planted problems are found, with their kind, ranks, line, waiting and gain."""
import itertools
import re
from pathlib import Path

import pytest

from planted import PROBLEMS, STEPS, cause_line, gains_and_savings, planted, traced_waits
from rank_files import write_launch
from support import build, by, line_of, rankprof, require, run, view
from urgent import CORES, profile


def words_of(result, *options):
    """A report's text on one line."""
    return " ".join(rankprof("report", result, *options).stdout.split())


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_only_finding_has_the_planted_kind_ranks_and_line(name):
    findings = view(planted(name).result, "findings")
    problem = PROBLEMS[name]
    assert [(row["kind"], row["ranks"], row["line"]) for row in findings] == [
        (problem.kind, problem.culprits, cause_line(name))]


@pytest.mark.parametrize("name", [name for name in PROBLEMS if PROBLEMS[name].waiting])
def test_the_waiting_is_the_planted_delay_and_is_traced_to_it(name):
    waits = traced_waits(name)
    assert PROBLEMS[name].wait_kind in [row["kind"] for row in waits]
    assert sum(row["wait_time"] for row in waits) == pytest.approx(
        PROBLEMS[name].waiting * planted(name).planted, rel=0.10)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_gain_is_what_the_mended_program_saves(name):
    for gain, saving in itertools.islice(gains_and_savings(name), 6):
        if gain == pytest.approx(saving, rel=0.25):
            break
    assert gain == pytest.approx(saving, rel=0.25)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_mended_program_has_no_finding(name):
    assert view(planted(name, True).result, "findings") == []


def test_a_healthy_run_says_so():
    assert "Nothing worth changing" in rankprof("report", planted("barrier", True).result).stdout


def test_two_causes_give_two_findings_with_the_larger_first():
    findings = view(planted("two_phases").result, "findings")
    assert [(row["ranks"], row["line"]) for row in findings] == [
        ([0], cause_line("first phase")), ([1], cause_line("second phase"))]


def test_a_chain_names_both_the_awaited_rank_and_the_origin():
    (wait,) = [row for row in view(planted("chain").result, "waits", "--ranks", 0)
               if row["function"] == "MPI_Recv"]
    assert (wait["awaited_rank"], wait["late_ranks"]) == (1, [3])


def test_a_sleep_that_was_not_recorded_is_placed_at_the_call_that_ends_it():
    result = planted("barrier", locks=False).result
    wait = view(result, "waits")[0]
    barrier = line_of("planted_waits.c", "waits: barrier.")
    assert (wait["late_ranks"], wait["cause_line"], wait["cause_seen"]) == ([2], barrier, False)
    assert "--collect locks" in view(result, "findings")[0]["message"]


def test_moving_much_data_is_not_blamed_on_any_rank():
    result = planted("bandwidth").result
    assert view(result, "findings") == []
    assert view(result, "summary")[0]["mpi_fraction"] > 0.9
    assert "moving data, 256 KiB in each call" in words_of(result)


def test_equal_work_that_ends_at_different_calls_is_no_late_sender():
    assert view(planted("jitter").result, "findings") == []


def test_a_rising_load_is_measured_at_its_top():
    (finding,) = view(planted("ramp").result, "findings")
    figures = re.search(r"(\d+) ms more than rank (\d)", finding["message"]).groups()
    excess, waiter = map(int, figures)
    assert 4 in finding["ranks"] and excess == pytest.approx(STEPS * 8 * (4 - waiter), rel=0.1)


def test_opposite_imbalances_that_end_on_one_line_do_not_cancel():
    (finding,) = view(planted("opposite").result, "findings")
    assert (finding["kind"], finding["ranks"]) == ("load_imbalance", [0, 1])
    assert finding["gain"] == pytest.approx(STEPS * 0.016, rel=0.25)


def test_work_that_all_ranks_do_in_turn_is_named_without_collecting_sleeps():
    (finding,) = view(planted("sweep", locks=False).result, "findings")
    assert (finding["kind"], finding["ranks"], finding["line"]) == (
        "late_sender", [0], cause_line("sweep"))


def test_a_controller_may_wait_for_its_workers():
    assert "hands out tasks" in words_of(planted("long_task", True).result)


def test_a_critical_section_is_one_finding_with_or_without_collecting_locks():
    (finding,) = view(planted("critical").result, "findings")
    assert (finding["kind"], finding["line"]) == ("lock_contention", cause_line("critical"))
    (finding,) = view(planted("critical", locks=False).result, "findings")
    assert f"planted_costs.c:{cause_line('critical')}" in finding["message"]
    assert "critical section" in finding["advice"]


def test_the_findings_view_prints_the_advice_and_its_evidence():
    result = planted("barrier").result
    (finding,) = view(result, "findings")
    assert f"{finding['message']} {finding['advice']} Evidence: --view waits" in words_of(
        result, "--view", "findings")


def test_the_first_screen_gives_the_c_librarys_time_to_the_call_that_the_program_makes():
    first_row = rankprof("report", planted("file_io").result).stdout.split("where\n")[1]
    assert re.match(rf"\S*fprintf.* planted_costs.c:{cause_line('file_io')} file_io ", first_row)


def test_polling_for_a_late_sender_is_one_finding_that_names_the_sender():
    (finding,) = view(planted("spinning").result, "findings")
    assert (finding["kind"], finding["ranks"]) == ("polling", [1])
    assert f"planted_pitfalls.c:{cause_line('spinning')}" in finding["message"]


def test_one_rank_that_writes_a_file_is_serialised_io():
    (finding,) = view(planted("printing", locks=False).result, "findings")
    assert (finding["kind"], finding["ranks"], finding["line"]) == (
        "serial_io", [0], cause_line("printing"))


def test_a_rank_that_sleeps_between_polls_is_told_so():
    (finding,) = view(planted("dozing").result, "findings")
    assert (finding["kind"], finding["ranks"], finding["line"]) == (
        "polling", [1], cause_line("dozing"))


def test_a_helper_that_all_work_uses_is_not_the_cause():
    (finding,) = view(planted("helper").result, "findings")
    assert (finding["function"], finding["line"]) == ("extra_work", cause_line("helper"))


def test_counters_tell_cache_misses_from_other_stalls():
    if "sde" not in run(require("papi_component_avail", "papi-tools")).stdout:
        pytest.skip("this PAPI has no sde component")
    events = [f"{name}=sde:::planted::{name}"
              for name in ("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_L3_TCA", "PAPI_L3_TCM")]
    result, _ = profile(1, build("planted_counters.c", "-lsde"), "all",
                        options=["--counters", ",".join(events)])
    findings = view(result, "findings")
    assert [(row["kind"], row["function"]) for row in findings] == [
        ("cache_misses", "missing"), ("low_ipc", "dividing")]
    assert findings[0]["gain_fraction"] == pytest.approx(0.5 * (1 - 0.2), abs=0.08)
    assert all("--collect memory-access" in row["advice"] for row in findings)


def test_another_process_on_a_ranks_core_is_not_taken_for_imbalance():
    if len(CORES) < 2 or not Path("/proc/self/schedstat").exists():
        pytest.skip("this needs two cores and the kernel's scheduler statistics")
    disturbed = planted("intruder")
    (finding,) = view(disturbed.result, "findings")
    assert (finding["kind"], finding["ranks"]) == ("shared_cores", [1])
    assert finding["gain"] == pytest.approx(disturbed.seconds / 2, rel=0.25)


def test_other_processes_on_all_cores_are_not_taken_for_uneven_steps():
    if len(CORES) < 2 or not Path("/proc/self/schedstat").exists():
        pytest.skip("this needs two cores and the kernel's scheduler statistics")
    kinds = [row["kind"] for row in view(planted("intruders").result, "findings")]
    assert kinds == ["shared_cores"]


def test_a_profile_with_only_totals_still_shows_the_imbalance():
    write_launch(4)  # ranks 0 to 3 spend 9, 8, 7 and 6 of their 10 s outside MPI
    (finding,) = view("result", "findings")
    assert (finding["kind"], finding["ranks"], finding["gain"]) == ("load_imbalance", [0], 1.5)


def test_every_kind_of_wait_and_every_factor_is_explained():
    terms = {problem.wait_kind for problem in PROBLEMS.values() if problem.wait_kind}
    for term in terms | set(factors(planted("serial_section").result)):
        rankprof("explain", term)


def factors(result, region=None):
    rows = [row for row in view(result, "efficiency") if row["region"] == region]
    return {name: row["value"] for name, row in by("factor", rows).items()}


def test_imbalance_is_split_between_and_within_nodes():
    slow_node = factors(planted("node").result)
    assert slow_node["balance_between_nodes"] == pytest.approx(48 / 72, abs=0.03)
    assert slow_node["balance_within_nodes"] == pytest.approx(1, abs=0.03)
    slow_rank = factors(planted("barrier").result)
    assert slow_rank["balance_between_nodes"] == pytest.approx(1)
    assert slow_rank["balance_within_nodes"] == pytest.approx(20 / 56, abs=0.03)


def test_ranks_that_take_turns_lose_by_serialisation_alone():
    values = factors(planted("sender").result)
    assert values["serialisation_efficiency"] == pytest.approx(0.5, abs=0.03)
    assert min(values["load_balance"], values["transfer_efficiency"]) > 0.95


def test_each_region_has_its_own_efficiencies_and_findings():
    result = planted("two_phases").result
    for region in "first", "second":
        assert factors(result, region)["load_balance"] == pytest.approx(1 / 3, abs=0.03)
    assert factors(result)["load_balance"] == pytest.approx(1 / 2, abs=0.03)
    assert [row["ranks"] for row in view(result, "findings", "--region", "second")] == [[1]]


def test_a_serial_section_lowers_the_thread_factors():
    serial = planted("serial_section")
    values = factors(serial.result)
    expected = 1 - serial.planted / 2 / serial.seconds
    assert values["serial_region_efficiency"] == pytest.approx(expected, abs=0.05)
    assert values["hybrid_efficiency"] == pytest.approx(expected, abs=0.1)
    assert "thread_efficiency" not in factors(planted("busy").result)
