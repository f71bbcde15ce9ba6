/* Works for a while without MPI, does what its argument says, and prints whether the C library
 * still takes it for a single thread. With -DTRACER it has a pwrite of its own. With -DWATCHFUL
 * it ends with status 7 if another thread allocates or takes a lock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <grp.h>
#include <link.h>
#include <locale.h>
#include <pthread.h>
#include <rankprof.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef TRACER
ssize_t pwrite(int descriptor, const void *bytes, size_t count, off_t offset)
{
    void *volatile record = malloc(count);
    free(record);
    return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
}
#endif

#ifdef WATCHFUL
#define WATCH(type, name, parameters, ...)  \
    type name parameters                    \
    {                                       \
        static __typeof__(name) *next;      \
        if (gettid() != getpid())           \
            syscall(SYS_exit_group, 7);     \
        if (!next)                          \
            next = dlsym(RTLD_NEXT, #name); \
        return next(__VA_ARGS__);           \
    }

typedef int module_visitor(struct dl_phdr_info *, size_t, void *);
WATCH(void *, malloc, (size_t size), size)
WATCH(void *, calloc, (size_t count, size_t size), count, size)
WATCH(void *, realloc, (void *block, size_t size), block, size)
WATCH(void *, aligned_alloc, (size_t alignment, size_t size), alignment, size)
WATCH(int, pthread_mutex_lock, (pthread_mutex_t * mutex), mutex)
WATCH(int, dl_iterate_phdr, (module_visitor * visit, void *context), visit, context)
#endif

__attribute__((noinline)) static void allocate(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;) {
        for (size_t size = 1; size < 10000; size++) {
            void *volatile block = malloc(size);
            free(block);
        }
    }
}

#define IF_ASKED(name, ...)       \
    if (strcmp(what, #name) == 0) \
    return name(__VA_ARGS__)

static int act(const char *what)
{
    IF_ASKED(setuid, 7);
    IF_ASKED(seteuid, 7);
    IF_ASKED(setreuid, 7, 8);
    IF_ASKED(setresuid, 7, 8, 9);
    IF_ASKED(setgid, 7);
    IF_ASKED(setegid, 7);
    IF_ASKED(setregid, 7, 8);
    IF_ASKED(setresgid, 7, 8, 9);
    IF_ASKED(setgroups, 1, &(gid_t){7});
    IF_ASKED(initgroups, "root", 7);
    IF_ASKED(raise, SIGSEGV);
    IF_ASKED(pause);
    return 0;
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    rankprof_region_begin("work");
    allocate();
    rankprof_region_end("work");
    if (argc > 1 && act(argv[1]) != 0)
        return 1;
    printf("%d\n", __libc_single_threaded);
    fflush(stdout);
    if (argc > 2)
        pause();
}
