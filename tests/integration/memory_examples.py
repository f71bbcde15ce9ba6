"""The programs of examples/memory, and how Cachegrind is asked about a command."""
import hashlib
import json
import os
from pathlib import Path

from support import BUILD, SOURCE, build, rankprof, require, run, scratch_directory

EXAMPLES = SOURCE / "examples" / "memory"
KIB, MIB = 1 << 10, 1 << 20

# Cachegrind counts each byte of a rep movsb as an access, so the C library is kept from using it.
NO_STRINGS = {"GLIBC_TUNABLES": "glibc.cpu.x86_rep_movsb_threshold=0x7fffffffffff:"
                                "glibc.cpu.x86_rep_stosb_threshold=0x7fffffffffff"}


def built():
    return "#define HAVE_ACCESS 1" in (BUILD / "config.h").read_text()


def source_of(name):
    (source,) = EXAMPLES.glob(f"{name}.*")
    return source


def example(name, mended=False):
    source = source_of(name)
    return build(source, "-fopenmp", *["-DMENDED"] * mended,
                 compiler=os.environ["CC"] if source.suffix == ".c" else
                 require("gfortran", "gfortran"))


def watch(*command, budget=None, **options):
    """Runs a serial program with the analysis on. Returns the result directory and the output."""
    result = scratch_directory() / "result"
    budget = ["--access-budget", budget] if budget else []
    done = rankprof("run", "-o", result, "--collect", "memory-access", *budget, "--", *command,
                    **options)
    return result, done.stdout


def run_cachegrind(command, last_level):
    output = scratch_directory() / "cachegrind.out"
    run(require("valgrind", "valgrind"), "--tool=cachegrind", "--cache-sim=yes",
        f"--cachegrind-out-file={output}", f"--D1={32 * KIB},16,64", f"--LL={last_level},16,64",
        *command, env=NO_STRINGS, timeout=3600, cwd=output.parent)
    lines = dict(line.split(": ", 1) for line in output.read_text().splitlines()
                 if line.startswith(("events: ", "summary: ")))
    count = dict(zip(lines["events"].split(), map(int, lines["summary"].split())))
    return {"accesses": count["Dr"] + count["Dw"], "first": count["D1mr"] + count["D1mw"],
            "last": count["DLmr"] + count["DLmw"], "last_writes": count["DLmw"]}


def cachegrind(command, last_level):
    """Data accesses, and misses in 16-way caches of 32 KiB and `last_level` bytes. The answer is
    kept in the build directory, for this program's code and these arguments."""
    code = scratch_directory() / "code"
    run("objcopy", "-O", "binary", "-j", ".text", command[0], code)
    question = code.read_bytes() + repr([*map(str, command[1:]), last_level]).encode()
    kept = Path(BUILD, "cachegrind", hashlib.sha256(question).hexdigest())
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(run_cachegrind(command, last_level)))
    return json.loads(kept.read_text())


def cachegrind_for(command_of, steps, short, last_level):
    """Cachegrind's counts for a run of `steps` equal steps, from runs of the two `short` lengths."""
    first, second = (cachegrind(command_of(count), last_level) for count in short)
    more = (steps - short[0]) / (short[1] - short[0])
    return {key: first[key] + (second[key] - first[key]) * more for key in first}
