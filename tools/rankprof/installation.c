/* Finds the installed libraries. */
#include "rankprof/installation.h"

#include <string.h>

#include "directories.h"
#include "profile/utility.h"

char *installed_library(const char *name)
{
    /* What follows the directory that both configured paths share is the same after a move. */
    const char *binaries = BINARY_DIRECTORY "/", *libraries = LIBRARY_DIRECTORY "/";
    size_t shared = 0;
    for (size_t i = 0; binaries[i] && binaries[i] == libraries[i]; i++)
        if (binaries[i] == '/')
            shared = i + 1;
    char *own = realpath("/proc/self/exe", NULL);
    char *slash = own ? strrchr(own, '/') : NULL;
    for (const char *rest = binaries + shared; slash && (rest = strchr(rest, '/')); rest++)
        slash = memrchr(own, '/', (size_t)(slash - own));
    char *path = slash ? format_text("%.*s/%s%s", (int)(slash - own), own, libraries + shared, name)
                       : format_text("%s%s", libraries, name);
    free(own);
    return path;
}
