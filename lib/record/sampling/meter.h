/* The counters of one thread, and of the threads that had its place before. */
#ifndef RANKPROF_RECORD_SAMPLING_METER_H
#define RANKPROF_RECORD_SAMPLING_METER_H

#include <stdatomic.h>
#include <stdint.h>

#include "format/encoder.h"
#include "record/sampling/counter_plan.h"

/* A zeroed meter is closed. */
struct meter {
    atomic_flag in_use;
    pid_t thread; /* 0 while closed */
    bool running;
    int sets[COUNTER_GROUP_LIMIT];
    uint32_t was_read; /* a bit for each event */
    long long cpu_reading;
    long long readings[COUNTER_LIMIT];
    _Atomic uint64_t cpu_time; /* nanoseconds */
    _Atomic uint64_t totals[COUNTER_LIMIT];
};

/* Chooses the events. Call once, before anything else here. */
void meters_start(const char *list);
size_t meters_event_count(void);
const char *meters_event_name(size_t event);

/* Whether samples can read the event. */
bool meters_event_is_sampled(size_t event);

/* These four may run on any thread, but on one at a time and in no handler. An open meter counts
 * only while it runs. */
void meter_open(struct meter *meter, pid_t thread);
void meter_run(struct meter *meter, bool running);
void meter_reset(struct meter *meter);
void meter_close(struct meter *meter);

/* Brings the totals up to date, unless another thread is doing so. Async-signal-safe. */
void meter_update(struct meter *meter, bool own_thread);

void meter_save(const struct meter *meter, struct encoder *encoder, uint32_t thread);

#endif
