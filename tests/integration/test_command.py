"""The command describes itself: help, man pages, completion and the glossary."""
import os
import re

import pytest

from support import MPI, PREFIX, SOURCE, mpirun, rankprof, require, run

COMMANDS = rankprof("help", "--format", "names").stdout.split()


def test_every_command_has_help_with_an_example_and_a_man_page():
    assert {"run", "merge", "list", "report", "status", "diff", "query", "import", "export",
            "explain", "doctor"} <= set(COMMANDS)
    overview = rankprof("--help").stdout
    for command in COMMANDS:
        text = rankprof(command, "--help").stdout
        assert f"\n  {command} " in overview
        assert f"rankprof {command}" in text.split("\nExample")[1]
        assert (PREFIX / "share" / "man" / "man1" / f"rankprof-{command}.1").exists()


def test_the_mpi_merge_has_the_options_of_merge_in_its_help_and_its_man_page():
    def options(text):
        return set(re.findall(r"--[a-z-]+", text.replace("\\-", "-")))

    text = mpirun(1, PREFIX / "bin" / "rankprof-merge-mpi", "--help",
                  env={"LSAN_OPTIONS": "detect_leaks=0"}).stdout
    page = (PREFIX / "share" / "man" / "man1" / "rankprof-merge-mpi.1").read_text()
    assert text.startswith("Usage: rankprof-merge-mpi [OPTION...] DIR")
    assert options(text) == options(page)
    assert options(text) == options(rankprof("merge", "--help").stdout) - {"--threads"}


def test_the_man_pages_format_without_warnings():
    groff = require("groff", "groff-base")
    pages = sorted((PREFIX / "share" / "man" / "man1").glob("rankprof*.1"))
    formatted = run(groff, "-man", "-ww", "-Tascii", "-P-cbou", *pages)
    assert formatted.stderr == ""
    assert "--metric 'each = time / calls'" in formatted.stdout


def test_the_version_names_the_mpi_and_the_optional_parts():
    lines = rankprof("--version").stdout.splitlines()
    assert lines[0].startswith("rankprof ") and lines[1].endswith(MPI)
    assert all(line.endswith(("yes", "left out")) for line in lines[2:]) and len(lines) == 5


def test_wrong_usage_has_status_two():
    assert "Usage" in rankprof(status=2).stderr
    assert "did you mean report?" in rankprof("reprot", status=2).stderr
    assert "rankprof report PATH" in rankprof("report", status=2).stderr
    assert "nowhere" in rankprof("report", "nowhere", status=1).stderr


@pytest.mark.parametrize("words, completions", [
    ("rep", "report"),
    ("report x --vi", "--view"),
    ("report x --view hots", "hotspots"),
    ("report x --format = j", "json"),
    ("explain load_b", "load_balance"),
    ("report some-file", ""),
    ("run --collect m", "memory-access"),
    ("run --counters f", "frontend flops"),
    ("run -- ./app --la", ""),
])
def test_bash_completes(words, completions):
    script = """source "$0"; COMP_WORDS=(rankprof "$@"); COMP_CWORD=$#
                _rankprof; echo "${COMPREPLY[*]}" """
    installed = PREFIX / "share" / "bash-completion" / "completions" / "rankprof"
    assert run("bash", "-c", script, installed, *words.split()).stdout == completions + "\n"


def test_explain_ignores_case_and_spacing():
    entry = rankprof("explain", "load_balance").stdout
    assert "busiest rank" in entry and "Good" in entry and "What to do" in entry
    for words in ["Load", "Balance"], ["LOAD-BALANCE"], [" loadbalance\r"]:
        assert rankprof("explain", *words).stdout == entry


def test_explain_knows_views_and_headings_and_suggests_near_misses():
    assert "bytes_received" in rankprof("explain", "sites").stdout
    assert rankprof("explain", "self (sum)").stdout.startswith("self_time\n")
    assert "instructions" in rankprof("explain", "papi_tot_ins").stdout
    assert "sample" in rankprof("explain", "(not on a CPU)").stdout
    assert rankprof("explain", "Communication").stdout.startswith("communication_efficiency\n")
    assert "late_sender" in rankprof("explain", "late sendr", status=1).stderr
    assert "parallel_efficiency" in rankprof("explain", "paralel", status=1).stderr


@pytest.mark.parametrize("printed, term", [
    ("More threads than cores", "oversubscription"),
    ("Serialised I/O", "serial_io"),
    ("Between nodes", "balance_between_nodes"),
    ("loss", "scaling_loss"),
    ("(asleep, blocked or not sampled)", "asleep, blocked or not sampled"),
])
def test_explain_knows_the_words_that_reports_print(printed, term):
    assert rankprof("explain", printed).stdout.startswith(term + "\n")


def test_the_glossary_page_is_in_step():
    page = (SOURCE / "docs" / "glossary.md").read_text()
    assert rankprof("explain", "--format", "markdown").stdout == page, "run `make glossary`"


def test_the_examples_of_extending_compile(tmp_path):
    page = (SOURCE / "docs" / "extending.md").read_text()
    view, rule, look, importer = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
    finding = ('#include <string.h>\n#include "analysis/advice/findings.h"\n'
               f"{look}const struct finding_rule rules[] = {{{rule}}};\n")
    for source in view, finding, importer:
        (tmp_path / "example.c").write_text(source)
        run(*os.environ["CC"].split(), "-fsyntax-only", "-Wall", "-Wextra", "-Werror",
            "-D_GNU_SOURCE", f"-I{SOURCE}/lib", "example.c")
