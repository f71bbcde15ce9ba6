"""Writes profiles as TAU, ParaProf and mpiP do, for the tests, the benchmark and the fuzzers."""
import gzip
import struct
from collections import namedtuple
from xml.sax.saxutils import escape

# Times are microseconds.
Timer = namedtuple("Timer", "name calls exclusive inclusive groups", defaults=["TAU_DEFAULT"])
Event = namedtuple("Event", "name count min max mean")


def tau_text(timers, events=(), metric="TIME", metadata=None):
    attributes = "".join(
        f"<attribute><name>{escape(name)}</name><value>{escape(value)}</value></attribute>"
        for name, value in {"Metric Name": metric, **(metadata or {})}.items()
    )
    lines = [
        f"{len(timers)} templated_functions_MULTI_{metric}",
        f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{attributes}</metadata>",
        *(f'"{t.name}" {t.calls} 0 {t.exclusive:.16G} {t.inclusive:.16G} 0 GROUP="{t.groups}" '
          for t in timers),
        "0 aggregates",
    ]
    if events:
        lines += [f"{len(events)} userevents", "# eventname numevents max min mean sumsqr"]
        lines += [f'"{e.name}" {e.count} {e.max} {e.min} {e.mean} 0' for e in events]
    return "\n".join(lines) + "\n"


def write_tau(directory, rank, timers, thread=0, **contents):
    directory.mkdir(parents=True, exist_ok=True)
    path = directory / f"profile.{rank}.0.{thread}"
    path.write_text(tau_text(timers, **contents), encoding="utf-8")
    return path


def java_text(text):
    units = struct.iter_unpack(">H", text.encode("utf-16-be"))
    encoded = "".join(chr(unit) for (unit,) in units).encode("utf-8", "surrogatepass")
    return struct.pack(">H", len(encoded)) + encoded


def counted(items):
    items = list(items)
    return struct.pack(">i", len(items)) + b"".join(items)


def unpacked_ppk(threads, metrics=None, version=2, metadata=None):
    """`threads` maps (rank, thread) to (timers, events); `metrics` maps names to factors."""
    metrics = metrics or {"TIME": 1}
    timer_groups = {t.name: t.groups.split("|") for timers, _ in threads.values() for t in timers}
    names = list(timer_groups)
    groups = sorted({group for listed in timer_groups.values() for group in listed})
    event_names = sorted({e.name for _, events in threads.values() for e in events})
    data = b"\0P\0P\0K" + struct.pack(">ii", version, 1)
    if version == 1:
        data += struct.pack(">i", 0)
    else:
        header = struct.pack(">i", 0)
        header += counted(java_text(key) + java_text(value)
                          for key, value in (metadata or {}).items())
        header += counted(
            struct.pack(">iii", rank, 0, thread)
            + counted([java_text("Hostname") + java_text(f"node{rank}")])
            for rank, thread in threads
        )
        data += struct.pack(">i", len(header)) + header
    data += counted(map(java_text, metrics)) + counted(map(java_text, groups))
    data += counted(
        java_text(name) + counted(struct.pack(">i", groups.index(group)) for group in listed)
        for name, listed in timer_groups.items()
    )
    data += counted(map(java_text, event_names))
    return data + counted(
        struct.pack(">iii", rank, 0, thread)
        + counted(
            struct.pack(">idd", names.index(t.name), t.calls, 0)
            + b"".join(struct.pack(">dd", t.exclusive * factor, t.inclusive * factor)
                       for factor in metrics.values())
            for t in timers
        )
        + counted(
            struct.pack(">iidddd", event_names.index(e.name), e.count, e.min, e.max, e.mean, 0)
            for e in events
        )
        for (rank, thread), (timers, events) in threads.items()
    )


def ppk(threads, **contents):
    return gzip.compress(unpacked_ppk(threads, **contents))


def mpip_section(title, *lines):
    rule = "-" * 75
    return "\n".join([rule, f"@--- {title} ".ljust(75, "-"), rule, *lines]) + "\n"


MPIP_REPORT = (
    "@ mpiP\n"
    "@ Command : ./heat 4096 \n"
    "@ Version                  : 3.5.0\n"
    "@ MPI Task Assignment      : 0 alpha\n"
    "@ MPI Task Assignment      : 1 beta\n\n"
    + mpip_section(
        "MPI Time (seconds)",
        "Task    AppTime    MPITime     MPI%",
        "   0         10          1    10.00",
        "   1         10        4.5    45.00",
        "   *         20        5.5    27.50")
    + mpip_section(
        "Callsites: 3",
        " ID Lev File/Address        Line Parent_Funct                MPI_Call",
        "  1   0 my halo.c             40 exchange(int, double*)      Send",
        "  1   1 heat.c                12 main                        ",
        "  2   0 0x4011a0                 solve                       Allreduce",
        "  3   0 0x4011f8                 solve                       Allreduce")
    + mpip_section(
        "Aggregate Time (top twenty, descending, milliseconds)",
        "Call                 Site       Time    App%    MPI%      Count    COV",
        "Allreduce               2      4e+03   20.00   72.73         20   0.00")
    + mpip_section(
        "Callsite Time statistics (all, milliseconds): 5",
        "Name              Site Rank  Count      Max     Mean      Min   App%   MPI%",
        "Allreduce            2    0     10       90       50       10   5.00  50.00",
        "Allreduce            2    1     10      400      350      300  35.00  77.78",
        "Allreduce            2    *     20      400      200       10  20.00  72.73",
        "",
        "Allreduce            3    1      1    1e+03    1e+03    1e+03  10.00  22.22",
        "Allreduce            3    *      1    1e+03    1e+03    1e+03   5.00  18.18",
        "",
        "Send                 1    0   1000        2      0.5      0.1   5.00  50.00",
        "Send                 1    *   1000        2      0.5      0.1   2.50   9.09")
    + mpip_section(
        "Callsite Message Sent statistics (all, sent bytes)",
        "Name              Site Rank   Count       Max      Mean       Min       Sum",
        "Send                 1    0    1000      2048      2048      2048 2.048e+06",
        "Send                 1    *    1000      2048      2048      2048 2.048e+06")
    + mpip_section("End of Report")
)

MAIN = "int main(int, char **) C [{heat.c} {10,1}-{30,1}]"
SOLVE = "void solve(double *) C [{heat.c} {50,1}-{70,1}]"


def call_path_timers(wait):
    """Ten seconds between Init and Finalize: `wait` in MPI_Allreduce and one in MPI_Send."""
    second = 1e6
    work = (8.5 - wait) * second
    leaves = [
        ([MAIN], Timer("MPI_Init()  ", 1, 2 * second, 2 * second, "MPI")),
        ([MAIN], Timer(SOLVE, 20, work, 9.5 * second, "TAU_USER")),
        ([MAIN, SOLVE], Timer("MPI_Allreduce()  ", 20, wait * second, wait * second, "MPI")),
        ([MAIN, SOLVE], Timer("MPI_Send()  ", 40, second, second, "MPI")),
        ([MAIN], Timer("MPI_Finalize()  ", 1, second, 4 * second, "MPI")),
        ([MAIN, "MPI_Finalize()  "], Timer("MPI_File_open()", 1, 3 * second, 3 * second, "MPI")),
    ]
    timers = [Timer(MAIN, 1, 0.5 * second, 16 * second)]
    for callers, timer in leaves:
        path = " => ".join([*callers, timer.name])
        timers += [timer, timer._replace(name=path, groups="TAU_CALLPATH|" + timer.groups)]
    return timers


EVENTS = [
    Event("Message size sent to node 1", 40, 8, 24, 16),
    Event("Message size sent to node 1 : solve => MPI_Send()  ", 40, 8, 24, 16),
    Event("Message size received from node 1", 7, 8, 8, 8),
    Event("Residual", 4, -2.5, 1.5, -0.25),
]
