/* Choosing functions by name and by group. */
#ifndef RANKPROF_ANALYSIS_FUNCTIONS_H
#define RANKPROF_ANALYSIS_FUNCTIONS_H

#include <stdbool.h>

/* Stands between the names of a call path in --function, as it does in TAU. */
#define PATH_SEPARATOR " => "

/* Whether a function is the one that a user named: whatever the letter case, with * and ? as
 * wildcards, and with or without its namespaces, modules, template arguments and parameters. */
bool function_matches(const char *pattern, const char *function);

/* The name without parameters, template arguments and outer namespaces, to be freed:
 * "Pair::compute" for "lammps::Pair<3>::compute(int) const". A few short template arguments of
 * the function itself stay, as in "Pair::eval<1, 0>". */
char *function_short_name(const char *function);

/* "point-to-point", "collective", "one-sided", "io" or "management". */
const char *mpi_function_group(const char *function);

#endif
