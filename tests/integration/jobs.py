"""Starts jobs that a test watches, signals or kills while they run."""
import contextlib
import os
import signal
import subprocess
import time

from support import MPIEXEC, RANKPROF


@contextlib.contextmanager
def started(*command):
    """A running command, which is ended on the way out. Its messages go to the file `errors`."""
    with open("errors", "w") as errors, subprocess.Popen(
        [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
        stderr=errors, start_new_session=True,
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)


def started_job(ranks, *command):
    return started(MPIEXEC, "-n", ranks, RANKPROF, "run", "-o", "result", *command)


def eventually(condition, patience=60, pause=0.05):
    """Returns the first true value of the condition."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
    return value


def messages(process):
    """The profiler's lines among what a finished process printed."""
    return [line for line in process.stderr.splitlines() if line.startswith("rankprof:")]
