/* The terms of the status and timeline views. */
#include "analysis/glossary.h"

const struct glossary_entry glossary_process[] = {
    {"snapshot",
     "A copy of a rank's profile that is saved while the job runs. After a kill that a rank cannot "
     "catch, the report shows its last snapshot.",
     NULL, NULL},
    {"snapshot_age", "How long ago the oldest snapshot of these ranks was saved.",
     "In a running job it is under 1 s or a tenth of the elapsed time, and under 2 minutes.",
     "For fresher ones, run with --snapshot-interval."},
    {"waits_for", "The peers and tags of the messages that a call has not yet finished with.", NULL,
     NULL},
    {"time_in_call",
     "How long the MPI call had lasted at the last snapshot, on the rank that had waited longest.",
     "It is no longer than one step of the program.",
     "Look at the ranks that are somewhere else: the others are waiting for them."},
    {"deadlocked",
     "These ranks are part of a cycle in which each waits for a message to or from the next, so "
     "none can go on.",
     "It is false.",
     "Post the receives first with MPI_Irecv, or use MPI_Sendrecv. A blocking send may wait until "
     "its receive is posted, and does so for large messages."},
    {"start", "When this stretch of the run begins, counted from the end of MPI_Init.", NULL, NULL},
    {"duration", "How long this stretch of the run lasts.", NULL, NULL},
    {"memory", "The physical memory that a rank holds, as a mean over the ranks.",
     "It levels off, and all ranks of a node together fit into the node's memory.",
     "Steady growth is a leak, and ends in a kill for lack of memory. Look for what each step "
     "allocates and does not free."},
    {"max_memory", "The physical memory of the rank that holds the most.",
     "It is close to the mean.",
     "Look for data that one rank gathers from all others, and spread it or write it in parts."},
    {"max_memory_rank", "The rank that holds the most memory.", NULL, NULL},
    {0},
};
