"""The views of code and ranks give exact values on a profile whose every time is chosen here."""
import random
import statistics
from collections import Counter

import pytest
from pytest import approx

from other_tools import Timer, write_tau
from rank_files import INTERRUPTED, SECOND, Rank, write_launch
from support import by, rankprof, scratch_directory, view

RANKS = range(4)
LINES = {"main": 10, "solve": 20, "kernel": 30, "output": 40, "walk": 50}


def own_seconds(rank):
    """Each rank runs for 20 s. Only rank 3 calls output, and walk calls itself."""
    return {
        ("main",): 1,
        ("main", "kernel"): 1,
        ("main", "solve"): 1,
        ("main", "solve", "kernel"): 2 + 2 * rank,
        ("main", "solve", "MPI_Allreduce"): 11 - 2 * rank - (4 if rank == 3 else 0),
        ("main", "walk"): 1,
        ("main", "walk", "walk"): 2,
        ("main", "MPI_Send"): 1,
        **({("main", "output"): 4} if rank == 3 else {}),
    }


def timer_name(function):
    if function.startswith("MPI_"):
        return f"{function}()"
    return f"{function} [{{app.c}} {{{LINES[function]},0}}]"


def timers(own, scale=lambda path: 1e6):
    values = {path: seconds * scale(path) for path, seconds in own.items()}
    flat = Counter()
    for path, value in values.items():
        flat[path[-1]] += value
        if len(path) > 1:
            total = sum(other for below, other in values.items() if below[:len(path)] == path)
            yield Timer(" => ".join(map(timer_name, path)), 5, value, total, "TAU_CALLPATH")
    for function, value in flat.items():
        total = sum(other for path, other in values.items() if function in path)
        calls = 5 * sum(path[-1] == function for path in values)
        yield Timer(timer_name(function), calls, value, total,
                    "MPI" if function.startswith("MPI_") else "TAU_DEFAULT")


@pytest.fixture(scope="module")
def known():
    """kernel completes 2 instructions a cycle, and all else a half."""
    scales = {
        "TIME": lambda path: 1e6,
        "PAPI_TOT_CYC": lambda path: 1000,
        "PAPI_TOT_INS": lambda path: 2000 if path[-1] == "kernel" else 500,
    }
    directory = scratch_directory()
    for metric, scale in scales.items():
        place = directory / "tau" / f"MULTI__{metric}"
        for rank in RANKS:
            write_tau(place, rank, list(timers(own_seconds(rank), scale)), metric=metric)
    rankprof("import", directory / "tau", "-o", directory / "known.db")
    return directory / "known.db"


def spread(row):
    return tuple(row[name] for name in ("min", "min_rank", "mean", "max", "max_rank"))


def test_the_efficiencies_follow_from_the_times_outside_mpi(known):
    (summary,) = view(known, "summary")
    useful = [8, 10, 12, 18]
    assert [row["compute_time"] for row in view(known, "ranks")] == approx(useful)
    assert (summary["ranks"], summary["complete"], summary["elapsed"]) == (4, True, approx(20))
    assert summary["mpi_fraction"] == approx(1 - 12 / 20)
    assert summary["load_balance"] == approx(12 / 18)
    assert summary["communication_efficiency"] == approx(18 / 20)
    assert summary["parallel_efficiency"] == approx(12 / 20)
    assert (summary["verdict"], summary["main_loss"]) == ("poor", "load_balance")
    assert view(known, "summary", "--ranks", "0,1")[0]["load_balance"] == approx(9 / 10)


def test_hotspots_unite_paths_and_count_recursion_once(known):
    rows = view(known, "hotspots")
    assert [row["function"] for row in rows[:2]] == ["MPI_Allreduce", "kernel"]
    times = {row["function"]: (row["self_time"], row["total_time"]) for row in rows}
    assert times == {"main": (4, 80), "solve": (4, 52), "kernel": (24, 24), "walk": (12, 12),
                     "output": (4, 4), "MPI_Allreduce": (28, 28), "MPI_Send": (4, 4)}
    kernel = rows[1]
    assert (kernel["file"], kernel["line"], kernel["share"]) == ("app.c", 30, approx(0.3))
    assert spread(kernel) == (3, 0, 6, 9, 3)
    assert kernel["deviation"] == approx(statistics.pstdev([3, 5, 7, 9]))


def test_a_rank_that_never_ran_the_code_counts_with_zero(known):
    assert spread(by("function", view(known, "hotspots"))["output"]) == (0, 0, 1, 4, 3)


def test_the_spread_of_an_inclusive_time_adds_samples_and_calls_on_each_rank(known):
    (solve,) = view(known, "hotspots", "--function", "solve", "--of", "total_time")
    assert (solve["min"], solve["min_rank"], solve["mean"], solve["max"]) == (10, 3, 13, 14)


def test_the_tree_is_depth_first_and_its_top_is_a_tree(known):
    def outline(*options):
        return [(row["depth"], row["function"], row["total_time"])
                for row in view(known, "tree", *options)]

    assert outline()[:6] == [(0, "main", 80), (1, "solve", 52), (2, "MPI_Allreduce", 28),
                             (2, "kernel", 20), (1, "walk", 12), (2, "walk", 8)]
    assert outline("--top", "3") == outline()[:3]
    assert outline("--function", "walk") == [(0, "main", 12), (1, "walk", 12), (2, "walk", 8)]


@pytest.mark.parametrize("name", ["tree", "bottom-up"])
def test_the_top_of_a_random_tree_is_its_heaviest_rows_unchanged(tmp_path, name):
    chance = random.Random(7)
    paths = [("main",)]
    for _ in range(200):
        paths.append(chance.choice(paths) + (chance.choice(list(LINES)),))
    write_tau(tmp_path / "tau", 0, list(timers({path: chance.random() for path in paths})))
    rankprof("import", "tau", "-o", "random.db")
    whole = view("random.db", name)
    for top in 1, 2, 10, 50:
        rows = view("random.db", name, "--top", top)
        assert [row for row in whole if row in rows] == rows
        assert sorted(row["total_time"] for row in rows) == sorted(
            row["total_time"] for row in whole)[-top:]


def test_callers_and_the_bottom_up_tree_split_a_function_by_who_calls_it(known):
    callers = view(known, "callers", "--function", "kernel")
    assert [(row["caller"], row["self_time"]) for row in callers] == [("solve", 20), ("main", 4)]
    upwards = {tuple(row["path"]): row["total_time"] for row in view(known, "bottom-up")}
    assert upwards[("kernel",)] == 24
    assert (upwards[("kernel", "solve", "main")], upwards[("kernel", "main")]) == (20, 4)


def test_filters_by_rank_name_and_group(known):
    def times(*options):
        return {row["function"]: row["time"] for row in view(known, "mpi", *options)}

    assert times("--ranks", "1-3:2") == {"MPI_Allreduce": 10, "MPI_Send": 2}
    assert times("--group", "Point to point") == times("--function", "mpi_s*") == {"MPI_Send": 4}
    assert times("--function", "solve") == {"MPI_Allreduce": 28}
    user = [row for row in view(known, "hotspots", "--group", "user")]
    assert sum(row["self_time"] for row in user) == 48


def test_values_per_rank_are_inclusive_and_exclusive(known):
    rows = view(known, "values", "--function", "solve")
    assert [(row["self_time"], row["total_time"], row["mpi_time"]) for row in rows] == [
        (1, 14, 11), (1, 14, 9), (1, 14, 7), (1, 10, 1)]
    assert [(row["PAPI_TOT_CYC"], row["total_PAPI_TOT_CYC"]) for row in rows[2:]] == [
        (1000, 14000), (1000, 10000)]


def test_a_call_path_has_values_and_a_histogram_of_its_own(known):
    def totals(path):
        return [row["total_time"] for row in view(known, "values", "--function", path)]

    assert totals("kernel") == [3, 5, 7, 9]
    assert totals("main => kernel") == [1, 1, 1, 1]
    assert totals("solve => kernel") == totals("main => * => kernel") == [2, 4, 6, 8]
    assert totals("main => solve => MPI_*") == [11, 9, 7, 1]
    assert totals("walk => walk") == [2, 2, 2, 2]
    bins = view(known, "histogram", "--function", "solve => kernel")
    assert (bins[0]["low"], bins[-1]["high"]) == (2, 8)
    for path in "main => MPI_Allreduce", "* => main":
        assert "no call path" in rankprof("report", known, "--view", "values", "--function", path,
                                          status=2).stderr


def test_calls_that_other_callers_share_are_not_given_to_one(known):
    assert view(known, "values", "--function", "kernel")[0]["calls"] == 10
    assert view(known, "values", "--function", "solve => kernel")[0]["calls"] is None
    refusal = rankprof("report", known, "--view", "hotspots", "--function", "solve => kernel",
                       status=2)
    assert "call path does not apply" in refusal.stderr


def test_values_per_thread(tmp_path):
    write_tau(tmp_path / "tau", 0, list(timers({("main",): 1, ("main", "kernel"): 2})))
    write_tau(tmp_path / "tau", 0, list(timers({("walk",): 1, ("walk", "kernel"): 5})), thread=1)
    write_tau(tmp_path / "tau", 1, list(timers({("main",): 1, ("main", "kernel"): 3})))
    rankprof("import", "tau", "-o", "threads.db")
    rows = view("threads.db", "thread-values", "--function", "kernel")
    assert [(row["rank"], row["thread"], row["self_time"]) for row in rows] == [
        (0, 0, 2), (0, 1, 5), (1, 0, 3)]


def test_a_histogram_puts_each_rank_into_its_bin(known):
    def filled(*options):
        return [(row["low"], row["high"], row["rank_list"])
                for row in view(known, "histogram", *options) if row["ranks"]]

    assert filled() == [(8, 9, [0]), (10, 11, [1]), (12, 13, [2]), (17, 18, [3])]
    assert filled("--function", "output") == [(0, approx(0.4), [0, 1, 2]), (approx(3.6), 4, [3])]
    assert filled("--function", "kernel", "--metric", "PAPI_TOT_INS / PAPI_TOT_CYC") == [
        (2, 2, [0, 1, 2, 3])]


def test_a_derived_metric_works_in_any_view_and_sorts(known):
    metric = "--metric", "speed = papi_tot_ins / PAPI_TOT_CYC"
    rows = view(known, "hotspots", *metric, "--sort", "speed", "--top", "2")
    assert [(rows[0]["function"], rows[0]["speed"]), rows[1]["speed"]] == [("kernel", 2), 0.5]
    assert [row["speed"] for row in view(known, "mpi", *metric)] == [0.5, 0.5]
    assert view(known, "ranks", *metric)[0]["speed"] == approx((3 * 2 + 17 * 0.5) / 20)
    assert view(known, "ranks", *metric, "--sort", "speed:asc")[0]["rank"] == 0


def test_a_metric_divides_whole_numbers_exactly_and_may_use_the_spread_or_another_metric(known):
    row = by("function", view(known, "mpi", "--metric", "half=1/2*calls", "--metric",
                              "lost = max - mean", "--metric", "both = half + lost", "--metric",
                              "none = time / 0"))["MPI_Allreduce"]
    assert (row["half"], row["lost"], row["both"], row["none"]) == (10, 4, 14, None)
    line = rankprof("report", known, "--view", "mpi", "--metric", "each = time / calls", "--metric",
                    "odd = time * time", "--columns", "each,odd").stdout.splitlines()[1]
    assert line.split() == ["1.40", "s", "784"]


def test_many_ranks_fold_into_groups(tmp_path):
    for rank in range(200):
        wait = 1 if 40 <= rank < 48 else 8
        own = {("main",): 10 - wait, ("main", "MPI_Barrier"): wait}
        write_tau(tmp_path / "tau", rank, list(timers(own)))
    rankprof("import", "tau", "-o", "many.db")
    lines = rankprof("report", "many.db", "--view", "ranks").stdout.splitlines()
    assert [line.split()[:2] for line in lines[1:3]] == [["0-39,48-199", "192"], ["40-47", "8"]]
    assert len(lines) < 45 and "168 more" in lines[-1]
    assert len(view("many.db", "ranks")) == 200


def test_the_summary_tells_a_crash_before_the_ranks_that_it_took_along():
    for number, ending in enumerate(["SIGTERM", "SIGTERM", "SIGSEGV"]):
        rank = Rank(number, 5, state=INTERRUPTED, ending=ending,
                    ending_frame=2 if ending == "SIGSEGV" else 0)
        rank.call(path=("main", "solve"), calls=1, time=SECOND)
        rank.write()
    write_launch(5, ranks=[3])
    (summary,) = view("result", "summary")
    assert (summary["complete"], summary["state"]) == (False, "interrupted")
    assert summary["warnings"] == [
        "Rank 2 was killed by SIGSEGV in solve.",
        "Ranks 0-1 were interrupted by SIGTERM.",
        "Rank 4 is missing: not profiled, or no file was written. The figures cover 4 of 5 ranks."]
    assert "Nothing worth changing" not in rankprof("report", "result").stdout


def test_a_rank_that_exits_is_told_before_those_that_the_launcher_then_ends():
    for rank, ending in enumerate(["SIGTERM", "exit(3)"]):
        write_launch(2, ranks=[rank], state=INTERRUPTED, ending=ending)
    assert view("result", "summary")[0]["warnings"] == [
        "Rank 1 was ended by exit(3).", "Rank 0 was interrupted by SIGTERM."]


def test_the_summary_leads_with_the_spawned_workers_and_lists_the_controller():
    write_launch(1, program="controller")
    write_launch(3, world=77, at=1002, program="worker")
    assert [(row["job"], row["program"], row["ranks"]) for row in view("result", "jobs")] == [
        (0, "controller", 1), (1, "worker", 3)]
    (summary,) = view("result", "summary")
    assert (summary["job"], summary["ranks"], summary["load_balance"]) == (1, 3, approx(8 / 9))
    assert view("result", "summary", "--job", "0")[0]["program"] == "controller"
    assert "controller" in rankprof("report", "result").stdout


@pytest.mark.parametrize("concurrent, mpi_time", [(0, 9), (1, 6)])
def test_threads_add_their_mpi_time_unless_their_calls_overlap(concurrent, mpi_time):
    rank = Rank(0, 1, concurrent_calls=concurrent)
    rank.add("threads", thread=0, kind=0, mpi_time=3 * SECOND)
    rank.add("threads", thread=1, kind=1, mpi_time=6 * SECOND)
    rank.call(calls=2, time=19 * SECOND if concurrent else 9 * SECOND)
    rank.write()
    assert view("result", "ranks")[0]["mpi_time"] == mpi_time
    assert view("result", "mpi")[0]["share"] <= 1
