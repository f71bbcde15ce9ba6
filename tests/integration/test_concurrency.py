"""Serial sections, imbalance, bindings and waits agree with what was planted."""
import pytest

from compute_support import COMPUTE, build_serial, profile_alone, total
from support import build, by, line_of, profile, rankprof, require, run, view
from urgent import CORES

needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")


def phases(*arguments, **options):
    return profile_alone(build_serial("phases.c", "-fopenmp"), *arguments,
                         options=("--sample-rate", 2000), **options)[0]


@pytest.fixture(scope="module")
def spinning():
    return phases("openmp", 60, 0.0503, env={"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true"})


@needs_two_cores
def test_the_serial_section_is_named_and_measured(spinning):
    (first, *others) = view(spinning, "serial")
    assert first["function"] == "alone"
    assert first["time"] / 3.018 == pytest.approx(0.4, abs=0.03)
    assert total(others, "time") < 0.1


@needs_two_cores
def test_spinning_is_waiting_and_not_work(spinning):
    main, worker = view(spinning, "threads")
    assert (main["kind"], worker["kind"]) == ("main", "openmp")
    assert main["work_time"] / 3.018 == pytest.approx(0.9, abs=0.04)
    assert worker["work_time"] / 3.018 == pytest.approx(0.5, abs=0.04)
    for thread in main, worker:
        assert thread["work_time"] + thread["openmp_wait_time"] == pytest.approx(
            thread["cpu_time"], rel=0.02)
    assert worker["openmp_wait_time"] > 0.2


@needs_two_cores
def test_imbalance_that_moves_between_threads_is_found_in_its_region(spinning):
    uneven, even = view(spinning, "openmp")
    assert uneven["function"].startswith("uneven") and even["function"].startswith("even")
    if view(spinning, "summary")[0]["elapsed"] > 1.1 * 3.018:
        pytest.skip("other processes took the cores, so the imbalance is not the planted one")
    assert uneven["imbalance_share"] == pytest.approx(0.25, abs=0.03)
    assert even["imbalance_share"] < 0.05


@needs_two_cores
def test_stacks_of_openmp_threads_are_whole(spinning):
    roots = [row for row in view(spinning, "tree") if row["depth"] == 0]
    incomplete = [row for row in roots if "unknown" in row["function"]]
    assert total(incomplete, "total_time") < 0.01 * total(roots, "total_time")


@needs_two_cores
def test_the_serial_fraction_of_posix_threads_is_found():
    result = phases("pthreads", 40, 0.0503)
    assert by("function", view(result, "serial"))["alone"]["time"] / 2.012 == pytest.approx(
        0.4, abs=0.04)
    busy = by("busy_threads", view(result, "concurrency"))
    assert set(busy) == {0, 1, 2} and busy[2]["time"] >= 0.5 * 2.012
    assert busy[1]["time"] >= 0.36 * 2.012 and busy[1]["cores"] == len(CORES)


def test_two_threads_on_one_core_are_oversubscribed():
    taskset = require("taskset", "util-linux")
    result, _ = profile_alone(taskset, "-c", CORES[0], build_serial("phases.c", "-fopenmp"),
                              "pthreads", 2, 0.2)
    (row,) = view(result, "binding")
    assert (row["threads"], row["cores"], row["oversubscribed"]) == (2, 1, True)


def test_ranks_bound_to_one_core_overlap():
    taskset = require("taskset", "util-linux")
    result = profile(2, taskset, "-c", CORES[0], build_serial("shares.c"), 0.05)
    (row,) = view(result, "binding")
    assert (row["ranks"], row["overlapping"], row["oversubscribed"]) == ([0, 1], True, True)


@needs_two_cores
def test_ranks_with_a_core_each_do_not_overlap():
    taskset = require("taskset", "util-linux")
    choose = f'set -- {CORES[0]} {CORES[1]}; shift ${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}'
    script = f'{choose}; exec {taskset} -c $1 "$0" 0.05'
    rows = view(profile(2, "sh", "-c", script, build_serial("shares.c")), "binding")
    assert [(row["ranks"], row["overlapping"], row["oversubscribed"]) for row in rows] == [
        ([0], False, False), ([1], False, False)]


@pytest.fixture(scope="module", params=["gcc", "clang"])
def waits(request):
    """The view, and the waits that the program timed itself, with each OpenMP runtime."""
    compiler = require(request.param, request.param)
    if run(compiler, "-fopenmp", "-E", "-include", "omp.h", "-xc", "-", status=None).returncode:
        pytest.skip(f"{compiler} cannot build OpenMP programs (Debian: libomp-dev)")
    program = build(COMPUTE / "waits.c", "-fopenmp", "-pthread", compiler=compiler)
    result, process = profile_alone(program, options=("--collect", "locks"), cwd=program.parent)
    timed = {kind: float(time) for kind, time in map(str.split, process.stdout.splitlines())}
    return view(result, "locks"), timed


def test_each_kind_of_wait_takes_as_long_as_the_program_saw(waits):
    rows, timed = waits
    assert len(timed) == 10
    for kind, seconds in timed.items():
        recorded = total(rows, "wait_time", kind=kind)
        assert recorded == pytest.approx(seconds, rel=0.03, abs=0.02), kind


def test_a_contended_mutex_names_its_waiter_and_holder_and_a_free_one_is_absent(waits):
    (row,) = [row for row in waits[0] if row["kind"] == "mutex"]
    assert (row["object"], row["waits"], row["path"]) == ("ledger", 1, ["main", "wait_for_threads"])
    assert row["line"] == line_of("compute/waits.c", "waits for the ledger")
    assert row["holder_path"] == ["holder", "keep_ledger"]
    assert row["holder_line"] == line_of("compute/waits.c", "releases the ledger")


def test_file_io_has_exact_bytes_also_through_stdio(waits):
    def moved(name, *functions):
        return total([row for row in waits[0] if (row["object"] or "").endswith(name)
                      and any(part in row["function"] for part in functions)], "bytes")
    assert moved("direct.dat", "write") == 7000
    assert moved("stream.dat", "fprintf", "fclose") == 50000
    assert moved("stream.dat", "fread") == 50000


def test_a_wait_that_never_ends_is_shown():
    result, _ = profile_alone(build_serial("deadlock.c"), options=("--collect", "locks"))
    (row,) = view(result, "locks")
    assert (row["object"], row["caller"]) == ("knot", "main") and row["wait_time"] > 0.25


def test_an_openmp_runtime_that_only_a_plugin_can_see_is_found():
    plugin = build_serial("critical_plugin.c", "-fopenmp", "-shared", "-fPIC", "-Wl,-z,nodelete")
    result, _ = profile_alone(build_serial("plugins.c", "-ldl"), plugin,
                              options=("--collect", "locks"))
    assert total(view(result, "locks"), "wait_time", kind="omp_critical") > 0.05


def test_ranks_that_did_not_collect_are_not_counted_as_zero():
    result = profile(2, "sleep", 0.2, options=("--collect", "locks", "--collect-ranks", 1))
    (row,) = [row for row in view(result, "locks") if row["kind"] == "sleep"]
    assert row["min"] == row["mean"] == row["wait_time"] >= 0.2 and row["min_rank"] == 1


def test_without_the_option_the_view_names_it():
    result, _ = profile_alone("true")
    report = rankprof("report", result, "--view", "locks")
    assert "--collect locks" in report.stdout + report.stderr
