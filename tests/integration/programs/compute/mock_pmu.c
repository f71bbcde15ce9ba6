/* Preload this to give any machine a PMU with four counters, each of which counts nanoseconds of
 * CPU time, whatever event it is asked for. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

enum {
    COUNTERS = 4,
    DESCRIPTORS = 4096,
};

static long (*real_syscall)(long number, ...);

static long open_event(struct perf_event_attr event, long thread, long cpu, int leader, long flags)
{
    static int group_sizes[DESCRIPTORS];
    if (leader >= 0 && ++group_sizes[leader % DESCRIPTORS] > COUNTERS) {
        errno = EINVAL;
        return -1;
    }
    if (event.type != PERF_TYPE_SOFTWARE) {
        event.type = PERF_TYPE_SOFTWARE;
        event.config = PERF_COUNT_SW_CPU_CLOCK;
    }
    long descriptor = real_syscall(SYS_perf_event_open, &event, thread, cpu, leader, flags);
    if (descriptor >= 0)
        group_sizes[descriptor % DESCRIPTORS] = 1;
    return descriptor;
}

long syscall(long number, ...)
{
    if (!real_syscall)
        real_syscall = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long values[6];
    va_list arguments;
    va_start(arguments, number);
    for (int index = 0; index < 6; index++)
        values[index] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open)
        return open_event(*(struct perf_event_attr *)values[0], values[1], values[2],
                          (int)values[3], values[4]);
    return real_syscall(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}
