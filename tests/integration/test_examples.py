"""The examples' problems, and an imbalance in LAMMPS, are found and are gone once mended."""
import re

import pytest

import urgent
from support import OPEN_MPI, SOURCE, build, line_of, require_lammps, rows_of, view

EXAMPLES = SOURCE / "examples"
pytestmark = pytest.mark.skipif(len(urgent.CORES) < 2, reason="two busy ranks need two cores")


def result_of(output):
    """What a program printed, without its time."""
    return re.sub(r",? in +[\d.]+ s", "", output)


@pytest.mark.parametrize("source, ranks, arguments, kind, function", [
    ("heat.c", 2, [300], "load_imbalance", "react"),
    ("particles.f90", 2, [], "small_messages", "pass_on"),
    pytest.param("controller.c", 1, [2], "rank_bottleneck", "analyse_orbit",
                 marks=pytest.mark.skipif(not OPEN_MPI, reason="this MPI may not spawn")),
])
def test_an_example_has_its_problem_until_mended(source, ranks, arguments, kind, function):
    program = build(EXAMPLES / source, "-lm")
    before, output = urgent.profile(ranks, program, *arguments)
    after, mended_output = urgent.profile(ranks, program, "--mend", *arguments)
    finding = view(before, "findings")[0]
    assert (finding["kind"], finding["function"].split("::")[-1]) == (kind, function)
    assert all(row["gain"] < finding["gain"] / 4
               for row in view(after, "findings") if row["kind"] == kind)
    assert result_of(output) == result_of(mended_output)


def test_no_gain_is_promised_that_the_cores_cannot_give():
    cores = ",".join(map(str, urgent.CORES[:2]))
    result, _ = urgent.profile(4, "taskset", "-c", cores, build(EXAMPLES / "heat.c", "-lm"), 200,
                               env={"OMPI_MCA_mpi_yield_when_idle": "1"})
    (gain,) = [row["gain"] for row in view(result, "findings") if row["kind"] == "load_imbalance"]
    work = sum(row["self_time"] for row in view(result, "hotspots", "--group", "user"))
    assert view(result, "summary")[0]["elapsed"] - gain >= 0.99 * work / 2


def test_the_matrix_product_spends_its_time_in_the_loop_along_rows():
    source = EXAMPLES / "matmul.f90"
    before, output = urgent.profile(2, build(source))
    mended_output = urgent.launch("-n", 2, build(source), "--mend")
    hottest = view(before, "hotspots")[0]
    assert "multiply_along_rows" in hottest["function"]
    assert hottest["line"] < line_of(source, "subroutine multiply_down_columns")
    assert result_of(output) == result_of(mended_output)


def lammps(balance):
    """Returns the result, and the mean over the maximum of LAMMPS's own Pair times."""
    result, output = urgent.profile(2, require_lammps(), "-log", "none", "-var", "balance",
                                    balance, "-in", SOURCE / "tests" / "data" / "in.half-filled")
    mean, maximum = re.search(r"^Pair +\|.*?\|(.*?)\|(.*?)\|", output, re.MULTILINE).groups()
    return result, float(mean) / float(maximum)


def elapsed(result):
    return view(result, "summary")[0]["elapsed"]


def first_gain(result):
    return view(result, "findings")[0]["gain"]


def saving(before, after):
    return -rows_of("diff", before, after, "--view=runs")[1]["change"]


def test_an_imbalance_in_lammps_is_traced_to_the_pair_forces():
    (before, pair_before), (after, pair_after) = lammps(0), lammps(1)
    (finding,) = view(before, "findings")
    assert (finding["kind"], finding["ranks"]) == ("load_imbalance", [0])
    assert "PairLJCut::compute" in finding["function"]
    assert view(before, "summary")[0]["load_balance"] == pytest.approx(pair_before, abs=0.03)
    assert view(after, "summary")[0]["load_balance"] == pytest.approx(pair_after, abs=0.03)
    assert all(row["gain"] < finding["gain"] / 4 for row in view(after, "findings"))
    # What a virtual machine's neighbours add, no run can see, so the fastest of a few are compared.
    for _ in range(3):
        if saving(before, after) == pytest.approx(first_gain(before), rel=0.25):
            break
        before = min(before, lammps(0)[0], key=elapsed)
        after = min(after, lammps(1)[0], key=elapsed)
    assert saving(before, after) == pytest.approx(first_gain(before), rel=0.25)
