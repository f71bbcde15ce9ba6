"""Gives each test its own working directory, and reports results to Automake as TAP."""
import pytest

results = []


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="also print the results as TAP")


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        results.append(report)


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--tap"):
        return
    terminalreporter.write_line(f"\n1..{len(results)}")
    for number, report in enumerate(results, 1):
        name = report.nodeid.split("::")[-1].replace("#", "")
        reason = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
        verdict = "not ok" if report.failed else "ok"
        terminalreporter.write_line(f"{verdict} {number} {name}{reason}")
