"""rankprof report on a real run: its views, its formats, and what it says of bad requests."""
import csv
import io
import json
import os
import pty
import re
import shutil
import subprocess

import pytest
from pytest import approx

from support import (PREFIX, RANKPROF, build, by, line_of, profile, rankprof, rows_of, view,
                     view_names)

NAME = '=1+1, "é" <b>\x1b[31m\nx'


@pytest.fixture(scope="module")
def result():
    program = build("reported.c", f"-I{PREFIX}/include")
    return profile(3, program, NAME, options=["--label", NAME])


def text(path, *options, **run_options):
    return rankprof("report", path, *options, **run_options).stdout


def test_sizes_are_binned_by_powers_of_two(result):
    rows = view(result, "sizes", "--function", "MPI_Send")
    assert [(row["min_bytes"], row["max_bytes"], row["calls"]) for row in rows] == [
        (8, 15, 20), (16, 31, 10), (2048, 4095, 2), (4096, 8191, 1)]


def test_the_matrix_is_narrowed_by_rank_and_region_and_its_top_is_the_heaviest(result):
    def pairs(*options):
        return [(row["source"], row["destination"], row["messages"], row["bytes"])
                for row in view(result, "matrix", *options)]

    assert pairs() == [(0, 1, 11, 4256), (1, 2, 11, 2128), (2, 0, 11, 2128)]
    assert pairs("--region", NAME, "--ranks", "2") == [(2, 0, 10, 80)]
    assert pairs("--top", "1") == pairs()[:1]


def test_a_region_narrows_ranks_and_the_summary(result):
    (region,) = view(result, "regions")
    ranks = view(result, "ranks", "--region", NAME)
    assert sum(row["elapsed"] for row in ranks) == approx(region["time"])
    assert sum(row["mpi_time"] for row in ranks) == approx(region["mpi_time"])
    assert [row["bytes_sent"] for row in ranks] == [160, 80, 80]
    assert view(result, "summary", "--region", NAME)[0]["elapsed"] == approx(region["max"])
    threads = view(result, "threads", "--region", NAME)
    assert sum(row["mpi_time"] for row in threads) == approx(region["mpi_time"])
    clusters = view(result, "clusters", "--region", NAME)
    assert sum(row["ranks"] * row["elapsed"] for row in clusters) == approx(region["time"])


def test_init_and_finalize_stand_apart_from_mpi_time(result):
    rows = view(result, "mpi")
    assert {row["function"] for row in rows[-2:]} == {"MPI_Init", "MPI_Finalize"}
    assert [row["share"] for row in rows[-2:]] == [None, None]
    mpi_time = sum(row["mpi_time"] for row in view(result, "ranks"))
    assert sum(row["time"] for row in rows[:-2]) == approx(mpi_time, rel=1e-3)


def test_a_communicator_shows_where_it_was_made(result):
    ring = by("name", view(result, "communicators"))[NAME]
    assert ring["created_at"] == f"reported.c:{line_of('reported.c', 'the ring is made')}"
    assert (ring["size"], ring["bytes_sent"]) == (3, 4256 + 2 * 2128)


def test_the_source_shows_the_hot_line_and_hotspots_their_uncertainty(result):
    hot_line = line_of("reported.c", "the hot line")
    rows = by("line", view(result, "source", "--function", "compute"))
    assert "the hot line" in rows[hot_line]["text"]
    assert rows[hot_line]["share"] + (rows[hot_line - 1]["share"] or 0) > 0.9
    assert re.search(rf"%.* {hot_line} +sink = ", text(result, "--view", "source"))
    (compute,) = view(result, "hotspots", "--function", "compute")
    assert compute["self_time"] == approx(0.75, rel=0.2)
    assert compute["uncertainty"] == approx(1.96 / compute["samples"] ** 0.5)


def test_every_view_has_the_same_rows_as_json_and_csv_and_explains_its_columns(result):
    terms = {row["term"] for row in rows_of("explain")}
    events = {row["event"] for row in view(result, "counters")}
    terms |= events | {f"total_{event}" for event in events}
    for name in view_names():
        rows = view(result, name)
        lines = list(csv.DictReader(io.StringIO(text(result, "-v", name, "--format", "csv"))))
        assert [list(line) for line in lines] == [list(row) for row in rows], name
        assert {column for row in rows for column in row} <= terms, name
        assert "\x1b" not in text(result, "--view", name), name


def test_names_stay_text(result):
    assert view(result, "summary")[0]["label"] == NAME
    assert '=1+1, "é" <b>\\x1b[31m\\nx' in text(result, "--view", "regions")
    (row,) = csv.DictReader(io.StringIO(text(result, "--view", "regions", "--format", "csv")))
    assert row["region"] == "'" + NAME.replace("\x1b", "\\x1b")


@pytest.mark.parametrize("columns", [80, 100])
def test_the_summary_fits_one_screen(result, columns):
    lines = text(result, env={"COLUMNS": str(columns)}).splitlines()
    assert max(map(len, lines[1:])) <= columns and len(lines) <= 40
    assert "3 ranks on 1 node" in lines[0]
    assert any(re.match(r"compute .* reported\.c:\d+$", line) for line in lines)


@pytest.mark.parametrize("setting, coloured", [({}, True), ({"NO_COLOR": "1"}, False),
                                               ({"NO_COLOR": ""}, True), ({"TERM": "dumb"}, False)])
def test_a_terminal_gets_colour_unless_told_otherwise(result, setting, coloured):
    reader, terminal = pty.openpty()
    subprocess.run([RANKPROF, "report", result, "--view", "jobs"], stdout=terminal, check=True,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **setting})
    assert (b"\x1b[1m" in os.read(reader, 4096)) == coloured
    os.close(terminal)
    os.close(reader)


def test_a_missing_rank_is_named_and_has_no_figures(result, tmp_path):
    shutil.copytree(result, "partial", ignore=shutil.ignore_patterns("rank-1.*", "*.db"))
    (summary,) = view("partial", "summary")
    assert (summary["ranks"], summary["ranks_missing"], summary["complete"]) == (3, 1, False)
    assert "INCOMPLETE: Rank 1 is missing" in text("partial")
    assert "lacks 1 of 3 ranks" in text("partial", "--view", "mpi")
    missing = view("partial", "ranks")[1]
    assert (missing["state"], missing["elapsed"], missing["calls"]) == ("missing", None, None)


def test_processes_without_mpi_have_no_efficiency():
    result = profile(2, "sleep", "0.2")
    (summary,) = view(result, "summary")
    assert (summary["ranks"], summary["load_balance"], summary["verdict"]) == (2, None, None)
    assert re.search(r"^\(not (on a CPU|sampled)\) +(9\d|100) %", text(result), re.MULTILINE)


def test_a_column_that_was_asked_for_is_shown_even_without_values(result):
    lines = text(result, "--view", "jobs", "--metric", "nothing = elapsed / 0").splitlines()
    assert [line.split()[-1] for line in lines] == ["nothing", "-"]


def test_what_was_not_sampled_is_absent_with_the_reason():
    unsampled = profile(1, build("reported.c", f"-I{PREFIX}/include"), "ring",
                        options=["--sample-rate", "0"])
    answer = json.loads(text(unsampled, "--view", "hotspots", "--format", "json"))
    assert answer["rows"] == [] and "--sample-rate" in answer["absent"]
    assert view(unsampled, "tree")[0]["self_time"] is None


def test_options_are_read_as_people_type_them(result):
    plain = text(result, "--view", "thread-values", "--format", "csv", "--sort", "self_time")
    typed = text(result, "--VIEW=Thread_Values", "--format", "CSV\r", "--sort", " Self Time")
    assert typed == plain
    assert text(result, "-v", "mpi", "--columns", "calls, function", "--function", " mpi_send\r",
                "--format", "csv") == "calls,function\n33,MPI_Send\n"


@pytest.mark.parametrize("options, message", [
    (["--view", "hotspot"], "did you mean hotspots"),
    (["--veiw", "mpi"], "did you mean --view"),
    (["--format", "xml"], "text|json|csv"),
    (["--top", "-1"], "whole number"),
    (["--ranks", "3-1"], "such as 0-7"),
    (["--ranks", "7"], "7"),
    (["--job", "1"], "job"),
    (["--region", "nowhere"], "no region 'nowhere'"),
    (["--view", "source", "--function", "compote"], "did you mean compute"),
    (["--view", "mpi", "--group", "nothing"], "neither a library"),
    (["--view", "mpi", "--sort", "colour"], "no column 'colour'"),
    (["--view", "mpi", "--metric", "x = time / cals"], "no column 'cals'"),
    (["--view", "mpi", "--metric", 'x = "cals"'], "no column 'cals'"),
    (["--view", "mpi", "--metric", "x = time /"], "cannot compute the metric 'x'"),
    (["--view", "mpi", "--metric", "x = 1); SELECT (2"], "cannot compute the metric 'x'"),
    (["--view", "mpi", "--metric", "x = time / sum(time)"], "cannot use an aggregate"),
    (["--view", "mpi", "--metric", "time = 1"], "needs another name"),
    (["--view", "mpi", "--cache-size", "1M"], "does not apply to the mpi view"),
    (["--view", "mpi", "--function", ""], "--function is empty"),
    (["--view"], "needs a value"),
    (["another"], "unexpected argument"),
])
def test_a_wrong_request_is_refused_with_its_cause(result, options, message):
    refusal = rankprof("report", result, *options, status=2)
    assert refusal.stdout == ""
    assert refusal.stderr.startswith("rankprof: ") and message in refusal.stderr


def test_output_that_cannot_be_written_is_a_failure(result):
    with open("/dev/full", "w") as full:
        ended = subprocess.run([RANKPROF, "report", result], stdout=full, stderr=subprocess.PIPE)
    assert ended.returncode == 1 and b"No space left" in ended.stderr
