/* Allows only calls that leave code, signal handlers and threads alone. */
#include "access/system_calls.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* A thread that blocks in the engine's copy of a call could not be cancelled there. */
static bool may_transfer(const struct system_call *call)
{
    struct stat status;
    return call->is_alone ||
           (fstat((int)call->arguments[0], &status) == 0 && S_ISREG(status.st_mode));
}

bool system_call_is_safe(const struct system_call *call, const struct code_map *map)
{
    const uint64_t *arguments = call->arguments;
    switch (call->number) {
    case SYS_brk:
    case SYS_clock_gettime:
    case SYS_fadvise64:
    case SYS_fstat:
    case SYS_getpid:
    case SYS_getrusage:
    case SYS_gettid:
    case SYS_gettimeofday:
    case SYS_lseek:
    case SYS_newfstatat:
    case SYS_rt_sigprocmask:
    case SYS_sched_yield:
    case SYS_times:
        return true;
    case SYS_fcntl:
        return (int)arguments[1] >= F_GETFD && (int)arguments[1] <= F_SETFL;
    case SYS_openat:
        return call->is_alone;
    case SYS_close:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
        return may_transfer(call);
    case SYS_mmap:
        return !(arguments[2] & PROT_EXEC) && !(arguments[3] & MAP_FIXED);
    case SYS_madvise:
    case SYS_munmap:
        return !code_map_overlaps(map, arguments[0], arguments[1]);
    case SYS_futex:
        return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE || call->is_silent;
    default:
        return false;
    }
}
