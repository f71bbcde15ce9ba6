"""An ordinary user can install rankprof and delete its sources. Run by `make check-install`."""
import os
import shutil
from pathlib import Path

import pytest

from support import BUILD, MPIEXEC, SOURCE, by, require, run, scratch_directory, view

NOBODY = 65534
MAINTAINER_TOOLS = ["aclocal", "aclocal-1.16", "autoconf", "autoheader", "automake",
                    "automake-1.16", "autoreconf", "esbuild", "libtoolize", "node", "npm", "npx"]
CONFIGURE = './configure MPICC="$MPICC" --prefix="$HOME/software"'


@pytest.fixture
def home():
    directory = scratch_directory()
    yield directory
    shutil.rmtree(directory)


def as_user(home, script, path=os.environ["PATH"]):
    lowered = []
    if os.getuid() == 0:
        run("chown", "-R", f"{NOBODY}:{NOBODY}", home)
        lowered = [require("setpriv", "util-linux"), f"--reuid={NOBODY}", f"--regid={NOBODY}",
                   "--clear-groups"]
    return run(*lowered, "env", "-i", f"HOME={home}", f"PATH={path}",
               f"MPICC={os.environ['MPICC']}",
               *(f"{name}={value}" for name, value in os.environ.items() if "_MCA_" in name),
               "sh", "-ec", script, cwd=home, timeout=3600)


def check_main_job(home):
    as_user(home, f"""
        PATH=$HOME/software/bin:$PATH
        $MPICC -g -O2 software/share/doc/rankprof/examples/heat.c -o heat -lm
        {MPIEXEC} -n 4 rankprof run -o result -- ./heat
        rankprof report result >report""")
    assert "Parallel efficiency" in (home / "report").read_text()
    assert by("function", view(home / "result", "mpi"))["MPI_Allreduce"]["calls"] > 0


def test_the_tarball_needs_no_maintainer_tools_and_installs_under_destdir(home):
    (tarball,) = BUILD.glob("rankprof-*.tar.gz")
    shutil.copy(tarball, home)
    (home / "absent").mkdir()
    for tool in MAINTAINER_TOOLS:
        (home / "absent" / tool).symlink_to(shutil.which("false"))
    as_user(home, f"""
        tar xzf rankprof-*.tar.gz
        (cd rankprof-*/ && {CONFIGURE} && make install DESTDIR="$HOME/staged")
        test ! -e software
        mv "staged$HOME/software" .
        test -z "$(find staged ! -type d)"
        rm -r rankprof-* staged
        software/bin/rankprof run -o serial true
        software/bin/rankprof html serial -o page.html""",
            path=f"{home}/absent:{os.environ['PATH']}")
    (module_file,) = (home / "software/share/modulefiles/rankprof").iterdir()
    assert "staged" not in module_file.read_text()
    check_main_job(home)


def test_a_clone_installs(home):
    if not Path(SOURCE, ".git").exists():
        pytest.skip("the sources are no git repository")
    run("git", "clone", SOURCE.as_uri(), home / "clone")
    as_user(home, f"(cd clone && autoreconf -i && {CONFIGURE} && make install); rm -rf clone")
    check_main_job(home)
