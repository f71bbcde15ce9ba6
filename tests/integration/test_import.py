"""rankprof import reads TAU's and mpiP's profiles, and shows what they lack as absent."""
import pytest
from pytest import approx

from other_tools import (EVENTS, MAIN, MPIP_REPORT, SOLVE, Timer, call_path_timers, ppk, tau_text,
                         unpacked_ppk, write_tau)
from rank_files import query
from support import by, has_part, rankprof, view


def imported(path):
    output = path.with_name(path.name + ".db")
    rankprof("import", path, "-o", output)
    return output


def refusal(path):
    output = path.with_name(path.name + ".db")
    errors = rankprof("import", path, "-o", output, status=1).stderr
    assert not output.exists()
    return errors


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def figures(profile, *names):
    return [view(profile, name) for name in names or ("mpi", "sites", "hotspots", "matrix")]


@pytest.fixture
def tau(tmp_path):
    directory = tmp_path / "tau"
    write_tau(directory, 0, call_path_timers(wait=1), events=EVENTS,
              metadata={"Hostname": "node0", "Executable": "/bin/a&b", "CPU Type": "Zen"})
    write_tau(directory, 1, call_path_timers(wait=5), metadata={"Hostname": "node1"})
    return directory


def test_flat_and_path_rows_count_once(tau):
    profile = imported(tau)
    mpi = by("function", view(profile, "mpi"))
    assert (mpi["MPI_Allreduce"]["calls"], mpi["MPI_Allreduce"]["time"]) == (40, approx(6))
    assert mpi["MPI_Send"]["bytes_sent"] is None
    site = by("function", view(profile, "sites"))["MPI_Send"]
    assert (site["path"], site["file"], site["line"]) == (["main", "solve"], "heat.c", 50)
    solve = by("function", view(profile, "hotspots"))["solve"]
    assert (solve["self_time"], solve["total_time"]) == approx((11, 19))


def test_efficiencies_leave_out_init_finalize_and_the_calls_within_them(tau):
    profile = imported(tau)
    assert [(row["host"], row["elapsed"], row["mpi_time"]) for row in view(profile, "ranks")] == [
        ("node0", approx(10), approx(2)), ("node1", approx(10), approx(6))]
    (summary,) = view(profile, "summary")
    assert (summary["load_balance"], summary["communication_efficiency"]) == approx((0.75, 0.8))
    assert "MPI_File_open" not in by("function", view(profile, "mpi"))
    assert by("function", view(profile, "timers"))["MPI_File_open"]["self_time"] == approx(6)


def test_a_flat_profile_keeps_inclusive_times_and_names_no_callers(tmp_path):
    write_tau(tmp_path / "flat", 0, [t for t in call_path_timers(wait=1) if "=>" not in t.name])
    profile = imported(tmp_path / "flat")
    assert view(profile, "ranks")[0]["mpi_time"] == approx(2)
    assert by("function", view(profile, "sites"))["MPI_Send"]["caller"] is None
    for name in "timers", "hotspots":
        solve = by("function", view(profile, name))["solve"]
        assert (solve["self_time"], solve["total_time"]) == approx((7.5, 9.5))


def test_paths_cut_to_two_elements_are_marked_as_cut(tmp_path):
    timers = [t._replace(name=" => ".join(t.name.split(" => ")[-2:])) for t in call_path_timers(1)]
    write_tau(tmp_path / "cut", 0, timers)
    profile = imported(tmp_path / "cut")
    site = by("function", view(profile, "sites"))["MPI_Send"]
    assert (site["calls"], site["time"], site["path"][1:]) == (40, approx(1), ["solve"])
    assert "cut" in site["path"][0]
    assert by("function", view(profile, "hotspots"))["main"]["total_time"] >= 10


def test_user_events_and_the_matrix(tau):
    profile = imported(tau)
    assert [(row["source"], row["destination"], row["messages"], row["bytes"])
            for row in view(profile, "matrix")] == [(0, 1, 40, 640)]
    assert view(profile, "events") == [
        {"name": "Residual", "occurrences": 4, "total": -1, "min": -2.5, "mean": -0.25, "max": 1.5}]


def test_samples_divide_their_timer_and_do_not_add_to_it(tmp_path):
    context = f"{MAIN} => [CONTEXT] {MAIN}"
    caller = "[UNWIND] heat.c.61 [@] solve [{heat.c} {55}]"
    sample = "[SAMPLE] relax [{heat.c} {61}]"
    write_tau(tmp_path / "sampled", 0, [
        Timer(MAIN, 1, 5e6, 5e6),
        Timer(f"[CONTEXT] {MAIN}", 400, 0, 4e6, "TAU_SAMPLE_CONTEXT"),
        Timer(context, 400, 0, 4e6, "TAU_SAMPLE_CONTEXT|TAU_CALLPATH"),
        Timer(f"{context} => {caller}", 400, 0, 4e6, "TAU_UNWIND|TAU_SAMPLE|TAU_CALLPATH"),
        Timer(sample, 400, 4e6, 4e6, "TAU_SAMPLE"),
        Timer(f"{context} => {caller} => {sample}", 400, 4e6, 4e6, "TAU_SAMPLE|TAU_CALLPATH"),
        Timer(f"{MAIN} [ <size> = <8> ]", 1, 5e6, 5e6, "TAU_DEFAULT | TAU_PARAM"),
    ])
    profile = imported(tmp_path / "sampled")
    hotspots = by("function", view(profile, "hotspots"))
    assert {name: (row["self_time"] or 0, row["total_time"]) for name, row in hotspots.items()} == {
        "main": approx((1, 5)), "solve": approx((0, 4)), "relax": approx((4, 4))}
    assert view(profile, "lines")[0]["line"] == 61


def test_threads_and_metrics(tmp_path):
    for metric, factor in ("PAPI_TOT_INS", 3), ("TIME", 1):
        for thread in 0, 1:
            value = (thread + 1) * 1e6 * factor
            write_tau(tmp_path / "run" / f"MULTI__{metric}", 0,
                      [Timer(SOLVE, 1, value, value), Timer("MPI_Send()", 5, factor, factor)],
                      thread=thread, metric=metric)
    profile = imported(tmp_path / "run")
    assert by("function", view(profile, "mpi"))["MPI_Send"]["calls"] == 10
    assert by("event", view(profile, "counters"))["PAPI_TOT_INS"]["total"] == 9_000_006
    solve = by("function", view(profile, "hotspots"))["solve"]
    assert (solve["self_time"], solve["PAPI_TOT_INS"]) == (approx(3), 9_000_000)
    assert len(view(profile, "threads")) == 2

    (tmp_path / "run" / "MULTI__TIME" / "profile.0.0.1").unlink()
    profile.unlink()
    assert "MULTI__TIME/profile.0.0.1" in refusal(tmp_path / "run")


@pytest.mark.parametrize("version", [1, 2])
def test_a_packed_profile_equals_its_text(tau, version):
    threads = {(1, 0): (call_path_timers(wait=5), []), (0, 0): (call_path_timers(wait=1), EVENTS)}
    packed = imported(saved(tau.with_name("run.ppk"), ppk(threads, version=version)))
    names = "mpi", "sites", "hotspots", "matrix", "timers", "events"
    assert figures(packed, *names) == figures(imported(tau), *names)
    assert view(packed, "ranks")[1]["host"] == ("node1" if version == 2 else None)


def test_without_a_time_metric_times_are_absent(tmp_path):
    threads = {(0, 0): (call_path_timers(wait=1), [])}
    content = ppk(threads, metrics={"PAPI_TOT_CYC": 2, "(A / B)": 1})
    profile = imported(saved(tmp_path / "counters.ppk", content))
    send = by("function", view(profile, "mpi"))["MPI_Send"]
    assert (send["calls"], send["time"]) == (40, None)
    (summary,) = view(profile, "summary")
    assert (summary["elapsed"], summary["parallel_efficiency"]) == (None, None)
    assert [row["total"] for row in view(profile, "counters")] == [32_000_000]


def test_names_stay_text(tmp_path):
    names = ['operator<=>(a, "b")', "größe 😀 <b>&", 'x" 1 2 3 4 0 GROUP="y']
    timers = [Timer(name, 1, 1e6, 1e6) for name in names]
    write_tau(tmp_path / "names", 0, timers)
    for path in tmp_path / "names", saved(tmp_path / "names.ppk", ppk({(0, 0): (timers, [])})):
        assert sorted(row["function"] for row in view(imported(path), "timers")) == sorted(names)


def test_an_mpip_report(tmp_path):
    profile = imported(saved(tmp_path / "heat.mpiP", MPIP_REPORT))
    mpi = by("function", view(profile, "mpi"))
    assert (mpi["MPI_Allreduce"]["calls"], mpi["MPI_Allreduce"]["time"]) == (21, approx(5))
    assert (mpi["MPI_Send"]["bytes_sent"], mpi["MPI_Send"]["bytes_received"]) == (2_048_000, None)
    sites = by("file", view(profile, "sites"))
    assert set(sites) == {"my halo.c", "0x4011a0", "0x4011f8"}
    assert sites["my halo.c"]["path"] == ["main", "exchange(int, double*)"]
    assert sites["my halo.c"]["line"] == 40
    assert [(row["host"], row["mpi_time"]) for row in view(profile, "ranks")] == [
        ("alpha", 1), ("beta", 4.5)]


def test_mpip_sites_that_differ_only_in_unprinted_callers_stay_apart(tmp_path):
    profile = imported(saved(tmp_path / "heat.mpiP", MPIP_REPORT.replace("0x4011f8", "0x4011a0")))
    assert [(row["path"], row["calls"]) for row in view(profile, "sites")][:2] == [
        (["(mpiP site 2)", "solve"], 20), (["(mpiP site 3)", "solve"], 1)]


def test_mpip_sites_that_address_randomisation_split_are_united(tmp_path):
    text = MPIP_REPORT.replace("0x4011a0", "0x7f00aa01cd3").replace("0x4011f8", "0x7f55bb02cd3")
    lines = [line for line in text.splitlines() if line.split()[:3] != ["Allreduce", "2", "1"]]
    site = view(imported(saved(tmp_path / "heat.mpiP", "\n".join(lines))), "sites")[0]
    assert (site["file"], site["calls"], site["time"]) == ("0x...cd3", 11, approx(1.5))


def test_diff_html_and_query_take_imports(tau, tmp_path):
    first, second = imported(tau), imported(saved(tmp_path / "heat.mpiP", MPIP_REPORT))
    assert "MPI_Allreduce" in rankprof("diff", first, second).stdout
    assert query(first, "SELECT sum(calls) FROM calls WHERE function = 'MPI_Send'") == [(80,)]
    if has_part("VIEWER"):
        rankprof("html", first, second, "-o", tmp_path / "page.html")


RESAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "empty lines": lambda text: text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
    "byte order mark": lambda text: "\ufeff" + text,
}


@pytest.mark.parametrize("resave", RESAVINGS)
@pytest.mark.parametrize("text", [tau_text(call_path_timers(1), EVENTS), MPIP_REPORT],
                         ids=["tau", "mpip"])
def test_resaved_files_give_the_same_result(tmp_path, text, resave):
    clean = imported(saved(tmp_path / "clean", text))
    resaved = imported(saved(tmp_path / "resaved", RESAVINGS[resave](text)))
    assert figures(resaved, "sites", "events") == figures(clean, "sites", "events")


def test_stray_files_are_ignored_and_missing_ranks_are_marked(tau):
    before = figures(imported(tau), "mpi")
    for name in "profile.0.0.0.bak", "profile.00.0.0", "profile.-1.0.0", "notes", "MULTI__x.tar":
        saved(tau / name, "junk")
    assert figures(imported(tau), "mpi") == before
    (tau / "profile.1.0.0").rename(tau / "profile.3.0.0")
    assert "no profile of 2 of the 4 ranks" in rankprof("import", tau, "-o", tau / "x.db").stderr
    assert [row["state"] for row in view(tau / "x.db", "ranks")] == [
        "finished", "missing", "missing", "finished"]


@pytest.mark.parametrize("damage, line, words", [
    (lambda lines: [], 1, "empty"),
    (lambda lines: lines[:5], 5, "after 3 of the 13"),
    (lambda lines: lines[:4] + lines[5:], 15, "after 12 of the 13"),
    (lambda lines: lines[:4] + lines[3:], 16, "0 aggregates"),
    (lambda lines: lines[:-1], 21, "after 3 of the 4"),
    (lambda lines: [*lines[:2], lines[2].replace(" 500000 ", " 0,5 "), *lines[3:]], 3, "timer"),
    (lambda lines: [*lines[:2], lines[2].replace(" 500000 ", " nan "), *lines[3:]], 3, "timer"),
    (lambda lines: [*lines[:2], '"' + "f => " * 5000 + 'f" 1 0 1 1 0\n', *lines[3:]], 3, "4095"),
])
def test_a_damaged_tau_file_is_named_with_its_line(tau, damage, line, words):
    path = tau / "profile.0.0.0"
    saved(path, "".join(damage(path.read_text().splitlines(keepends=True))))
    errors = refusal(tau)
    assert f"{path}:{line}: " in errors and words in errors


PACKED = ppk({(0, 0): (call_path_timers(wait=1), [])})


@pytest.mark.parametrize("content, words", [
    (b"", "empty"),
    (b"hello\n", "no known format"),
    (PACKED[:-30], "cut short"),
    (PACKED[:-6] + b"\xff" + PACKED[-5:], "damaged"),
    (ppk({(1 << 30, 0): (call_path_timers(wait=1), [])}), "limit"),
    (unpacked_ppk({}), "no known format"),
    (MPIP_REPORT[:1500], "input:"),
    (MPIP_REPORT * 2, "another report"),
    (MPIP_REPORT.replace("Send                 1    0 ", "Send                 9    0 "), "site 9"),
    (MPIP_REPORT.replace("MPI Time (seconds)", "Task Time Statistics (seconds)"), "without -c"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "")
def test_other_bad_input_is_refused_with_its_cause(tmp_path, content, words):
    assert words in refusal(saved(tmp_path / "input", content))


def test_the_input_is_never_overwritten(tmp_path):
    report = saved(tmp_path / "heat.mpiP", MPIP_REPORT)
    rankprof("import", report, "-o", report, status=1)
    assert report.read_text() == MPIP_REPORT
