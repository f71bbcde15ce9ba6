/* The columns and findings of the efficiency, waits and findings views, and of rankprof diff. */
#include "analysis/glossary.h"

const struct glossary_entry glossary_advice[] = {
    /* The efficiency view */
    {"factor", "One of the efficiencies. Each is the product of those one level below it.", NULL,
     NULL},
    {"hybrid_efficiency",
     "The share of all threads' time that is useful work, in a run with several threads per rank. "
     "It is the parallel efficiency times the thread efficiency.",
     "80 % or more.", "Follow the lowest factor below it."},
    {"balance_between_nodes",
     "The mean time outside MPI of all ranks, divided by that of the ranks on the busiest node.",
     "90 % or more. It is 100 % on one node.",
     "Some nodes have more work or are slower. Place the ranks round-robin, or look for a slow "
     "node."},
    {"balance_within_nodes",
     "The mean time outside MPI on the busiest node, divided by that of the busiest rank.",
     "90 % or more.", "Share the work more evenly between the ranks."},
    {"serialisation_efficiency",
     "What is lost because ranks wait for each other in turn, although they have equal work in "
     "all. It is an estimate.",
     "90 % or more.",
     "See in the waits view who waits for whom. Send earlier, or balance each step and not only "
     "the total."},
    {"transfer_efficiency", "What is lost to moving data when no rank is late. It is an estimate.",
     "90 % or more.", "Send fewer and larger messages, send less, or use fewer ranks."},
    {"thread_efficiency",
     "The share of a rank's time outside MPI in which its threads work. It is estimated from "
     "samples.",
     "80 % or more.",
     "Follow the lower of its two factors, or use more ranks with fewer threads each."},
    {"serial_region_efficiency",
     "What is lost because one thread works outside the parallel regions while the others have "
     "nothing to do.",
     "90 % or more.", "The serial view names the functions. Put them into parallel regions."},
    {"parallel_region_efficiency",
     "What is lost to other idleness of threads: unequal shares of a loop, locks, sleeps, and "
     "waiting for a core.",
     "90 % or more.", "See the openmp and binding views, and run with --collect locks."},
    {"rating", "A word for an efficiency: good from 80 %, fair from 65 %, and poor below.", NULL,
     NULL},
    {"title", "The name of a factor or a finding, as a heading.", NULL, NULL},
    /* The waits view */
    {"transfer_time",
     "The time that an MPI call would take if no rank were late, estimated from the shortest call "
     "of the same kind and size.",
     "Small beside the elapsed time.", "Send fewer and larger messages, or less data."},
    {"awaited_rank",
     "The rank that the longest waiter waits for directly. It may itself be waiting for the late "
     "ranks.",
     NULL, NULL},
    {"late_ranks",
     "The ranks at the start of a chain of waits: they are late because they were busy.", NULL,
     NULL},
    {"late_job", "The job to which the late ranks belong.", NULL, NULL},
    {"rotating",
     "Whether the late rank changes from step to step. The totals may then look balanced although "
     "every step is not.",
     NULL, NULL},
    {"cause_function",
     "The function in which the late ranks spend the time for which the others wait.", NULL, NULL},
    {"cause_file", "The source file in which the late ranks spend their extra time.", NULL, NULL},
    {"cause_line", "The source line at which the late ranks spend most of their extra time.", NULL,
     NULL},
    {"cause_path",
     "The calls that lead to the function in which the late ranks spend their extra time.", NULL,
     NULL},
    {"cause_seen",
     "Whether the cause was observed. If not, the late ranks used no CPU time there or were not "
     "sampled, and the cause is the MPI call at which their delay ends.",
     "True.", "Run with --collect locks, which records sleeps and file I/O."},
    {"wait_at_barrier", "Ranks wait in MPI_Barrier or MPI_Win_fence until the last one arrives.",
     "Next to no waiting.",
     "Shorten the late ranks' work. Removing the barrier usually only moves the wait to the next "
     "call."},
    {"wait_at_collective",
     "Ranks wait in a call such as MPI_Allreduce or MPI_Alltoall, which cannot end before the last "
     "rank has joined it.",
     "Next to no waiting.", "Balance the work that comes before the call."},
    {"wait_at_finalize", "Ranks have finished, and wait in MPI_Finalize for those that have not.",
     "Next to no waiting.", "Balance the work that comes after the last message."},
    {"late_broadcast", "Ranks wait in a broadcast or scatter because its root is late.",
     "Next to no waiting.",
     "Share the root's work among the ranks, or let it prepare the data earlier."},
    {"early_reduce", "The root of a reduction or gather waits for ranks that are late.",
     "Next to no waiting.",
     "Balance the work before it, or use MPI_Ireduce and collect the result later."},
    /* The findings view */
    {"gain",
     "The elapsed time that mending a finding may save. It is an estimate, and the gains of "
     "several findings need not add up.",
     NULL, NULL},
    {"gain_fraction", "The gain as a share of the run's time.", NULL, NULL},
    {"message", "What was seen: who spends the time, and where.", NULL, NULL},
    {"advice", "What to try.", NULL, NULL},
    {"evidence", "The view that shows the figures behind a finding.", NULL, NULL},
    {"load_imbalance",
     "Some ranks have more work than others, which then wait for them in MPI. The time shows in "
     "MPI calls, but the cause is in the late ranks' own code.",
     "All ranks reach each synchronisation at about the same time.",
     "Divide the work by its cost, not by its count. If the late rank changes from step to step, "
     "rebalance as the run goes on, synchronise less often, and check that no other process shares "
     "the cores."},
    {"late_sender", "A rank waits for a message that its sender has not sent yet.",
     "Messages are sent before they are needed.",
     "Send as soon as the data is ready. Post MPI_Irecv early, and do other work before MPI_Wait."},
    {"late_receiver",
     "A large or synchronous send cannot end before its receiver asks for it, and the receiver is "
     "late.",
     "Receives are posted before their sends.",
     "Post the receive earlier, or send with MPI_Isend and wait later."},
    {"small_messages",
     "Each message has a fixed cost, however little it carries. Very many tiny ones spend their "
     "time on that cost.",
     "Messages of some kilobytes or more.",
     "Pack the values for one destination into one message. Combine several reductions into one "
     "call on an array."},
    {"many_barriers",
     "Each MPI_Barrier or MPI_Win_fence costs a round of messages, even if no rank is late. Very "
     "many of them add up.",
     "Barriers are rare.",
     "Remove those that the result does not need. Messages and other collectives need no barrier "
     "before or after them."},
    {"repeated_setup",
     "Communicators, datatypes or windows are created and freed again and again. That costs far "
     "more than using them.",
     "Each is created once.", "Create it before the loop, and keep it."},
    {"polling",
     "A rank asks again and again whether a message has come, with MPI_Test or MPI_Iprobe, and "
     "nearly always in vain.",
     "Tests are rare beside the useful work between them.",
     "Test less often. If the rank has nothing else to do, a blocking call is simpler, but only an "
     "earlier sender saves time."},
    {"rank_bottleneck",
     "Many ranks bring their data or requests to one rank, which serves them one at a time.",
     "The serving rank is mostly idle.",
     "Move its work to the other ranks, make the tasks larger, or use several servers."},
    {"slow_node",
     "All ranks of a node take longer over the same code than those elsewhere. The node may be "
     "overheated, short of memory or shared, or its ranks may have more work.",
     "All nodes are equally fast.",
     "Run again without that node. If the slowness goes with it, tell your site."},
    {"slow_startup",
     "Much time passes before MPI_Init returns. It counts against your allocation, but is no part "
     "of the elapsed time in the other views.",
     "Under a second, or small beside the run.",
     "Do not let every rank read the same files or load libraries from a shared file system. For a "
     "slow MPI_Init, ask your site about the launcher."},
    {"small_io",
     "Files are read or written in very many small pieces, and each costs a request to the file "
     "system.",
     "A megabyte or more in each call.",
     "Gather the data in a buffer, or use collective calls such as MPI_File_write_all, which do so "
     "for you."},
    {"serial_io", "One rank at a time reads or writes, while the others wait.",
     "All ranks do their I/O at once, or it takes little time.",
     "Use collective MPI-IO or a library such as parallel HDF5, write in binary, or write less "
     "often."},
    {"file_io",
     "Much of the time goes to reading and writing files without MPI, or to turning numbers into "
     "text and back.",
     "Under 10 % of the time.",
     "Keep files open, move large blocks in binary, and write less often. --collect locks shows "
     "each file's calls and bytes."},
    {"serial_section",
     "One thread of a rank, or one rank of the job, works while the others have nothing to do. "
     "More cores do not shorten this part, so it comes to dominate.",
     "Under 1 % of the work is serial.",
     "Parallelise the function that the finding names, or overlap it with other work."},
    {"thread_imbalance",
     "The threads of an OpenMP parallel region get unequal work, and wait at its end for the "
     "busiest.",
     "All threads finish together.",
     "Use schedule(dynamic) or schedule(guided), or collapse nested loops to have more iterations "
     "to share."},
    {"openmp_overhead",
     "Starting a team of threads and waiting for it costs a microsecond or more. Parallel regions "
     "with less work than that spend their time in the OpenMP runtime.",
     "A region has a hundred microseconds of work or more.",
     "Parallelise an outer loop, join neighbouring regions, or add an if clause for short loops."},
    {"lock_contention",
     "Threads wait for a lock that another holds, so they work one after the other.",
     "Next to no waiting for locks.",
     "Do less under the lock, use one lock for each part of the data, or let each thread keep its "
     "own results and combine them at the end."},
    {"oversubscription",
     "More busy threads than cores share a set of cores, so they take turns. The usual causes are "
     "too many ranks or threads, and a binding that puts several on one core.",
     "A core for each busy thread.",
     "Make ranks per node times threads per rank equal the node's cores, and check the binding "
     "view."},
    {"shared_cores",
     "Ranks were ready to run but had to wait for a core, which other processes were using, or "
     "their own threads if those are not bound.",
     "Next to no time in the kernel's run queue.",
     "Run on nodes of your own, not on a login node. Look for stray processes with top. Bind "
     "threads with OMP_PROC_BIND=spread."},
    {"low_ipc",
     "A function finishes few instructions in each clock cycle, so the core mostly waits.",
     "One instruction per cycle or more.",
     "Run with --collect memory-access. If memory is not the cause, look for divisions and "
     "unpredictable branches."},
    {"cache_misses",
     "A function is slow, and many of its accesses to the last cache go on to main memory.",
     "Data is used again while it is still in a cache.",
     "Run with --collect memory-access, which names the loop and the cure."},
    /* Words that the advice uses */
    {"sampling",
     "Interrupting each thread at regular intervals of CPU time, and noting where it is. A "
     "function that gets a third of the samples took about a third of the time.",
     "Some hundred samples in each row that you care about.",
     "Run for longer, or raise --sample-rate."},
    {"collective",
     "An MPI call that all ranks of a communicator make together, such as MPI_Allreduce or "
     "MPI_Bcast. Its time includes waiting for ranks that come late.",
     NULL, "--view waits tells the waiting from the transfer."},
    {"latency", "The fixed time of a message, however small it is.",
     "About a microsecond on a cluster's network.", "Send fewer and larger messages."},
    {"vectorisation",
     "Doing one operation on several neighbouring values with a single instruction. The compiler "
     "does so where it can prove that the result is the same.",
     "The hottest loops are vectorised.",
     "Compile with -O3 -march=native, and let the innermost loop run over neighbouring elements."},
    {"strong_scaling",
     "Running the same problem on more ranks. Ideally, twice the ranks halve the time.", NULL,
     "Measure it with rankprof diff on runs of several sizes."},
    {"weak_scaling", "Growing the problem with the ranks. Ideally, the time stays the same.", NULL,
     "Measure it with rankprof diff --weak."},
    /* rankprof diff */
    {"asleep, blocked or not sampled",
     "In a comparison, the time outside MPI that no sample accounts for.", "Small.",
     "Run with --collect locks, which names the lines that sleep."},
    {"run", "The result directory or merged file, as given on the command line.", NULL, NULL},
    {"startup", "The mean time from a process's start to the end of MPI_Init.",
     "Under a second, or small beside the run.", "See slow_startup."},
    {"shutdown",
     "The mean time in MPI_Finalize, which includes waiting for ranks that have not finished.",
     "Under a second.", "See wait_at_finalize."},
    {"time_before",
     "The mean time per rank in the first run: elapsed time for an MPI call, and CPU time over all "
     "threads for other code.",
     NULL, NULL},
    {"time_after", "The mean time per rank in the last run, measured like time_before.", NULL,
     NULL},
    {"calls_before", "The number of calls in the first run, over all ranks.", NULL, NULL},
    {"calls_after", "The number of calls in the last run, over all ranks.", NULL, NULL},
    {"change", "The later time less the earlier one. A negative change is a gain.", NULL, NULL},
    {"change_fraction", "The change in elapsed time, as a share of the first run's.", NULL, NULL},
    {"speedup",
     "How many times as fast a run is as the first. Under weak scaling, it is multiplied by the "
     "growth of the problem.",
     "Near the ideal speed-up.",
     "See which call paths lose it, with rankprof diff --view scaling-loss."},
    {"ideal_speedup", "A run's ranks divided by those of the smallest run.", NULL, NULL},
    {"scaling_efficiency", "The speed-up divided by the ideal one.", "80 % or more.",
     "Below about 70 %, more ranks mostly burn allocation. Use fewer, or mend the call paths that "
     "lose the scaling."},
    {"scaling_loss",
     "The share of the largest run's time that a call path takes above what perfect scaling would "
     "leave it. The losses add up to what the scaling efficiency lacks of 100 %.",
     "Near 0.",
     "In your own code, the work is repeated on each rank. In an MPI call, see the waits view of "
     "the largest run."},
    {"before", "The values of a setting that only the first run had.", NULL, NULL},
    {"after", "The values of a setting that only the last run had.", NULL, NULL},
    {"unchanged", "The values of a setting that both runs had.", NULL, NULL},
    {"shortest_before",
     "The shortest call of this function and size in the first run. It has not waited, so it shows "
     "the speed of the transport.",
     NULL, NULL},
    {"shortest_after", "The shortest call of this function and size in the last run.", NULL, NULL},
    {"mean_before",
     "The mean time of one call of this function and size in the first run, with its waiting.",
     NULL, NULL},
    {"mean_after",
     "The mean time of one call of this function and size in the last run, with its waiting.", NULL,
     NULL},
    {"slowdown",
     "How many times as long the shortest call of a function and size takes in the last run as in "
     "the first.",
     "Near 1.",
     "If it is large for all sizes, MPI may have fallen back to TCP. Compare the tuning variables, "
     "libraries and hosts."},
    {"notable",
     "Whether a change is more than chance explains. For code, it is 0.5 % of the run or more, and "
     "beyond the uncertainty of the samples. For messages, the shortest of many differs threefold.",
     NULL, NULL},
    {0},
};
