/* Finds the installed libraries, and loads the analyses of --collect. */
#include "record/session/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "directories.h"
#include "record/extension.h"
#include "record/session/state.h"

const struct link_map *library_at(const void *address)
{
    Dl_info unused;
    struct link_map *object = NULL;
    return address && dladdr1(address, &unused, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

const struct link_map *library_self(void)
{
    return library_at(&session);
}

void library_path(char *path, size_t size, const char *name)
{
    const char *own = library_self() ? library_self()->l_name : "";
    const char *slash = strrchr(own, '/');
    if (!slash)
        snprintf(path, size, "%s/%s", LIBRARY_DIRECTORY, name);
    else if (*own == '/')
        snprintf(path, size, "%.*s/%s", (int)(slash - own), own, name);
    else if (snprintf(path, size, "%s/%.*s/%s", session.start_directory, (int)(slash - own), own,
                      name) >= (int)size)
        *path = '\0';
}

static void start_extension(const struct collection_description *collection)
{
    char path[PATH_MAX];
    library_path(path, sizeof path, collection->object);
    /* A program that holds the recorder cannot tell where the installation has been moved. */
    void *handle = dlopen(collection->object, RTLD_NOW | RTLD_NOLOAD);
    if (!handle)
        handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    void (*start)(const struct recorder_services *) =
        handle ? dlsym(handle, "rankprof_extension_start") : NULL;
    const char *problem = dlerror();
    if (start)
        start(&recorder_services);
    else if (!problem)
        session_warn(collection->name, "add %s to LD_PRELOAD, or use rankprof run", path);
    else
        session_warn(collection->name, "not available in this installation: %s", problem);
}

void library_start_extensions(int rank)
{
    static bool started;
    if (started || !run_options_collect_on(&session.options, rank))
        return;
    started = true;
    for (size_t i = 0; i < COLLECTION_COUNT; i++)
        if (session.options.collect[i])
            start_extension(&collections[i]);
}
