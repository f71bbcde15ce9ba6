/* Has a second copy of the C library, in a namespace of its own, create the thread. Since glibc
 * 2.34 the loader keeps the threads and their storage for all copies. */
#include "record/hidden_thread.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <grp.h>
#include <locale.h>
#include <stdatomic.h>
#include <unistd.h>

#include "record/next_function.h"
#include "record/sampling/sampling.h"

/* What the thread calls, besides functions on text and bytes. A stand-in for one of these, such as
 * an I/O tracer's, may allocate. */
/* clang-format off */
static const char *const system_functions[] = {
    "access", "bind", "clock_gettime", "close", "fcntl", "fstat", "ftruncate", "getpid", "getrusage",
    "getuid", "ioctl", "mkdir", "mmap", "mremap", "munmap", "open", "pwrite", "read", "readlink",
    "sched_getaffinity", "socket", "stat", "sync_file_range", "syscall", "unlink", "usleep", "write",
    NULL,
};
/* clang-format on */

static _Atomic pid_t hidden_in;

/* The C library's path, or NULL if one of its functions has a stand-in. */
static const char *plain_library(void)
{
    void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *create = dlsym(library, "pthread_create");
    bool plain = create == dlsym(RTLD_NEXT, "pthread_create");
    for (const char *const *name = system_functions; plain && *name; name++)
        plain = dlsym(library, *name) == dlsym(RTLD_DEFAULT, *name);
    dlclose(library);
    Dl_info found;
    return plain && dladdr(create, &found) ? found.dli_fname : NULL;
}

/* This sets up the thread's character tables in the program's copy, and keeps strerror from loading
 * translations. The C locale is not allocated. */
static void *run(void *routine)
{
    uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    return ((void *(*)(void *))routine)(NULL);
}

bool hidden_thread_create(pthread_t *thread, void *(*routine)(void *))
{
    const char *path = plain_library();
    void *copy = path ? dlmopen(LM_ID_NEWLM, path, RTLD_LAZY) : NULL;
    __typeof__(pthread_create) *create = copy ? dlsym(copy, "pthread_create") : NULL;
    dlerror();
    if (!create || create(thread, NULL, run, (void *)routine) != 0)
        return false;
    hidden_in = getpid();
    return true;
}

static void *do_nothing(void *unused)
{
    return unused;
}

void hidden_thread_reveal(void)
{
    pthread_t thread;
    if (hidden_in == getpid() && thread_create_unrecorded(&thread, NULL, do_nothing, NULL) == 0) {
        pthread_join(thread, NULL);
        hidden_in = 0;
    }
}

/* The C library changes the credentials of all threads only if it believes that there are several.
 * These calls often follow a fork, where dlsym is not safe. */
#define REVEALING(name, parameters, ...)                       \
    static __typeof__(name) *next_##name(void)                 \
    {                                                          \
        return NEXT(name);                                     \
    }                                                          \
    __attribute__((constructor)) static void find_##name(void) \
    {                                                          \
        (void)next_##name();                                   \
    }                                                          \
    EXPORTED int name parameters                               \
    {                                                          \
        hidden_thread_reveal();                                \
        return next_##name()(__VA_ARGS__);                     \
    }

REVEALING(setuid, (uid_t user), user)
REVEALING(seteuid, (uid_t user), user)
REVEALING(setreuid, (uid_t real, uid_t effective), real, effective)
REVEALING(setresuid, (uid_t real, uid_t effective, uid_t saved), real, effective, saved)
REVEALING(setgid, (gid_t group), group)
REVEALING(setegid, (gid_t group), group)
REVEALING(setregid, (gid_t real, gid_t effective), real, effective)
REVEALING(setresgid, (gid_t real, gid_t effective, gid_t saved), real, effective, saved)
REVEALING(setgroups, (size_t count, const gid_t *groups), count, groups)
REVEALING(initgroups, (const char *user, gid_t group), user, group)
