"""Times `rankprof html` on 512 and 100,000 ranks, and its page in Chromium.

It needs 3.5 GB in the temporary directory, unless HTML_PROFILE names the large profile."""
import os
import shutil
import subprocess

from support import BUILD, GENERATOR, RANKPROF, SOURCE, has_part, rankprof, run, scratch_directory
from timing import least, show

PACKAGES = BUILD / "tools" / "viewer" / "packages"


def generated(directory, ranks):
    run(GENERATOR, directory / "ranks", ranks)
    rankprof("merge", directory / "ranks", "-o", directory / f"{ranks}.db")
    shutil.rmtree(directory / "ranks")
    return directory / f"{ranks}.db"


def time_report(name, profile, page, targets):
    figures = least(RANKPROF, "html", profile, "-o", page)
    show(f"html, {name}", figures, f"writes {page.stat().st_size / 1e6:.1f} MB{targets}")
    chromium = shutil.which("chromium")
    if not chromium or not PACKAGES.exists():
        print("  The page is not timed: that needs Chromium and a build from a git checkout.")
        return
    settings = {**os.environ, "CHROMIUM": chromium, "PLAYWRIGHT_PACKAGES": str(PACKAGES)}
    script = SOURCE / "tools" / "viewer" / "tests" / "timing.js"
    subprocess.run([os.environ["NODE"], script, page], env=settings, check=True)


def main():
    if not has_part("VIEWER"):
        print("This build has no HTML viewer to time.")
        return
    directory = scratch_directory()
    print(f"{'HTML report, best of 3':36}  elapsed      CPU    memory", flush=True)
    time_report("512 ranks", generated(directory, 512), directory / "small.html", "")
    large = os.environ.get("HTML_PROFILE") or generated(directory, 100000)
    time_report("100,000 ranks", large, directory / "large.html", " (targets 5 s, 15 MB)")


if __name__ == "__main__":
    main()
