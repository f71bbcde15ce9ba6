/* Function names and source paths as people write them. Results are to be freed. */
#ifndef RANKPROF_PROFILE_SYMBOLS_NAMES_H
#define RANKPROF_PROFILE_SYMBOLS_NAMES_H

#include "profile/utility.h"

/* Whether the symbol holds a C++ or Fortran scope. */
bool is_mangled(const char *symbol);

/* "mesh::Grid::refine" or "solver::step", without parameters or the marks of the compiler's clones.
 * The body of an OpenMP region keeps its "._omp_fn.N". */
char *readable_name(const char *symbol);

/* Joins a relative path to the directory, which may be NULL, and takes out "." and "..". */
char *clean_path(const char *directory, const char *path);

#endif
