"""--region narrows the views that describe a run's course and its processes."""
import pytest
from rank_files import SECOND, Rank
from support import MPIEXEC, PREFIX, RANKPROF, build, by, profile, rankprof, run, view


def program():
    return build("regions.c", f"-I{PREFIX / 'include'}", "-pthread")


@pytest.fixture(scope="module")
def result():
    """Lasts over 4 s, so that the timeline's stretches are doubled once."""
    return profile(2, program())


def total(rows, column):
    return sum(row[column] for row in rows)


@pytest.mark.parametrize("region, calls, sent, received", [
    ("step", 160, 40000, 40000), ("halo", 40, 0, 40000), ("output", 0, 0, 0)])
def test_a_timeline_holds_the_calls_and_bytes_of_its_region(result, region, calls, sent, received):
    rows = view(result, "timeline", "--region", region)
    rounding = len(rows) / 2
    assert total(rows, "calls") == pytest.approx(calls, abs=rounding)
    assert total(rows, "bytes_sent") == pytest.approx(sent, abs=rounding)
    assert total(rows, "bytes_received") == pytest.approx(received, abs=rounding)


def test_a_timeline_shows_when_and_how_long_its_region_was_open(result):
    regions = by("region", view(result, "regions"))
    halo = view(result, "timeline", "--region", "halo")
    assert total(halo, "duration") == pytest.approx(regions["halo"]["time"], rel=0.02)
    in_mpi = sum(row["duration"] * row["mpi_fraction"] for row in halo)
    assert in_mpi == pytest.approx(regions["halo"]["mpi_time"], rel=0.02)
    output = view(result, "timeline", "--region", "output")
    assert output[0]["start"] > 4 and {row["ranks"] for row in output} == {1}
    assert total(output, "duration") == pytest.approx(regions["output"]["time"], rel=0.02)


@pytest.mark.parametrize("shift", [-SECOND // 500, SECOND // 500])
def test_an_edge_that_is_a_little_off_carries_no_region_into_another_row(shift):
    rank, width = Rank(0, 1), SECOND // 4
    region = rank.add("regions", parent=0, name="brief")
    stretch = {"bin": 4, "began": SECOND + shift, "duration": width}
    rank.add("timeline", **stretch)
    rank.add("region_timeline", region=region, time=width // 5, mpi_time=0, calls=1000, **stretch)
    rank.write()
    (row,) = view("result", "timeline", "--region", "brief")
    assert (row["start"], row["duration"], row["calls"]) == (1, pytest.approx(0.05), 1000)


def test_a_timeline_has_the_counts_of_its_region(result):
    rows = view(result, "timeline", "--region", "output")
    counters = [row for row in view(result, "counters", "--region", "output") if row["total"]]
    assert counters
    for counter in counters:
        assert total(rows, counter["event"]) == pytest.approx(counter["total"], abs=len(rows))


def test_binding_and_metadata_describe_the_ranks_that_entered_the_region(result):
    for region, ranks in ("halo", [0]), ("output", [1]), ("step", [0, 1]):
        groups = view(result, "binding", "--region", region)
        assert [rank for group in groups for rank in group["ranks"]] == ranks
        facts = view(result, "metadata", "--region", region)
        assert [fact["ranks"] for fact in facts if fact["name"] == "program"] == [len(ranks)]
    assert view(result, "binding", "--region", "output")[0]["threads"] == 2
    assert view(result, "binding", "--region", "step", "--ranks", 1)[0]["threads"] == 1
    assert view(result, "binding", "--region", "output", "--ranks", 0) == []


def test_a_rank_that_never_entered_the_region_has_no_mean_of_busy_threads(result):
    options = "--view", "concurrency", "--ranks", 1, "--region"
    assert "on average" in rankprof("report", result, *options, "output").stdout
    assert "on average" not in rankprof("report", result, *options, "halo").stdout


def test_status_shows_the_ranks_that_were_in_the_region():
    run(MPIEXEC, "-n", 2, RANKPROF, "run", "-o", "result", program(), "killed", status=None)
    assert [row["rank_list"] for row in view("result", "status", "--region", "output")] == [[1]]
    text = rankprof("report", "result", "--view", "status", "--region", "step").stdout
    assert "No rank was in this region" in text


@pytest.fixture(scope="module")
def edges():
    return profile(2, build("region_edges.c", f"-I{PREFIX / 'include'}", "-pthread"))


def test_a_region_around_the_whole_program_has_the_times_of_the_run(edges):
    run, region = (view(edges, "ranks", *options) for options in ([], ["--region", "program"]))
    for column in "elapsed", "mpi_time":
        assert total(region, column) == pytest.approx(total(run, column), abs=0.02)
    whole_time = by("region_path", view(edges, "regions"))["program"]["time"]
    assert whole_time >= total(run, "elapsed") + 2 * 0.2
    assert total(view(edges, "ranks", "--region", "setup"), "elapsed") == 0


def test_pauses_outside_the_run_take_nothing_from_its_elapsed_time(edges):
    assert min(row["elapsed"] for row in view(edges, "ranks")) >= 0.2


def test_an_outermost_region_is_kept_apart_from_nested_ones_of_its_name():
    rank = Rank(0, 1, concurrent_calls=1)
    outer = rank.add("regions", parent=0, name="halo")
    solve = rank.add("regions", parent=0, name="solve")
    inner = rank.add("regions", parent=solve, name="halo")
    for region, seconds in (outer, 4), (solve, 3), (inner, 2):
        rank.add("region_times", thread=0, region=region, calls=1, time=seconds * SECOND)
    for region in outer, inner:
        rank.add("calls", thread=0, frame=0, function="MPI_Barrier", region=region, calls=1,
                 time=SECOND)
    rank.write()
    assert by("region_path", view("result", "regions"))["halo"]["mpi_time"] == 1
    assert {row["region"]: row["elapsed"] for row in view("result", "efficiency")} == {
        None: 10, "halo": 4, "solve": 3, "solve/halo": 2}
    for name, seconds in ("halo", 6), ("/halo", 4), ("solve/halo", 2), ("/solve/halo", 2):
        assert view("result", "ranks", "--region", name)[0]["elapsed"] == seconds


def test_a_stretch_holds_no_more_time_than_it_lasts_where_threads_share_a_name(edges):
    rows = view(edges, "timeline", "--region", "nap")
    assert len(rows) >= 3
    assert max(row["duration"] for row in rows) <= rows[1]["start"] - rows[0]["start"]


def test_a_profile_that_predates_open_regions_says_so():
    rank = Rank(0, 1)
    rank.add("region_times", thread=0, region=rank.add("regions", parent=0, name="solve"), time=5)
    rank.write()
    text = rankprof("report", "result", "--view", "status", "--region", "solve").stdout
    assert "did not record which regions are open" in text
    assert view("result", "timeline", "--region", "solve") == []
    assert view("result", "ranks", "--region", "solve")[0]["elapsed"] == 5e-9
    assert by("name", view("result", "metadata", "--region", "solve"))["program"]["ranks"] == 1
