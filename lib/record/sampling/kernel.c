/* Reads the kernel's accounting: by system call for the own thread, from /proc for others. */
#include "record/sampling/kernel.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Counted from the first field after the thread's name; see proc(5). */
enum {
    STATE_FIELD = 0,
    MINOR_FAULTS_FIELD = 7,
    MAJOR_FAULTS_FIELD = 9,
};

/* The kernel's kinds of CPU clock, as pthread_getcpuclockid encodes them. */
enum thread_clock {
    USER_AND_SYSTEM_TICKS = 4,
    USER_TICKS = 5,
    SCHEDULED_TIME = 6,
};

enum {
    DESCRIPTOR_SHARE = 4,
};

static size_t descriptors_in_use;

static clockid_t clock_of(pid_t thread, enum thread_clock kind)
{
    return (clockid_t)(~(unsigned)thread << 3 | kind);
}

static int64_t read_clock(pid_t thread, enum thread_clock kind)
{
    struct timespec time;
    if (clock_gettime(clock_of(thread, kind), &time) != 0)
        return -1;
    return (int64_t)time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

clockid_t kernel_cpu_clock(pid_t thread)
{
    return clock_of(thread, SCHEDULED_TIME);
}

int64_t kernel_cpu_time(pid_t thread)
{
    return read_clock(thread, SCHEDULED_TIME);
}

int64_t kernel_system_time(pid_t thread)
{
    return read_clock(thread, USER_AND_SYSTEM_TICKS) - read_clock(thread, USER_TICKS);
}

bool kernel_take_descriptors(size_t count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        descriptors_in_use + count > limit.rlim_cur / DESCRIPTOR_SHARE)
        return false;
    descriptors_in_use += count;
    return true;
}

void kernel_return_descriptors(size_t count)
{
    descriptors_in_use -= count;
}

/* Reads the last part of the file that fits. */
static bool read_thread_file(pid_t thread, const char *name, char *text, size_t size)
{
    char digits[16] = {0};
    char *first = digits + sizeof digits - 1;
    for (; thread; thread /= 10)
        *--first = '0' + thread % 10;
    char path[64];
    stpcpy(stpcpy(stpcpy(path, "/proc/self/task/"), first), name);

    int file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t length = 0;
    for (long count; (count = syscall(SYS_read, file, text + length, size - 1 - length)) > 0;) {
        length += count;
        if (length < size - 1)
            break;
        length = size / 2;
        memmove(text, text + size - 1 - length, length);
    }
    syscall(SYS_close, file);
    text[length] = '\0';
    return length > 0;
}

static const char *status_field(const char *text, int field)
{
    /* The name, in parentheses, may hold anything. */
    text = strrchr(text, ')');
    for (; text && field >= 0; field--)
        text = strchr(text + 1, ' ');
    return text ? text + 1 : "";
}

static long long number_at(const char *text)
{
    long long number = 0;
    for (text += strcspn(text, "0123456789"); *text >= '0' && *text <= '9'; text++)
        number = number * 10 + *text - '0';
    return number;
}

void kernel_counts(pid_t thread, bool own, long long counts[KERNEL_QUANTITY_COUNT])
{
    counts[QUANTITY_CPU_TIME] = kernel_cpu_time(thread);
    counts[QUANTITY_PAGE_FAULTS] = counts[QUANTITY_CONTEXT_SWITCHES] = -1;
    struct rusage usage;
    if (own && getrusage(RUSAGE_THREAD, &usage) == 0) {
        counts[QUANTITY_PAGE_FAULTS] = usage.ru_minflt + usage.ru_majflt;
        counts[QUANTITY_CONTEXT_SWITCHES] = usage.ru_nvcsw + usage.ru_nivcsw;
        return;
    }
    char text[2048];
    if (read_thread_file(thread, "/stat", text, sizeof text))
        counts[QUANTITY_PAGE_FAULTS] = number_at(status_field(text, MINOR_FAULTS_FIELD)) +
                                       number_at(status_field(text, MAJOR_FAULTS_FIELD));
    if (read_thread_file(thread, "/status", text, sizeof text)) {
        const char *voluntary = strstr(text, "\nvoluntary_ctxt_switches:");
        const char *forced = strstr(text, "\nnonvoluntary_ctxt_switches:");
        if (voluntary && forced)
            counts[QUANTITY_CONTEXT_SWITCHES] = number_at(voluntary) + number_at(forced);
    }
}

bool kernel_thread_wants_cpu(pid_t thread)
{
    char text[1024];
    return read_thread_file(thread, "/stat", text, sizeof text) &&
           *status_field(text, STATE_FIELD) == 'R';
}
