/* Where this installation's libraries are. */
#ifndef RANKPROF_INSTALLATION_H
#define RANKPROF_INSTALLATION_H

/* The path of one of our libraries, to be freed. It is found from this executable's own place, so
 * an installation can be moved. */
char *installed_library(const char *name);

#endif
