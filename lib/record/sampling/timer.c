/* A POSIX timer of CPU time needs no permission and sees time in the kernel too, but fires only on
 * the kernel's ticks. For a higher rate, a fine timer of perf_event samples user code, which is all
 * that it may see, and the ticks that fall in the kernel supply the rest. */
#include "record/sampling/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/sampling/kernel.h"
#include "record/sampling/sampling.h"
#include "record/session/session.h"

enum {
    TICKS_OF_SLACK = 4,
};

uint64_t sampling_period;

static struct timespec as_timespec(uint64_t nanoseconds)
{
    return (struct timespec){nanoseconds / NANOSECONDS_PER_SECOND,
                             nanoseconds % NANOSECONDS_PER_SECOND};
}

static uint64_t tick_length(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec;
}

/* Returns NULL, or what went wrong. */
static const char *open_fine(struct sample_timer *timer)
{
    if (!kernel_take_descriptors(1))
        return "too many file descriptors";
    struct perf_event_attr clock = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof clock,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = sampling_period,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int fine = syscall(SYS_perf_event_open, &clock, timer->thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    timer->fine_descriptor = fine;
    timer->is_fine =
        fine >= 0 && ioctl(fine, PERF_EVENT_IOC_ID, &timer->fine_identity) == 0 &&
        fcntl(fine, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, timer->thread}) == 0 &&
        fcntl(fine, F_SETSIG, SAMPLING_SIGNAL) == 0 && fcntl(fine, F_SETFL, O_ASYNC) == 0;
    if (timer->is_fine)
        return NULL;
    const char *problem = strerror(errno);
    syscall(SYS_close, fine);
    kernel_return_descriptors(1);
    return problem;
}

void sample_timer_open(struct sample_timer *timer, pid_t thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLING_SIGNAL};
    event._sigev_un._tid = thread;
    if (timer_create(kernel_cpu_clock(thread), &event, &timer->on_ticks) != 0) {
        session_warn("sampling", "some threads are not sampled: no timer (%s)", strerror(errno));
        return;
    }
    timer->thread = thread;
    const char *problem = sampling_period < tick_length() ? open_fine(timer) : NULL;
    if (problem)
        session_warn("sample rate",
                     "it is limited to the kernel's tick of %.0f Hz (perf_event: %s)",
                     1e9 / tick_length(), problem);
}

void sample_timer_close(struct sample_timer *timer)
{
    if (!timer->thread)
        return;
    timer->thread = 0;
    timer_delete(timer->on_ticks);
    if (!timer->is_fine)
        return;
    timer->is_fine = false;
    kernel_return_descriptors(1);
    /* The program may have closed the descriptor, and opened a file that got its number. */
    uint64_t identity;
    if (ioctl(timer->fine_descriptor, PERF_EVENT_IOC_ID, &identity) == 0 &&
        identity == timer->fine_identity)
        syscall(SYS_close, timer->fine_descriptor);
}

static void set_ticks(struct sample_timer *timer, uint64_t delay)
{
    struct itimerspec setting = {as_timespec(sampling_period), as_timespec(delay)};
    if (timer->thread)
        timer_settime(timer->on_ticks, 0, &setting, NULL);
}

void sample_timer_aim(struct sample_timer *timer, uint64_t delay)
{
    if (!timer->is_fine) {
        set_ticks(timer, delay);
        return;
    }
    /* The kernel repeats this interval, and a very short one would leave the thread no time. */
    timer->fine_interval = delay < sampling_period / 8 ? delay + sampling_period : delay;
    ioctl(timer->fine_descriptor, PERF_EVENT_IOC_PERIOD, &timer->fine_interval);
}

void sample_timer_start(struct sample_timer *timer, uint64_t delay)
{
    set_ticks(timer, delay);
    if (timer->is_fine) {
        timer->kernel_time = kernel_system_time(timer->thread);
        sample_timer_aim(timer, delay < sampling_period / 8 ? sampling_period / 8 : delay);
        timer->is_resuming = true;
        ioctl(timer->fine_descriptor, PERF_EVENT_IOC_ENABLE, 0);
    }
}

void sample_timer_stop(struct sample_timer *timer)
{
    set_ticks(timer, 0);
    if (timer->is_fine)
        ioctl(timer->fine_descriptor, PERF_EVENT_IOC_DISABLE, 0);
}

/* An interval that ended in the kernel sent no signal, and its time belongs to the ticks. */
static int64_t fine_weight(struct sample_timer *timer, uint64_t cpu_time)
{
    uint64_t since_last = cpu_time - timer->last_fine_sample;
    timer->last_fine_sample = cpu_time;
    if (timer->is_resuming) {
        /* This interval completed a period that an earlier start had begun. */
        timer->is_resuming = false;
        sample_timer_aim(timer, sampling_period);
        return sampling_period;
    }
    return since_last < timer->fine_interval + sampling_period / 2 ? since_last
                                                                   : timer->fine_interval;
}

/* Intervals that end in an interrupt are lost to both timers, and many do if they fall in step with
 * the tick. Returns the part of the time without a sample that the ticks are not going to claim. */
static int64_t lost_time(const struct sample_timer *timer, int64_t without_sample)
{
    int64_t lost = without_sample - TICKS_OF_SLACK * (int64_t)tick_length();
    if (lost > 0)
        lost -= kernel_system_time(timer->thread) - timer->kernel_time;
    return lost > 0 ? lost : 0;
}

uint64_t sample_timer_weight(struct sample_timer *timer, const siginfo_t *signal, uint64_t cpu_time,
                             uint64_t sampled)
{
    int64_t weight = cpu_time - sampled;
    if (timer->is_fine) {
        /* Both kinds of sample are estimates, so they may run ahead of the clock, but not far. */
        int64_t allowed = weight + (int64_t)tick_length();
        if (signal->si_code == SI_TIMER) {
            weight = kernel_system_time(timer->thread) - timer->kernel_time;
            timer->kernel_time += weight;
        } else {
            int64_t own = fine_weight(timer, cpu_time);
            weight = own + lost_time(timer, weight - own);
        }
        weight = weight < allowed ? weight : allowed;
    }
    return weight > 0 ? weight : 0;
}
