/* The terms of counters, threads and locks. */
#include "analysis/glossary.h"

/* clang-format off */
const struct glossary_entry glossary_compute[] = {
    {"general", "The counter set for a first look: cycles, instructions, stalled cycles, page "
        "faults and context switches. It gives ipc, gigahertz, backend_stall_share and "
        "frontend_stall_share. Choose it with `rankprof run --counters general`.", NULL, NULL},
    {"cache", "The counter set for data accesses: accesses and misses of each cache level, and TLB "
        "misses. It gives l1_miss_ratio, l2_miss_ratio, l3_miss_ratio, dtlb_mpki and "
        "memory_bandwidth. Choose it with `rankprof run --counters cache`.", NULL, NULL},
    {"frontend", "The counter set for fetching instructions: misses of the instruction cache and "
        "TLB, and cycles in which nothing was issued. It gives icache_mpki, itlb_mpki and "
        "frontend_stall_share. Choose it with `rankprof run --counters frontend`.", NULL, NULL},
    {"branch", "The counter set for branches, and those that the CPU mispredicted. It gives "
        "branch_miss_ratio. Choose it with `rankprof run --counters branch`.", NULL, NULL},
    {"flops", "The counter set for arithmetic: floating-point operations and vector instructions. "
        "It gives gigaflops, double_gigaflops, single_gigaflops and vector_share. Choose it with "
        "`rankprof run --counters flops`.", NULL, NULL},

    {"total", "The count of an event from the end of MPI_Init to MPI_Finalize, over the program's "
        "threads. It is exact unless marked as estimated.", NULL, NULL},
    {"estimated", "Whether a count is an estimate: the events took turns on too few counters, or "
        "samples divided the count among regions.", NULL, NULL},
    {"in_work", "The part of a count that samples found in the program's own work.", NULL, NULL},
    {"in_mpi", "The part of a count that samples found in MPI calls, which mostly spin while they "
        "wait.", NULL, NULL},
    {"in_openmp_wait", "The part of a count that samples found in the OpenMP runtime.", NULL, NULL},
    {"activity", "What a thread was doing: the program's own work, an MPI call, or waiting in the "
        "OpenMP runtime.", NULL, NULL},

    {"ipc", "Instructions completed per cycle.", "Above 1.5; below 0.7 the core mostly waits.",
        "Run with `--counters cache` or `--collect memory-access` to see whether it waits for "
        "memory."},
    {"gigahertz", "The real clock frequency: cycles outside the kernel, in billions per CPU second.",
        "Near the processor's rated frequency.",
        "A low value means time in the kernel, or a core slowed by power or heat limits."},
    {"backend_stall_share", "The share of cycles in which the core waited for data or for a free "
        "execution unit.", "Below 30 %.", "Run with `--counters cache` to see which level misses."},
    {"frontend_stall_share", "The share of cycles in which the core issued no instruction.",
        "Below 15 %.", "Run with `--counters frontend,branch` to tell code size from branches."},
    {"l1_miss_ratio", "The share of data accesses that missed the level 1 cache.", "Below 5 %.",
        "Walk arrays in the order in which they lie in memory."},
    {"l2_miss_ratio", "The share of level 1 misses that also missed the level 2 cache.",
        "Below 30 %.", "Work on blocks of data that fit the cache."},
    {"l3_miss_ratio", "The share of accesses to the level 3 cache that went on to memory.",
        "Below 30 %.", "Use data again while it is cached: block or fuse loops."},
    {"dtlb_mpki", "Misses of the data TLB, which translates addresses, per thousand instructions.",
        "Below 1.", "Use huge pages, or avoid strides of a page or more."},
    {"memory_bandwidth", "An estimate of what one core reads from memory: 64 bytes for each level 3 "
        "miss, per CPU second. Prefetches and write-backs are missing from it.",
        "Times the busy cores, well below the node's peak.",
        "Near the peak, more cores will not help: move less data."},
    {"icache_mpki", "Misses of the instruction cache per thousand instructions.", "Below 5.",
        "Try profile-guided optimisation, or less inlining and unrolling."},
    {"itlb_mpki", "Misses of the instruction TLB per thousand instructions.", "Below 0.5.",
        "Link hot code statically, or try profile-guided optimisation."},
    {"branch_miss_ratio", "The share of branches that the CPU mispredicted.", "Below 3 %.",
        "Sort the data, or replace the branch with arithmetic."},
    {"gigaflops", "Billions of floating-point operations per CPU second, and so per core.",
        "A tenth of the core's peak is usual for real programs.",
        "Check vector_share and the miss ratios."},
    {"double_gigaflops", "The same as gigaflops, for double precision only.", NULL, NULL},
    {"single_gigaflops", "The same as gigaflops, for single precision only.", NULL, NULL},
    {"vector_share", "The share of all instructions that are vector instructions.",
        "Above 20 % in numerical loops.",
        "Compile with -O3 -march=native, and read the compiler's vectorisation report."},

    {"instances", "How many threads the row stands for. A new thread continues the row of an ended "
        "one that had the same start routine.", NULL, NULL},
    {"lifetime", "Seconds from the start of a thread to its end.", NULL, NULL},
    {"cpu_time", "Seconds that a thread spent on a core, spinning included.", NULL, NULL},
    {"work_time", "The CPU time of a thread outside MPI and the OpenMP runtime, from samples.",
        "About equal for the threads of a team.", "See `--view openmp` and `--view serial`."},
    {"openmp_wait_time", "The CPU time of a thread in the OpenMP runtime, from samples: spinning at "
        "barriers and locks, and handing out work. Once the thread falls asleep, it adds nothing.",
        "Small beside work_time.", "See `--view openmp` and `--view serial`."},
    {"busy_threads", "How many threads of a rank worked at once, or were ready to. Threads in MPI, "
        "asleep, or spinning in the OpenMP runtime are not busy.", "As many as the rank has cores.",
        "`--view serial` names the functions that run alone."},
    {"threads", "How many threads were busy at once.", NULL, NULL},
    {"cores", "How many logical CPUs the threads were allowed to run on.", NULL, NULL},
    {"overlapping", "Whether several ranks may run on the same CPUs. That is harmless while the "
        "CPUs suffice for their threads.", NULL, NULL},
    {"oversubscribed", "Whether more threads were busy than they had CPUs.", "No.",
        "Use fewer ranks or threads, or give each rank its own cores: with Open MPI, `--map-by "
        "slot:PE=THREADS`; with Slurm, `--cpus-per-task`."},
    {"imbalance", "The elapsed time that a parallel region would save if all threads of the team "
        "worked for equally long.", "Under a tenth of the region's time.",
        "Try schedule(dynamic) or schedule(guided), or shorten critical and single sections."},
    {"imbalance_share", "The imbalance of a parallel region, as a share of its time.", NULL, NULL},

    {"object", "What was waited for: a file, a global variable, or a lock that has a number in the "
        "order of each rank's first waits.", NULL, NULL},
    {"waits", "How many times a thread had to wait.", NULL, NULL},
    {"holder_function", "The function that held a lock while this path waited for it.", NULL, NULL},
    {"holder_file", "The source file in which the holder released the lock.", NULL, NULL},
    {"holder_line", "The line on which the holder released the lock.", NULL, NULL},
    {"holder_path", "The call path on which the holder released the lock.", NULL, NULL},
    {0},
};
/* clang-format on */
