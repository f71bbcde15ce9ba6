"""How long each view takes: of a merged file given as the argument, or else of a run on 4 ranks."""
import os
import re
import subprocess
import sys
import time

from support import PREFIX, RANKPROF, build, profile, rankprof, view

ROUNDS = 3


def best(*arguments):
    """The least seconds of a few runs, and the peak megabytes."""
    times = []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        with subprocess.Popen([RANKPROF, *arguments], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - began)
        assert status == 0, arguments
    return min(times), usage.ru_maxrss / 1024


def main():
    large = len(sys.argv) > 1
    path = sys.argv[1] if large else profile(4, build("reported.c", f"-I{PREFIX}/include"), "ring")
    listing = rankprof("report", "--help").stdout.split("Views:")[1].split("Examples:")[0]
    print(f"{'views of ' + format(view(path, 'summary')[0]['ranks'], ',') + ' ranks':<26}"
          f"{'text':>8}{'memory':>10}{'JSON':>10}{'memory':>10}{'target':>10}")
    for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
        target = 1 if large and name != "summary" else 0.2
        figures = [best("report", path, "--view", name, "--format", form)
                   for form in ("text", "json")]
        print(f"{name:<24}", *(f"{seconds:7.3f} s {memory:6.0f} MB" for seconds, memory in figures),
              f"{target:7.1f} s", "" if max(figures)[0] <= target else " missed", flush=True)


main()
