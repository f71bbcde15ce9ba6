"""rankprof query reads any table, changes nothing, and prints what was selected."""
import io
import os
import sqlite3

import pytest

from rank_files import query, write_launch
from support import GENERATOR, SOURCE, rankprof, run


def test_long_csv_has_one_header_and_every_row():
    run(GENERATOR, "result", 1100, 40)
    output = rankprof("query", "result", "SELECT rank FROM calls_by_rank", "--format", "csv").stdout
    assert output.split() == ["rank"] + [str(rank) for rank in range(1100) for _ in range(40)]


@pytest.mark.parametrize("sql", [
    "DELETE FROM texts", "CREATE TABLE t(x)", "ATTACH 'new.db' AS new", "VACUUM INTO 'new.db'",
    "PRAGMA query_only = OFF", "SELECT 1; DELETE FROM texts", "SELECT load_extension('x')", "",
])
def test_a_query_can_only_read(sql):
    write_launch(1)
    assert rankprof("query", "result", sql, status=1).stderr.startswith("rankprof: ")
    assert os.listdir() == ["result"]
    assert query("result", "SELECT function FROM calls") == [("MPI_Send",)]


def test_a_query_prints_every_column_as_it_was_selected():
    write_launch(1)
    name = "a::b::" + "c" * 120
    sql = (f"SELECT 0 AS job, NULL AS label, '/src/a.c' AS file, 7 AS line, '{name}' AS function,"
           ' 1799077200558510301 AS started_at, 2 AS "(two)"')
    headings, row = (line.split() for line in rankprof("query", "result", sql).stdout.splitlines())
    assert headings == ["job", "label", "file", "line", "function", "started_at", "(two)"]
    assert row == ["0", "-", "/src/a.c", "7", name, "1799077200558510301", "2"]


def test_every_listed_table_can_be_queried_and_is_documented():
    write_launch(1)
    listing = rankprof("query", "result", "--format", "csv").stdout
    tables = [line.split(",")[0] for line in listing.splitlines()[1:]]
    assert {"calls", "calls_by_rank", "nodes", "processes"} <= set(tables)
    manual = (SOURCE / "docs" / "formats.md").read_text()
    assert [name for name in tables if f"`{name.replace('_by_rank', '')}`" not in manual] == []
    query("result", " UNION ".join(f"SELECT count(*) FROM {table}" for table in tables))


def test_pandas_loads_totals_and_values_per_rank():
    pandas = pytest.importorskip("pandas", reason="no pandas (Debian: python3-pandas)")
    write_launch(3, calls=4)
    output = rankprof("query", "result", "SELECT * FROM calls_by_rank", "--format", "csv").stdout
    assert list(pandas.read_csv(io.StringIO(output)).groupby("rank").calls.sum()) == [4, 4, 4]
    totals = pandas.read_sql("SELECT * FROM calls", sqlite3.connect("result/profile.db"))
    assert (totals.function[0], totals.caller[0], totals.calls[0]) == ("MPI_Send", "main", 12)
