"""rankprof diff says what changed between runs, and how a program scales."""
import functools

import pytest

import urgent
from rank_files import RUNNING, SECOND, Rank
from support import OPEN_MPI, SOURCE, build, by, rankprof, rows_of, view


def diff(name, *arguments):
    return rows_of("diff", "--view", name, *arguments)


@functools.lru_cache(maxsize=None)
def compared(ranks, divided, repeated, *messages, flags=(), **environment):
    """A busy machine wakes sleepers late, so a run that outlasts its sleeps is tried again."""
    asleep = (divided / ranks + repeated) / 1000
    for _ in range(5):
        result, _ = urgent.profile(ranks, build("compared.c", *flags), divided, repeated, *messages,
                                   options=["--collect", "locks"], env=environment)
        if not asleep or view(result, "summary")[0]["elapsed"] < asleep + 0.005:
            break
    return result


def written(directory, ranks=1, elapsed=10, startup=1, state=None, **calls):
    """A result with exact times. Each keyword is a caller, with its seconds in MPI_Send."""
    for number in range(ranks):
        end = int((startup + elapsed) * SECOND)
        rank = Rank(number, ranks, init_ended=startup * SECOND, finalize_began=end, saved=end,
                    finalize_ended=end, **({} if state is None else {"state": state}))
        for caller, seconds in calls.items():
            rank.call(path=("main", caller), calls=1, time=int(seconds * SECOND))
        rank.add("threads", thread=0, kind=0, mpi_time=int(sum(calls.values()) * SECOND))
        rank.write(directory)
    return directory


def test_functions_are_matched_across_a_rebuild_that_moves_and_inlines_them():
    before = compared(2, 200, 100, flags=("-O0",))
    after = compared(2, 200, 300, flags=("-DMOVED",))
    functions = diff("functions", before, after)
    assert functions[0]["function"] == "repeated_work"
    assert functions[0]["change"] == pytest.approx(0.2, abs=0.02)
    assert functions[0]["line"] > 1000
    named = by("function", functions)
    assert named["divided_work"]["time_before"] == pytest.approx(0.1, abs=0.02)
    assert named["divided_work"]["change"] == pytest.approx(0, abs=0.02)
    assert named["MPI_Init"]["calls_after"] == named["MPI_Finalize"]["calls_before"] == 2
    assert diff("paths", before, after)[0]["path"] == ["main", "repeated_work"]


def test_copies_that_the_compiler_makes_are_the_same_function():
    paths = diff("paths", written("a", solve=2, gone=1), written("b", **{"solve.constprop.0": 5}))
    assert [(row["path"][1], row["time_before"], row["time_after"])
            for row in paths if row["function"] == "MPI_Send"] == [("solve", 2, 5), ("gone", 1, 0)]


def test_a_change_within_the_uncertainty_of_the_samples_is_not_notable():
    for name, counts in ("a", (1000, 20, 20)), ("b", (1100, 26, 60)):
        rank = Rank(0, 1)
        rank.add("threads", thread=0, kind=0, mpi_time=0)
        for function, count in zip(("dominant", "steady", "tripled"), counts):
            rank.add("samples", thread=0, frame=rank.frame(("main", function)), activity=0,
                     samples=count, cpu_time=count * SECOND // 120)
        rank.write(name)
    notable = {row["function"]: row["notable"] for row in diff("functions", "a", "b")}
    assert (notable["dominant"], notable["steady"], notable["tripled"]) == (True, False, True)
    assert "steady" not in rankprof("diff", "a", "b").stdout


def test_what_differs_around_the_program_is_listed_and_nothing_else():
    before = compared(2, 0, 0, LOADEDMODULES="gcc/12:fftw/3.3", UCX_TLS="rc")
    after = compared(2, 0, 0, LOADEDMODULES="gcc/13:fftw/3.3", UCX_TLS="tcp",
                     LD_PRELOAD="libresolv.so.2")
    settings = by("name", diff("environment", before, after))
    assert (settings["modules"]["before"], settings["modules"]["after"]) == ("gcc/12", "gcc/13")
    assert (settings["UCX_TLS"]["before"], settings["UCX_TLS"]["after"]) == ("rc", "tcp")
    assert settings["libresolv"]["before"] is None
    assert set(settings) - {"LD_PRELOAD"} == {"modules", "UCX_TLS", "libresolv"}


def test_other_hosts_and_another_binding_are_noticed():
    Rank(0, 1, host="n1", cpus=None).write("a")
    Rank(0, 1, host="n2", cpus=None).write("b")
    (setting,) = diff("environment", "a", "b")
    assert (setting["name"], setting["before"], setting["after"]) == ("hosts", "n1", "n2")
    program = build("compared.c")
    bound = urgent.profile(1, "taskset", "-c", min(urgent.CORES), program, 0, 0)[0]
    if len(urgent.CORES) > 1:
        free = urgent.profile(1, program, 0, 0)[0]
        assert by("name", diff("environment", free, bound))["binding"]["after"] == str(
            min(urgent.CORES))


@pytest.mark.skipif(not OPEN_MPI, reason="the transport is chosen by an Open MPI variable")
def test_a_fall_back_to_tcp_shows_in_the_time_per_message():
    fast = compared(2, 0, 0, 2000)
    slow = compared(2, 0, 0, 2000, OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo")
    (message,) = diff("messages", fast, slow)
    assert (message["min_bytes"], message["calls_after"], message["notable"]) == (8, 4000, True)
    assert "slow transport" in rankprof("diff", fast, slow).stdout
    assert "slow transport" not in rankprof("diff", slow, fast).stdout


@pytest.mark.parametrize("later, percent, status", [
    ({"elapsed": 10.4}, "5", 0),
    ({"elapsed": 10.6}, "5", 1),
    ({"elapsed": 10.6}, "5%", 1),
    ({"elapsed": 5}, "0", 0),
    ({"startup": 4}, "5", 1),
    ({"elapsed": 5, "state": RUNNING}, "5", 1),
    ({}, "much", 2),
    ({}, "-1", 2),
])
def test_fail_above_gives_the_exit_status(later, percent, status):
    rankprof("diff", written("a"), written("b", **later), f"--fail-above={percent}", status=status)


def test_without_a_limit_a_slower_run_is_no_failure():
    output = rankprof("diff", written("a"), written("b", elapsed=15)).stdout
    assert output.startswith("b takes 5.00 s (50 %) more time than a.")


def test_a_missing_run_is_named():
    assert "nowhere" in rankprof("diff", written("a"), "nowhere", status=1).stderr
    rankprof("diff", "a", status=2)


def test_strong_scaling_follows_amdahls_law_and_names_the_repeated_work():
    runs = [compared(ranks, 400, 100) for ranks in (4, 1, 2)]
    rows = diff("runs", *runs)
    assert [row["ranks"] for row in rows] == [1, 2, 4]
    assert [row["speedup"] for row in rows] == pytest.approx([1, 5 / 3, 5 / 2], rel=0.05)
    assert rows[2]["scaling_efficiency"] == pytest.approx(5 / 8, rel=0.05)
    worst = diff("scaling-loss", *runs)[0]
    assert worst["path"] == ["main", "repeated_work"]
    assert worst["scaling_loss"] == pytest.approx(3 / 8, rel=0.05)


def test_weak_scaling_expects_the_same_time_and_its_losses_add_up():
    runs = "--weak", written("small", 2, 10, halo=1), written("large", 8, 12.5, halo=3.5)
    large = diff("runs", *runs)[1]
    assert (large["scaling_efficiency"], large["speedup"]) == pytest.approx((0.8, 3.2))
    losses = diff("scaling-loss", *runs)
    assert losses[0]["path"] == ["main", "halo", "MPI_Send"]
    assert [row["scaling_loss"] for row in losses] == pytest.approx([0.2, 0])


def test_every_column_is_explained():
    columns = set()
    runs = written("a"), written("b")
    for name in "runs", "functions", "paths", "scaling-loss", "environment", "messages":
        columns.update(rankprof("diff", *runs, "--view", name, "--format", "csv").stdout
                       .splitlines()[0].split(","))
    assert {"speedup", "scaling_loss", "slowdown", "before"} <= columns
    for column in columns:
        rankprof("explain", column)


def test_code_that_one_run_did_not_sample_is_compared_as_a_whole():
    heat = build(SOURCE / "examples" / "heat.c", "-lm")
    sampled, _ = urgent.profile(1, heat, 100)
    unsampled, _ = urgent.profile(1, heat, 100, options=["--sample-rate", 0])
    own_code = [row for row in diff("functions", sampled, unsampled)
                if not row["function"].startswith("MPI_")]
    assert [row["function"] for row in own_code] == ["(outside MPI)"]
    assert own_code[0]["time_after"] == pytest.approx(view(unsampled, "summary")[0]["elapsed"],
                                                      rel=0.1)


def test_two_launches_in_one_directory_can_be_compared():
    Rank(0, 1, launch="old").write()
    Rank(0, 1, launch="new", at=2000, finalize_began=6 * SECOND).write()
    runs = diff("runs", "--launch", "old", "result", "result")
    assert [row["elapsed"] for row in runs] == [10, 5]
    assert runs[0]["run"] != runs[1]["run"]


def test_a_launch_without_a_path_of_its_own_is_refused():
    refusal = rankprof("diff", "one", "two", *["--launch", "x"] * 3, status=2)
    assert "only 2 paths" in refusal.stderr
