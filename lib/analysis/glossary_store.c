/* The columns of rankprof list. */
#include "analysis/glossary.h"

const struct glossary_entry glossary_store[] = {
    {"result", "The directory or merged file that holds a launch.", NULL, NULL},
    {"id", "In `rankprof list`, what --launch takes. In SQL, the number of a row.", NULL, NULL},
    {"efficiency",
     "In `rankprof list`, the parallel efficiency of the job that used the most time.",
     "80 % or more.", "`rankprof report` says where the rest went."},
    {0},
};
