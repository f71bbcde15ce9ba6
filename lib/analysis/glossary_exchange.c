/* The terms of the clusters view and of imported profiles. */
#include "analysis/glossary.h"

const struct glossary_entry glossary_exchange[] = {
    {"cluster",
     "A group of ranks that spend their time alike, numbered from the largest. Ranks are told "
     "apart once their time in a function, at an MPI call site or outside MPI differs by 5 % of "
     "the elapsed time.",
     "One cluster, or one for each role that the program gives its ranks.",
     "Read what sets the clusters apart, then look at one of them with --ranks."},
    {"members", "The ranks in a cluster.", NULL, NULL},
    {"outlier",
     "Whether a cluster is a single rank beside a group of three or more, or holds less than 1 % "
     "of the ranks.",
     "No outliers, unless a rank has a job of its own, such as output.",
     "If the outliers share a host in the ranks view, suspect that node. Otherwise look at the "
     "work that the program gives them."},
    {"difference",
     "What sets a cluster apart: its mean times that differ most from those of the largest "
     "cluster.",
     NULL, NULL},
    {"groups", "The groups that TAU gave a timer, separated by '|'. --group chooses by them.", NULL,
     NULL},
    {"occurrences", "How many values the program handed to TAU for a user event.", NULL, NULL},
    {0},
};
