/* Adds up readings of the kernel's accounting and of PAPI. */
#include "record/sampling/meter.h"

#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/hidden_thread.h"
#include "record/sampling/kernel.h"
#include "record/session/session.h"

static struct counter_plan plan;

void meters_start(const char *list)
{
    counter_plan_make(&plan, list);
    if (plan.problem[0])
        (list ? session_warn : session_note)("counters", "%s", plan.problem);
    /* The writer reads the meters too, and only perf_event does that without locks. */
    for (size_t group = 0; group < plan.group_count; group++)
        if (!plan.groups[group].sources->per_thread)
            hidden_thread_reveal();
}

size_t meters_event_count(void)
{
    return plan.event_count;
}

const char *meters_event_name(size_t event)
{
    return plan.events[event].name;
}

bool meters_event_is_sampled(size_t event)
{
    int group = plan.events[event].group;
    return group < 0 || plan.groups[group].sources->signal_safe;
}

static void acquire(struct meter *meter)
{
    while (atomic_flag_test_and_set(&meter->in_use))
        sched_yield();
}

/* A reading below the last is no count: -1 for a failure, or a multiplexed estimate's swing. */
static void advance(const struct meter *meter, _Atomic uint64_t *total, long long *last,
                    long long reading)
{
    if (reading <= *last)
        return;
    if (meter->running)
        *total += reading - *last;
    *last = reading;
}

static void advance_group(struct meter *meter, int group, const long long *readings)
{
    for (size_t index = 0; index < plan.event_count; index++) {
        const struct planned_event *event = &plan.events[index];
        if (event->group != group || readings[event->position] < 0)
            continue;
        advance(meter, &meter->totals[index], &meter->readings[index], readings[event->position]);
        meter->was_read |= UINT32_C(1) << index;
    }
}

static void take_readings(struct meter *meter, bool own_thread, bool in_handler)
{
    long long readings[COUNTER_LIMIT];
    kernel_counts(meter->thread, own_thread, readings);
    advance(meter, &meter->cpu_time, &meter->cpu_reading, readings[QUANTITY_CPU_TIME]);
    advance_group(meter, -1, readings);
    for (size_t group = 0; group < plan.group_count; group++) {
        if (meter->sets[group] != NO_EVENT_SET &&
            (!in_handler || plan.groups[group].sources->signal_safe) &&
            event_set_read(meter->sets[group], readings))
            advance_group(meter, group, readings);
    }
}

static int open_group(const struct counter_group *group, pid_t thread)
{
    if (!group->sources->per_thread && thread != getpid())
        return NO_EVENT_SET;
    const char *problem = "they would use too many file descriptors; raise `ulimit -n`";
    int set = NO_EVENT_SET;
    if (kernel_take_descriptors(group->count)) {
        set = event_set_open(group->sources, group->count, group->multiplexed, thread, &problem);
        kernel_return_descriptors(set == NO_EVENT_SET ? group->count : 0);
    }
    if (set == NO_EVENT_SET)
        session_warn("thread counters", "totals lack the PAPI counters of some threads: %s",
                     problem);
    return set;
}

void meter_open(struct meter *meter, pid_t thread)
{
    acquire(meter);
    meter->thread = thread;
    meter->cpu_reading = 0;
    memset(meter->readings, 0, sizeof meter->readings);
    for (size_t group = 0; group < plan.group_count; group++)
        meter->sets[group] = open_group(&plan.groups[group], thread);
    atomic_flag_clear(&meter->in_use);
}

void meter_run(struct meter *meter, bool running)
{
    acquire(meter);
    if (meter->thread && running != meter->running) {
        take_readings(meter, meter->thread == syscall(SYS_gettid), false);
        meter->running = running;
    }
    atomic_flag_clear(&meter->in_use);
}

void meter_reset(struct meter *meter)
{
    meter->cpu_time = 0;
    for (size_t index = 0; index < plan.event_count; index++)
        meter->totals[index] = 0;
}

void meter_close(struct meter *meter)
{
    meter_run(meter, false);
    acquire(meter);
    for (size_t group = 0; meter->thread && group < plan.group_count; group++) {
        if (meter->sets[group] != NO_EVENT_SET) {
            event_set_close(meter->sets[group]);
            kernel_return_descriptors(plan.groups[group].count);
        }
    }
    if (plan.group_count && meter->thread == syscall(SYS_gettid))
        event_sets_leave_thread();
    meter->thread = 0;
    atomic_flag_clear(&meter->in_use);
}

void meter_update(struct meter *meter, bool own_thread)
{
    if (atomic_flag_test_and_set(&meter->in_use))
        return;
    if (meter->running)
        take_readings(meter, own_thread, true);
    atomic_flag_clear(&meter->in_use);
}

void meter_save(const struct meter *meter, struct encoder *encoder, uint32_t thread)
{
    for (size_t index = 0; index < plan.event_count; index++) {
        const struct planned_event *event = &plan.events[index];
        const struct counter_group *group = event->group < 0 ? NULL : &plan.groups[event->group];
        bool was_read = meter->was_read >> index & 1;
        if (was_read || thread == 0)
            ENCODE_ROW(encoder, counters, .thread = thread,
                       .event = encoder_text(encoder, event->name),
                       .total = was_read ? meter->totals[index] : FORMAT_UNKNOWN,
                       .estimated = group && group->multiplexed);
    }
}
