/* The terms of the basic views. */
#include "analysis/glossary.h"

#define LABEL(name, text)             \
    {                                 \
        .term = name, .meaning = text \
    }

const struct glossary_entry glossary_reports[] = {
    /* The run as a whole. */
    {"parallel_efficiency",
     "The share of the ranks' time that goes into computing, and not into MPI. It is load_balance "
     "times communication_efficiency.",
     "80 % or more is good, 65 % or more is fair, and less is poor.",
     "Work on the lower of its two factors. If neither can be raised, fewer ranks would do the job "
     "for less."},
    {"load_balance",
     "How evenly the ranks share the computing: the mean time outside MPI, divided by that of the "
     "busiest rank. At 50 %, the average rank waits for half of the time that the busiest "
     "computes.",
     "90 % or more.",
     "Find the busy ranks and their extra work with `--view waits` or `--view hotspots`, then "
     "split "
     "the work by its cost, not by its size."},
    {"communication_efficiency",
     "The share of the run that even the busiest rank spends outside MPI. The rest goes to moving "
     "data, and to waiting for ranks that take turns at being late.",
     "90 % or more.",
     "`--view sites` shows the calls that cost most. Send fewer and larger messages, remove "
     "needless "
     "barriers, or compute while messages travel."},
    {"mpi_fraction", "The share of the elapsed time that is spent inside MPI calls.", "Under 20 %.",
     "Most MPI time is waiting for other ranks, not moving data. `--view waits` tells which, and "
     "for whom."},
    LABEL("verdict",
          "The parallel efficiency in a word: good from 80 %, fair from 65 %, else poor."),
    LABEL("main_loss",
          "The factor that lowers the parallel efficiency most. The summary names none "
          "when less than 5 % is lost."),
    {"elapsed",
     "Wall-clock time from the end of MPI_Init to the start of MPI_Finalize, less the time with "
     "recording paused. For a job it is that of the slowest rank; with `--region`, the time in "
     "that region.",
     "Less than in the run that you compare it with.", "`rankprof diff` shows what changed."},
    {"complete", "Whether every rank left a profile and ran to its end.", "true",
     "The warnings tell which ranks did not, and `rankprof status` where they were. The figures "
     "cover what was recorded."},
    {"ranks_missing",
     "How many ranks have no profile, because they were not profiled or their file is unreadable.",
     "0, unless you chose to profile only some ranks.",
     "Check that the output directory is shared by all nodes and has space. The figures cover the "
     "other ranks."},
    LABEL("warnings", "Sentences on the ranks that are missing, crashed or were interrupted."),
    LABEL("limits", "The parts of the profiler that were off or limited in this run, and why."),
    {"init_time",
     "Time in MPI_Init, which is no part of the elapsed time. For a job it is that of "
     "the slowest rank.",
     "A few seconds at most, and small beside the elapsed time.",
     "Do more work in each launch, or ask your site about the start-up of its MPI."},
    {"finalize_time", "Time in MPI_Finalize, which is no part of the elapsed time.",
     "Under a second.", "A long time means that the rank ended early and waited for the others."},
    LABEL("started", "When the job's first profiled rank started, in UTC."),
    LABEL("launch", "The identifier of one mpirun and all that it spawned. `rankprof list` shows "
                    "the launches in a directory, and `--launch` picks one."),
    LABEL("imported_from", "The tool that measured an imported profile."),
    LABEL("label", "The text given to `rankprof run --label`."),
    LABEL("program", "The executable that was profiled."),
    LABEL("command", "The program with its arguments."),
    LABEL("batch_system", "The scheduler that ran the job, such as PBS or Slurm."),
    LABEL("batch_job", "The scheduler's identifier of the job."),
    LABEL("nodes", "How many machines the ranks ran on."),
    LABEL("jobs", "How many jobs the launch has: the launched one and those that it spawned."),

    /* Processes. */
    LABEL("job", "The processes that share one MPI_COMM_WORLD. Job 0 was launched; later ones were "
                 "started by MPI_Comm_spawn, and are numbered in order of time."),
    LABEL("rank", "One process of an MPI program, by its number in MPI_COMM_WORLD, from 0."),
    LABEL("ranks", "The ranks that the row is about, or how many they are."),
    LABEL("rank_list", "The ranks in the row. 0-7 is a range, and 0-63:8 is every eighth rank in "
                       "one. `--ranks` takes the same form."),
    LABEL("thread", "A thread of a process. Thread 0 is the main thread."),
    LABEL("host", "The name of the machine that a rank ran on."),
    LABEL("pid", "The operating system's number for the process."),
    {"state",
     "How far a process got: finished, running, interrupted (by a signal, a crash or MPI_Abort), "
     "or missing if it left no readable profile.",
     "finished", "`rankprof status` shows where the others were."},
    LABEL("in_call", "The MPI call that an unfinished rank was in at its last snapshot."),
    LABEL("ending",
          "What interrupted a rank, such as SIGSEGV or MPI_Abort; for a missing rank, what "
          "is wrong with its file."),
    {"compute_time", "A rank's elapsed time outside MPI calls.", "About equal on all ranks.",
     "The ranks with the most make the others wait. `--view hotspots --ranks N` shows what they "
     "do."},
    {"mpi_time",
     "Time inside MPI calls, both waiting and moving data, without MPI_Init and MPI_Finalize. A "
     "rank's is the sum over its threads or, where they may call MPI at once, that of the thread "
     "with the most.",
     "Small beside the elapsed time.",
     "Look at the ranks with the least: they are the late ones, for which the others wait."},
    {"peak_memory",
     "The most resident memory that a rank used. For a job it is that of the "
     "largest rank.",
     "Below the node's memory divided by its ranks, and shrinking as ranks are added.",
     "If one rank needs far more, look for data that is gathered there. `--view timeline` shows "
     "growth."},
    {"cpus", "The processors that the process or thread was allowed to run on.",
     "Different for each rank of a node, with one for each thread.",
     "Bind the ranks, for example with `mpirun --bind-to core` or `srun --cpu-bind=cores`."},
    {"user_time",
     "CPU time in the program and its libraries, over all threads. MPI usually spins "
     "while it waits, which counts here.",
     "Close to the elapsed time multiplied by the threads.",
     "If it is far less, the rank sleeps, waits for files or shares its cores. `--collect locks` "
     "tells where."},
    {"system_time", "CPU time that the operating system spent for the process.",
     "A few per cent of user_time.",
     "Look for many small reads and writes, or large arrays that are allocated and freed in a "
     "loop."},
    {"voluntary_switches", "How often the process gave up its core to wait for something.",
     "At most some hundreds a second.", "`--collect locks` shows what it waits for."},
    {"forced_switches", "How often the process lost its core to another.", "A few a second.",
     "Run no more ranks and threads than there are cores, and check their binding."},

    /* Places in the code. */
    LABEL("function", "A function of the program or of a library. MPI's go by their C names, in "
                      "Fortran too. Code without symbols is shown as a library and an offset."),
    LABEL("caller", "The function that makes the call."),
    LABEL("file", "The source file. It is known for code that was compiled with -g."),
    LABEL("line", "The line in the source file. For a whole function, it is the line with the most "
                  "time."),
    LABEL("text", "The source code on the line."),
    LABEL("path", "The chain of calls that led here. JSON and CSV give the outermost function "
                  "first; text gives the innermost first, as in `halo < step < main`."),
    LABEL("depth", "How many levels lie above the row in its tree."),
    LABEL("module", "The executable or shared library that holds the code."),
    LABEL("group", "The kind of function, for `--group`: user, openmp or mpi, and within mpi "
                   "point-to-point, collective, one-sided, io or management."),
    LABEL("region", "A phase that the program marked with rankprof_region_begin and "
                    "rankprof_region_end. `--region NAME` narrows a view to it."),
    LABEL("region_path", "A region with those around it, as in solve/halo. `--region` takes this "
                         "form too."),
    LABEL("kind", "What sort of thing the row describes. Each kind of finding has its own entry."),
    LABEL("name", "The name of what the row describes, such as a communicator, file or setting."),
    LABEL("value", "The value of the setting or figure that the row names."),

    /* Times and counts. */
    {"time", "Wall-clock time, summed over the chosen ranks: 4 ranks that spend 1 s each make 4 s.",
     "Small beside the elapsed time multiplied by the ranks.",
     "Start with the largest row; `share` tells what could be gained at most."},
    {"share",
     "The row's part of the whole: of the ranks' elapsed time for MPI calls, and otherwise "
     "of all rows of the view.",
     "The largest shares belong to the computing that the program is for.",
     "Making a row twice as fast gains half of its share, so start at the top."},
    {"hotspots",
     "The functions that take most of the time. Good efficiencies mean that all ranks are busy, "
     "not that these functions are fast.",
     "The time is in the program's real work.",
     "Read the hottest loop with --view source. Compile with -O2 or more, use a tuned library if "
     "one does this job, and run with --collect memory-access to check the use of the caches."},
    {"self_time",
     "Exclusive time: in the function or line itself, without what it calls. It is CPU time "
     "estimated from samples, except for MPI calls, which are timed exactly.",
     "Most of it in the functions that do the program's real work.",
     "`--view source --function NAME` shows the lines of a hot function."},
    {"total_time",
     "Inclusive time: in the function and in everything that it calls, MPI included. Recursion "
     "counts once.",
     "Divided among the phases as you would expect.",
     "Follow the largest totals down `--view tree` until the self time is large."},
    {"code without names",
     "All the functions of a library whose names were stripped from it. --view hotspots lists "
     "them by address.",
     NULL, "--view tree shows which of your calls lead there. Install its debug symbols for more."},
    {"not on a CPU",
     "Elapsed time outside MPI in which the rank did not run, so that no sample could see it: it "
     "slept, waited for a file or a lock, or another process had its core.",
     "Under 10 %, when the summary leaves it out.",
     "`rankprof run --collect locks` names the lines that sleep or wait. `--view binding` shows "
     "ranks "
     "that share cores."},
    LABEL("not sampled",
          "Elapsed time outside MPI in a run without samples, because it was too short "
          "or sampling was off."),
    {"OpenMP waiting",
     "CPU time that threads spend spinning in the OpenMP runtime, at a barrier or between parallel "
     "regions. It does no work.",
     "Small beside the work.", "`--view openmp` and `--view serial` show why threads are idle."},
    LABEL("inclusive", "With everything that a function calls: total_time, and total_ before the "
                       "name of a counter."),
    LABEL("exclusive", "Without what a function calls: self_time, and a counter's plain name."),
    {"samples", "How often the profiler's timer found a thread in this code.",
     "400 or more, which gives the time to within 10 %.",
     "Run for longer, or raise `rankprof run --sample-rate`."},
    LABEL("total_samples", "The samples in this code and in everything that it calls."),
    {"uncertainty",
     "How far a sampled time may be from the truth, as a share of itself, with 95 % confidence: "
     "1.96 divided by the square root of its samples. MPI calls are timed exactly and have none.",
     "10 % or less.",
     "Draw no conclusion from smaller differences. Run for longer, or raise `rankprof run "
     "--sample-rate`."},
    {"calls",
     "How often an MPI function was called or a region entered, summed over the chosen "
     "ranks. Samples cannot count the calls of other functions.",
     "Under about 10,000 MPI calls a second on each rank.",
     "Combine small messages, and wait instead of testing in a loop."},
    {"time_per_call", "The mean time of one call.",
     "Some microseconds for a small message, and about a second for every few gigabytes.",
     "Far more than that is waiting, not transfer: see `--view waits`."},
    {"wait_time",
     "Time spent waiting for other ranks, or for a lock, summed over the chosen ranks.",
     "Small beside the elapsed time multiplied by the ranks.",
     "The cause is not where the wait is: look at the late rank, or at the holder of the lock."},
    LABEL("event", "Something that a counter counts, such as instructions or page faults."),

    /* Spread over ranks. */
    LABEL("min", "The smallest value on any rank. A rank of the job that never ran the code counts "
                 "with 0. It describes the time, or the column named by `--of`."),
    LABEL("mean", "The sum divided by the chosen ranks of the jobs that ran the code."),
    {"max", "The largest value on any rank.", "Close to the mean.",
     "For computing, max less mean is what perfect balance would gain. For an MPI call, the rank "
     "with the minimum is the late one."},
    {"deviation", "The standard deviation over ranks: how far a typical rank is from the mean.",
     "Under a tenth of the mean.",
     "`--view histogram --function NAME` shows whether a few ranks differ, or all."},
    LABEL("min_rank", "The rank with the smallest value."),
    LABEL("max_rank", "The rank with the largest value."),
    LABEL("min_job", "The job of min_rank."),
    LABEL("max_job", "The job of max_rank."),
    LABEL("low", "The lower edge of a bin of the histogram, which belongs to the bin."),
    LABEL("high", "The upper edge of a bin of the histogram, which belongs only to the last bin."),

    /* Messages. */
    LABEL("bytes", "An amount of data. Text uses KiB, MiB and GiB, which are powers of 1,024."),
    {"bytes_sent",
     "Count times type size, summed over calls. A collective counts the send buffer where it is "
     "significant, also in place. A persistent request counts at each start.",
     "Growing more slowly than the computing as the problem grows.",
     "Send only what the other side needs; compact subdomains have less surface."},
    LABEL("bytes_received",
          "The data that really arrived, counted on the call that posted the "
          "receive. A collective counts the receive buffer where it is significant."),
    {"messages", "The number of point-to-point messages and one-sided transfers.",
     "Few and large: each costs a microsecond or more, however small.",
     "Pack what goes to the same rank into one message."},
    LABEL("min_bytes", "The smallest message size in the row."),
    LABEL("max_bytes", "The largest message size that would fall into the row."),
    LABEL("source", "The rank that the data left, in MPI_COMM_WORLD."),
    LABEL("destination", "The rank that the data went to, in MPI_COMM_WORLD."),
    LABEL("source_job", "The job of the source."),
    LABEL("destination_job", "The job of the destination."),
    LABEL("size",
          "The number of ranks in a communicator; of both groups for an intercommunicator."),
    LABEL("constructor", "The MPI function that made the communicator."),
    LABEL("created_at", "The file and line where the communicator was made, or else the function."),

    /* MPI-IO. */
    LABEL("opens", "How often the file was opened, counting each rank."),
    LABEL("reads", "The number of MPI calls that read from the file."),
    LABEL("writes", "The number of MPI calls that wrote to the file."),
    LABEL("bytes_read", "The data read from the file through MPI."),
    LABEL("bytes_written", "The data written to the file through MPI."),
    LABEL("read_time", "Time in the calls that read from the file, summed over ranks."),
    LABEL("write_time", "Time in the calls that wrote to the file, summed over ranks."),
    {"read_rate", "Bytes per second of one rank while it reads: bytes_read divided by read_time.",
     "Multiplied by the ranks that read at once, close to the file system's speed.",
     "Read a megabyte or more at a time, with collective calls such as MPI_File_read_all."},
    {"write_rate",
     "Bytes per second of one rank while it writes: bytes_written divided by write_time.",
     "Multiplied by the ranks that write at once, close to the file system's speed.",
     "Write a megabyte or more at a time, with collective calls such as MPI_File_write_all."},
    {0},
};
