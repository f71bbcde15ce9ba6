"""Asks Cachegrind how many accesses and misses a command makes."""
import hashlib
import json
from pathlib import Path

from support import BUILD, require, run, scratch_directory

# Cachegrind counts each byte of a rep movsb as an access, so the C library is kept from using it.
NO_STRINGS = {"GLIBC_TUNABLES": "glibc.cpu.x86_rep_movsb_threshold=0x7fffffffffff:"
                                "glibc.cpu.x86_rep_stosb_threshold=0x7fffffffffff"}


def cachegrind_command(last_level, output):
    return [require("valgrind", "valgrind"), "--tool=cachegrind", "--cache-sim=yes",
            f"--cachegrind-out-file={output}", "--D1=32768,16,64", f"--LL={last_level},16,64"]


def run_cachegrind(command, last_level):
    output = scratch_directory() / "cachegrind.out"
    run(*cachegrind_command(last_level, output), *command, env=NO_STRINGS, timeout=3600)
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
    """Cachegrind's counts for `steps` equal steps, from runs of the two `short` lengths; or if
    there are none, from the whole run."""
    if not short:
        return cachegrind(command_of(steps), last_level)
    first, second = (cachegrind(command_of(count), last_level) for count in short)
    more = (steps - short[0]) / (short[1] - short[0])
    return {key: first[key] + (second[key] - first[key]) * more for key in first}
