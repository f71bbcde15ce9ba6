/* What sends a thread its samples. It counts CPU time, so it never fires while the thread sleeps,
 * and interrupts no system call. */
#ifndef RANKPROF_RECORD_SAMPLING_TIMER_H
#define RANKPROF_RECORD_SAMPLING_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* A zeroed timer is closed. Times are nanoseconds. */
struct sample_timer {
    pid_t thread; /* 0 while closed */
    timer_t on_ticks;
    bool is_fine;
    bool is_resuming;
    int fine_descriptor;
    uint64_t fine_identity;
    uint64_t fine_interval;
    uint64_t last_fine_sample;
    int64_t kernel_time; /* that samples have been given */
};

extern uint64_t sampling_period;

/* One thread at a time may call these two. Opening warns if it fails. */
void sample_timer_open(struct sample_timer *timer, pid_t thread);
void sample_timer_close(struct sample_timer *timer);

/* The rest is async-signal-safe. */

/* The first sample comes after `delay`, and the others a period apart. */
void sample_timer_start(struct sample_timer *timer, uint64_t delay);
void sample_timer_stop(struct sample_timer *timer);

/* In the handler: moves the next sample. */
void sample_timer_aim(struct sample_timer *timer, uint64_t delay);

/* In the handler: the time that this signal stands for, given the thread's CPU time and the part of
 * it that earlier samples have. It is no sample if that is 0. */
uint64_t sample_timer_weight(struct sample_timer *timer, const siginfo_t *signal, uint64_t cpu_time,
                             uint64_t sampled);

#endif
