"""rankprof html: the command, and its pages in a real browser (tools/viewer/tests/)."""
import base64
import functools
import os
import re
import shutil
import zlib
from pathlib import Path

import pytest

from support import (BUILD, GENERATOR, MELT, PREFIX, SOURCE, build, has_part, profile, rankprof,
                     require, require_lammps, run, scratch_directory)

BROWSER_TESTS = SOURCE / "tools" / "viewer" / "tests"
PACKAGES = BUILD / "tools" / "viewer" / "packages"
HOSTILE = "</script><img src=x onerror=alert(1)>\u00e9"
SOURCE_TEXT = b"the others wait here"

pytestmark = pytest.mark.skipif(not has_part("VIEWER"), reason="this build has no HTML viewer")


def subject(ranks, *arguments, options=(), **run_options):
    program = build("html_subject.c", f"-I{PREFIX}/include")
    options = ["--sample-rate", 250, *options]
    return profile(ranks, program, *arguments, options=options, **run_options)


def generated(ranks):
    result = scratch_directory() / "result"
    run(GENERATOR, result, ranks, 20)
    return result


def memory_example():
    if not has_part("ACCESS"):
        pytest.skip("this build has no memory-access analysis")
    source = SOURCE / "examples" / "memory" / "line_utilization.c"
    program = build(source, compiler=os.environ["CC"])
    result = scratch_directory() / "result"
    rankprof("run", "-o", result, "--collect", "memory-access", "--access-budget", 100, "--",
             program, 6000)
    return result


def exported_and_imported():
    directory = scratch_directory()
    rankprof("export", result_of("four"), "--to", "tau", "-o", directory / "tau")
    rankprof("import", directory / "tau", "-o", directory / "imported.db")
    return directory / "imported.db"


RUNS = {
    "four": lambda: subject(4, options=["--label", HOSTILE, "--collect", "locks"]),
    "two": lambda: subject(2),
    "aborted": lambda: subject(2, "abort", status=None),
    "lammps": lambda: profile(4, require_lammps(), "-in", MELT, "-log", "none"),
    "memory": memory_example,
    "imported": exported_and_imported,
    "detailed": lambda: generated(512),
    "binned": lambda: generated(3000),
}


@functools.lru_cache(maxsize=None)
def result_of(name):
    return RUNS[name]()


def embedded_text(page):
    """All that the page says about the run."""
    packed = re.search(r'id="report">([^<]*)<', Path(page).read_text())[1]
    return zlib.decompress(base64.b64decode(packed))


@functools.lru_cache(maxsize=None)
def browser_results(script):
    """Runs one file of tests on the runs that it names, and returns the TAP of each test."""
    node = require(os.environ.get("NODE", "node"), "nodejs")
    chromium = require("chromium", "chromium")
    if not PACKAGES.exists():
        pytest.skip("Playwright comes only with a build from a git checkout")
    directory = scratch_directory()
    for name in RUNS:
        if re.search(rf'\b(open|reportOf)\([^)]*"{name}"', script.read_text()):
            (directory / name).symlink_to(result_of(name))
    settings = {"CHROMIUM": chromium, "PLAYWRIGHT_PACKAGES": str(PACKAGES)}
    ended = run(node, "--test-reporter=tap", script, cwd=directory, env=settings, status=None)
    return ended.stdout.split("# Subtest: ")[1:], ended.stdout + ended.stderr


@pytest.mark.parametrize("script, claim", [
    pytest.param(script, claim, id=claim)
    for script in sorted(BROWSER_TESTS.glob("*.test.js"))
    for claim in re.findall(r'^test\("(.*?)"', script.read_text(), re.MULTILINE)])
def test_in_a_browser(script, claim):
    results, output = browser_results(script)
    own = [result for result in results if result.startswith(claim + "\n")]
    assert own, output
    if not own[0].splitlines()[1].startswith("ok "):
        pytest.fail(own[0], pytrace=False)


def test_the_report_of_lammps_on_four_ranks_is_under_a_megabyte():
    rankprof("html", result_of("lammps"), "-o", "melt.html")
    assert Path("melt.html").stat().st_size < 1_000_000


def test_the_page_is_named_after_the_run():
    shutil.copytree(result_of("two"), "my run")
    assert "my run.html" in rankprof("html", "my run/").stderr
    assert "comparison.html" in rankprof("html", "my run", result_of("four")).stderr
    assert sorted(page.name for page in Path().glob("*.html")) == ["comparison.html", "my run.html"]


def test_the_command_says_when_the_page_holds_source_text():
    assert "holds source text" in rankprof("html", result_of("two"), "-o", "with.html").stderr
    assert SOURCE_TEXT in embedded_text("with.html")


def test_no_source_leaves_the_text_out_of_the_file():
    said = rankprof("html", result_of("two"), "--no-source", "-o", "without.html").stderr
    assert "source" not in said
    assert SOURCE_TEXT not in embedded_text("without.html")


def test_the_page_keeps_the_licence_of_d3():
    page = rankprof("html", result_of("two"), "-o", "-").stdout
    assert "Mike Bostock" in page and "Permission to use, copy, modify" in page


@pytest.mark.parametrize("arguments, cause", [
    (["nowhere"], "nowhere"),
    (["run.db", "nowhere"], "nowhere"),
    (["run.db", "--metric", "x = no_such_column"], "no_such_column"),
    (["run.db", "-o", "run.db"], "is not an HTML page"),
    (["other.db", "-o", "run.db"], "is not an HTML page"),
    (["run.db", "-o", "no/such/directory.html"], "No such file or directory"),
    (["run.db", "-o", "/dev/full"], "No space left"),
])
def test_a_failure_names_its_cause_and_spares_what_was_there(arguments, cause):
    rankprof("merge", result_of("two"), "-o", "run.db")
    shutil.copy("run.db", "other.db")
    merged = Path("run.db").read_bytes()
    Path("earlier.html").write_text("<!DOCTYPE html>an earlier report")
    assert cause in rankprof("html", "-o", "earlier.html", *arguments, status=1).stderr
    assert Path("earlier.html").read_text() == "<!DOCTYPE html>an earlier report"
    assert Path("run.db").read_bytes() == merged
