"""How long each view takes: of a merged file given as the argument, or else of a run on 4 ranks."""
import sys

from support import PREFIX, RANKPROF, build, profile, view, view_names
from timing import least


def main():
    large = len(sys.argv) > 1
    path = sys.argv[1] if large else profile(4, build("reported.c", f"-I{PREFIX}/include"), "ring")
    print(f"{'views of ' + format(view(path, 'summary')[0]['ranks'], ',') + ' ranks':<26}"
          f"{'text':>8}{'memory':>10}{'JSON':>10}{'memory':>10}{'target':>10}")
    for name in view_names():
        target = 1 if large and name != "summary" else 0.2
        figures = [least(RANKPROF, "report", path, "--view", name, "--format", form)
                   for form in ("text", "json")]
        print(f"{name:<24}", *(f"{row.seconds:7.3f} s {row.megabytes:6.0f} MB" for row in figures),
              f"{target:7.1f} s", "" if max(figures)[0] <= target else " missed", flush=True)


if __name__ == "__main__":
    main()
